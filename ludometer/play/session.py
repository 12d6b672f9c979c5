"""One game between a person at the terminal and a policy."""

from typing import Final

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.measure.luck import Move, Split, split_game
from ludometer.oracle.base import Oracle
from ludometer.play.narration import narrator_for
from ludometer.playout import turns
from ludometer.policy import Decisions, Policy, choose, has_choice
from ludometer.scale import Scale, scale_of
from ludometer.support.arrays import Floats, Ints
from ludometer.support.seeding import generator
from ludometer.support.terminal import say, show_table

_THE_GAME: Final = np.arange(1)
_ERRORS_SHOWN: Final = 3
# A smaller loss would be printed as 0.0.
_SMALLEST_ERROR_SHOWN: Final = 0.0005
# CFR leaves a trace of every move, and a share this small would be printed as 0%.
_LARGEST_SHARE_OMITTED: Final = 0.005
_VERDICTS: Final = {1.0: "You win.", 0.5: "It is a draw.", 0.0: "You lose."}


class _LeftError(Exception):
    """The person has left the game."""


class Session:
    """The person plays one player, and `opponents` the rest. An oracle adds hints and a review."""

    def __init__(
        self, engine: Engine, person: int, opponents: Policy, oracle: Oracle | None, seed: int
    ) -> None:
        self._game = game = engine.game
        self._scale = scale_of(game)
        self._person, self._opponents, self._oracle = person, opponents, oracle
        self._batch = Batch(engine, 1, generator(seed, "play", "chance"))
        self._narrator = narrator_for(game, person, generator(seed, "play", "chance"))
        self._rng = generator(seed, "play", "opponents")
        self._moves: list[Move] = []
        # What each of the person's choices cost, with the words for it and for the best action.
        self._errors: list[tuple[float, str, str]] = []

    def play(self) -> None:
        """Play to the end, or until the person leaves."""
        batch, narrator = self._batch, self._narrator
        _tell(narrator.opening(state := batch.state(0)))
        try:
            for _ in turns(batch, self._decide):
                before, state = state, batch.state(0)
                _tell(narrator.move(before, self._moves[-1].action, state))
        except _LeftError:
            say("You have left the game.")
            return

        outcome = batch.scaled_outcomes(_THE_GAME)[0]
        self._show_position()
        say(self._verdict(batch.outcomes(_THE_GAME)[0]), "")
        # With hidden cards, what a move does to the true position is as much luck as error.
        if self._oracle and self._game.perfect_information:
            self._show_split(split_game(self._oracle, self._moves, outcome))
        self._show_errors()

    def _decide(self, rows: Ints) -> Ints:
        decision = self._batch.decisions(rows)
        if decision.players[0] == self._person and has_choice(decision.masks)[0]:
            action = self._ask(decision)
            self._mark(decision, action)
        else:
            # This also plays the person's forced moves, about which no policy is asked.
            action = int(choose(self._opponents, decision, self._rng)[0])
        self._moves.append(Move(decision, action))
        return np.array([action])

    def _ask(self, decision: Decisions) -> int:
        """The person's action."""
        actions = np.flatnonzero(decision.masks[0]).tolist()
        menu = {str(number): action for number, action in enumerate(actions, start=1)}
        choices = f"1-{len(menu)}{', h for a hint' if self._oracle else ''}, q to leave"
        self._show_position()
        self._show_menu(menu, {})
        while (answer := _read(f"Your move ({choices}): ")) not in menu:
            if answer in (None, "q", "quit"):
                raise _LeftError
            if self._oracle and answer in ("h", "hint", "?"):
                self._show_menu(menu, _hints(self._oracle, decision, self._scale))
            else:
                say("That is not one of the choices.")
        say("")
        return menu[answer]

    def _show_position(self) -> None:
        say("", *self._narrator.view(self._batch.state(0)).split("\n"), "")

    def _show_menu(self, menu: dict[str, int], remarks: dict[int, str]) -> None:
        state = self._batch.state(0)
        words = {action: self._narrator.words(state, action) for action in menu.values()}
        width = max(map(len, words.values()))
        for number, action in menu.items():
            say(f"{number:>3}. {words[action]:<{width}}  {remarks.get(action, '')}".rstrip())

    def _verdict(self, outcomes: Floats) -> str:
        if self._batch.capped[0]:
            ending = f"All score {self._scale.low:.12g}" if self._scale.in_points else "Nobody wins"
            return f"{ending}: the game stops after {self._batch.lengths[0]:,} moves."
        if not self._scale.in_points and outcomes[self._person] in _VERDICTS:
            return _VERDICTS[outcomes[self._person]]
        scores = [f"{r} scores {o:z.12g}" for r, o in zip(self._game.roles, outcomes, strict=True)]
        del scores[self._person]
        return "; ".join([f"You score {outcomes[self._person]:z.12g}", *scores]) + "."

    def _show_split(self, split: Split) -> None:
        names, show = [*self._game.roles], self._scale.show
        owners = [f"{name}'s" for name in names]
        names[self._person], owners[self._person] = "you", "your"
        rows = [["at the start", *map(show, split.start)]]
        for player, owner in enumerate(owners):
            for cause, changes in (("luck", split.luck), ("errors", split.errors)):
                cells = (show(change, "difference", sign="+") for change in changes[player])
                rows.append([f"{owner} {cause}", *cells])
        rows.append(["at the end", *map(show, split.outcome)])
        measure = "Expected outcome" if self._scale.in_points else "Chance of winning"
        show_table(f"{measure}, given perfect play from then on", ["", *names], rows)

    def _mark(self, decision: Decisions, action: int) -> None:
        if self._oracle:
            values, state = self._oracle.action_values(decision)[0], self._batch.state(0)
            played, best = (self._narrator.words(state, int(a)) for a in (action, values.argmax()))
            self._errors.append((values.max() - values[action], played, best))

    def _show_errors(self) -> None:
        rows = [
            [played, best, self._scale.show(loss, "difference")]
            for loss, played, best in sorted(self._errors, key=lambda error: -error[0])
            if loss >= _SMALLEST_ERROR_SHOWN
        ]
        if rows:
            show_table("Your costliest moves", ["played", "best", "cost"], rows[:_ERRORS_SHOWN])


def _hints(oracle: Oracle, decision: Decisions, scale: Scale) -> dict[int, str]:
    values, shares = oracle.action_values(decision)[0], oracle(decision)[0]
    verb = "expects" if scale.in_points else "wins"
    advice = "  best"
    if not oracle.engine.game.perfect_information:
        advice = "  play {:.0%} of the time"
        shares = shares * (shares > min(_LARGEST_SHARE_OMITTED, shares.max() / 2))
    return {
        action: f"{verb} {scale.show(values[action], decimals=2):>6}"
        + (advice.format(shares[action]) if shares[action] else "")
        for action in np.flatnonzero(decision.masks[0]).tolist()
    }


def _tell(lines: list[str]) -> None:
    for line in lines:
        say(line)


def _read(prompt: str) -> str | None:
    """A line from the person, or None at the end of their input."""
    try:
        return input(prompt).strip().lower()
    except UnicodeDecodeError:
        return ""
    except EOFError:
        say("")
        return None
