"""Bang!'s table. A player's index is its role, so everything here goes by seats."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.bang import actions, cards, table, text
from ludometer.envs.bang.game import TEAM_OF, Bang
from ludometer.envs.bang.kernels import table_of
from ludometer.envs.bang.observation import knows_role, knows_top_of_deck, sees_offer
from ludometer.envs.bang.piles import top_of
from ludometer.envs.bang.seating import clockwise, distance
from ludometer.envs.bang.table import DECK, DISCARDS, FRONT, HAND, OFFER, Table
from ludometer.envs.bang.turn import card_put_back
from ludometer.play.views.base import Clicks, Line, Scene, Step, View
from ludometer.support.arrays import Codes

_QUESTIONS = {
    table.ASK_PLAY: "Play a card, or end your turn",
    table.ASK_DISCARD: "Discard a card",
    table.ASK_SHOT: "You are shot at, and need {owed} more to cancel it",
    table.ASK_INDIANS: "Answer the Indians!",
    table.ASK_DUEL: "Answer in the Duel",
    table.ASK_RESCUE: "You are dying",
    table.ASK_STORE: "Take a card from the General Store",
    table.ASK_PICK: "Pick one of that player's cards",
    table.ASK_FIRST_CARD: "Choose where to draw your first card",
    table.ASK_KIT: "Put one of the three cards back",
    table.ASK_SID: "Two discards buy a life",
    table.ASK_LUCKY: "Choose which flipped card counts",
}


class BangView(View):
    """Tells the public events. Moves are not told, as one that was forced gives away a hand."""

    template = "bang"
    game: Bang

    def tell(self, step: Step) -> list[Line]:
        t, first = table_of(step.after), int(table_of(step.before).events)
        lines = []
        for number, words in enumerate(text.events_since(t, first), first):
            what, who = t.journal[number % table.JOURNAL_LENGTH].tolist()[:2]
            lines.append(Line(words.strip(), None if who < 0 else who, what != table.BEGAN))
        return lines

    def text(self, state: bytes) -> str:
        # The game's own text starts with the latest events, which have been told already.
        lines = super().text(state).split("\n")
        return "\n".join(lines[lines.index("") + 1 :])

    def scene(self, state: bytes) -> Scene | None:
        if (t := table_of(state)).phase == table.UNDEALT:
            return None
        me = int(t.seat_of[self.player])
        offer = _cards_in(t, OFFER) if sees_offer(t, me) else []
        return {
            "seats": [self._seat(t, me, clockwise(t, me, steps)) for steps in range(t.players)],
            "hand": _names(t, HAND + me),
            "deck": int(t.count[DECK]),
            "top": text.card_name(top_of(t, DECK)) if knows_top_of_deck(t, me) else None,
            "discards": int(t.count[DISCARDS]),
            "discard": _name(top_of(t, DISCARDS)) if t.count[DISCARDS] else None,
            "offer": [
                (_name(card), cards.FACES[card] if t.phase == table.ASK_KIT else "")
                for card in offer
            ],
        }

    def question(self, state: bytes) -> str:
        t = table_of(state)
        return _QUESTIONS[t.phase].format(owed=t.owed)

    def clicks(self, state: bytes, legal: Sequence[int]) -> dict[int, Clicks]:
        return {action: Clicks(_path(table_of(state), action)) for action in legal}

    def record(self, end: bytes, player: int) -> dict[str, Any]:
        summary, role = self.game.summary(end), self.game.roles[player]
        return {
            "team": TEAM_OF[role].title(),
            "role": role.title(),
            "seat": summary.seats[player],
            "character": summary.characters[player],
        }

    def reshuffled(self, engine: Engine, codes: Codes, rng: np.random.Generator) -> Codes:
        tables = [table_of(state) for state in engine.decode(codes)]
        for t in tables:
            t.luck = rng.integers(2**63)
            # A card that Kit Carlson has put back stays on top.
            rng.shuffle(t.deck[: int(t.count[DECK]) - int(t.top_is_known)])
        return engine.encode([t.tobytes() for t in tables])

    def _seat(self, t: Table, me: int, seat: int) -> Scene:
        is_over, alive = t.phase == table.FINISHED, bool(t.alive[seat])
        is_open = knows_role(t, me, seat) or is_over
        return {
            "seat": int(seat),
            "name": text.character_name(t, seat) or f"Seat {seat + 1}",
            "who": self.plates[t.seat_of.tolist().index(seat)].who,
            "role": text.role_name(t.role[seat]) if is_open else None,
            "alive": alive,
            "life": int(t.life[seat]),
            "most": int(t.max_life[seat]),
            "cards": int(t.count[HAND + seat]),
            "distance": int(distance(t, me, seat)) if seat != me and alive and t.alive[me] else 0,
            "front": _names(t, FRONT + seat),
            "active": bool(t.won[seat] if is_over else t.turn == seat),
        }


def _name(card: int) -> str:
    return str(cards.KIND_NAMES[cards.KIND_OF[card]])


def _cards_in(t: Table, place: int) -> list[int]:
    return np.flatnonzero(t.place == place).tolist()


def _names(t: Table, place: int) -> list[str]:
    return [_name(card) for card in _cards_in(t, place)]


def _path(t: Table, action: int) -> list[str]:
    """What is clicked for an action: a card, and then any seat that it is aimed at."""
    if action >= actions.AIM:
        aim, steps = actions.aim_and_steps(t.players, action)
        seat, kind = f"seat-{clockwise(t, t.asked, steps)}", actions.AIMED_KIND[aim]
        return [seat] if kind == cards.NO_CARD else [f"hand-{cards.KIND_NAMES[kind]}", seat]
    if action < actions.PLAY:
        return [f"seat-{t.target}"] if action == actions.PICK_HAND else []
    if action < actions.TAKE:
        return [f"hand-{cards.KIND_NAMES[action - actions.PLAY]}"]
    offer, name = _cards_in(t, OFFER), cards.KIND_NAMES[(action - actions.TAKE) % cards.KINDS]
    if t.phase == table.ASK_KIT:
        return [f"offer-{offer.index(card_put_back(t, action))}"]
    if t.phase == table.ASK_STORE:
        return [f"offer-{_names(t, OFFER).index(name)}"]
    return [f"front-{t.target}-{name}" if t.phase == table.ASK_PICK else f"hand-{name}"]
