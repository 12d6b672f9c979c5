"""The games that one server holds, and what each screen is sent of them.

A screen is known by a secret key. It seats one person, or several who pass the device.
"""

import secrets
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ludometer.game import OVER
from ludometer.play.log import Log
from ludometer.play.review import Review, add_playouts, review
from ludometer.play.roster import HUMAN, Entrant, Roster
from ludometer.play.session import Session
from ludometer.play.views.base import Clicks, Scene, View
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify


def _new_key() -> str:
    return secrets.token_urlsafe(16)


@dataclass
class Game:
    """A session, how it was set up, and the game that the same players went on to."""

    session: Session
    entrants: Sequence[Entrant]
    own_tabs: bool
    screens: list["Screen"] = field(default_factory=list)
    # Opens the list of the screens' addresses.
    key: str = field(default_factory=_new_key)
    is_closed: bool = False
    # What became of its entry in the log.
    note: str = ""
    next: "Game | None" = None
    # Each person's, by whether there was an oracle.
    reviews: dict[bool, dict[int, Review]] = field(default_factory=dict)


@dataclass
class Screen:
    """`holder` is whose view it shows. It is None while a device with secrets changes hands.

    `turn` counts the requests that it has accepted, and each must quote it, so none counts twice.
    """

    game: Game
    people: list[int]
    holder: int | None
    turn: int = 0
    key: str = field(default_factory=_new_key)

    @property
    def names(self) -> list[str]:
        return [self.game.session.plates[person].who for person in self.people]

    @property
    def awaited(self) -> int | None:
        """The person who must take the device before play goes on."""
        session = self.game.session
        is_next = session.asked in self.people and session.asked != self.holder
        return session.asked if is_next and not session.game.perfect_information else None

    @property
    def asked(self) -> int | None:
        asked = self.game.session.asked
        return asked if asked in self.people and self.awaited is None else None

    def accept(self, turn: int, action: int | None) -> bool:
        """Make a move or, with none, take the next step in passing the device."""
        session = self.game.session
        if turn != self.turn:
            return False
        if action is None and self.awaited is not None:
            self.holder = self.awaited if self.holder is None else None
        elif self.asked is not None and action is not None and action in session.actions:
            session.act(action)
        else:
            return False
        self.turn += 1
        return True

    def report(self, since: int, holder: str, draw: Callable[[View, Scene], str]) -> dict[str, Any]:
        """All that the page shows. It has `since` frames of the view of the `holder` so named."""
        session, report = self.game.session, dict[str, Any](turn=self.turn, frames=[], options=[])
        if self.holder is None and session.mover == OVER:
            self.holder = self.people[0]
        with session.stopping_at_faults():
            report |= self._question()
        if self.holder is not None:
            view, name = session.views[self.holder], session.plates[self.holder].who
            first = since if holder == name else 0
            report |= {"holder": name, "first": first}
            report["frames"] = [
                {
                    "table": draw(view, frame.scene) if frame.scene else "",
                    "lines": [line._asdict() for line in frame.lines],
                }
                for frame in view.frames[first:]
            ]
        if session.fault:
            report |= {"stage": "fault", "status": str(session.fault), "options": []}
        return report

    def _question(self) -> dict[str, Any]:
        session = self.game.session
        if session.fault:
            return {}
        if session.mover == OVER:
            return {"stage": "over", "status": session.verdict(self.people), "note": self.game.note}
        if self.awaited is not None:
            stage = "curtain" if self.holder is None else "pass"
            return {"stage": stage, "status": session.plates[self.awaited].who}
        if self.asked is None:
            # With hidden information, even whose move it is may be a secret.
            is_open = session.game.perfect_information
            who = session.plates[session.mover].who if is_open else "the others"
            return {"stage": "waiting", "status": f"Waiting for {who}"}
        # On a shared screen with nothing hidden, the table stays the way up that it was.
        view, state = (
            session.views[self.people[0] if self.holder is None else self.holder],
            session.state,
        )
        clicks = view.clicks(state, session.actions)
        options = [
            {"action": action, "words": view.words(state, action)}
            | clicks.get(action, Clicks())._asdict()
            for action in session.actions
        ]
        whose = f"{session.plates[self.asked].who} · " * (len(self.people) > 1)
        return {"stage": "asked", "status": whose + view.question(state), "options": options}


class Host:
    """`seed` deals the first game only, as people who knew one deal must not foresee the next."""

    def __init__(self, roster: Roster, log: Log | None, seed: int | None) -> None:
        self.roster, self.log, self.seed = roster, log, seed
        self.games: dict[str, Game] = {}
        self.screens: dict[str, Screen] = {}

    def deal(self, entrants: Sequence[Entrant], own_tabs: bool = False) -> Game:
        session, players = self.roster.deal(entrants, self.seed)
        self.seed, game = None, Game(session, entrants, own_tabs)
        # In the entrants' order, as the players' order would tell their roles.
        people = [p for p, own in zip(players, entrants, strict=True) if own.player == HUMAN]
        for group in [[person] for person in people] if own_tabs else [people]:
            is_veiled = len(group) > 1 and not session.game.perfect_information
            game.screens.append(screen := Screen(game, group, None if is_veiled else group[0]))
            self.screens[screen.key] = screen
        self.games[game.key] = game
        return game

    def again(self, screen: Screen) -> Screen:
        """The same person's screen in the next game, which is dealt for the first who asks."""
        game = screen.game
        game.next = game.next or self.deal(game.entrants, game.own_tabs)
        return game.next.screens[[own.key for own in game.screens].index(screen.key)]

    def advance(self, game: Game) -> None:
        """Let the computer move, and close the game if that ends it."""
        session = game.session
        session.advance()
        if session.mover != OVER or game.is_closed:
            return
        game.is_closed = True
        notify(f"A game with seed={session.seed} has ended.")
        if session.fault:
            notify(*session.fault.lines)
        elif self.log:
            try:
                self.log.add(session)
                game.note = f"This game is in the log, {self.log.path.name}."
            except InputError as error:
                game.note = f"This game is not in the log yet: {error}"
                notify(game.note)

    def review(self, game: Game, person: int) -> Review:
        """Made once, and once more if the oracle arrives later."""
        session, is_exact = game.session, bool(self.roster.oracle)
        if is_exact not in game.reviews:
            found = {own: review(session, own, self.roster) for own in session.views}
            add_playouts(found, session, self.roster)
            game.reviews[is_exact] = found
        return game.reviews[is_exact][person]


def frame_at(view: View, steps: int) -> int:
    """The frame that was showing after so many steps."""
    return bisect(view.frames, steps, key=lambda frame: frame.steps) - 1
