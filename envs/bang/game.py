"""The hidden-role card game BANG!, for 4 to 8. Unofficial; see docs/reference/games/bang.md."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from ludometer.envs.bang import cards, table, text
from ludometer.envs.bang.actions import action_count
from ludometer.envs.bang.engine import DEALS, BangEngine
from ludometer.envs.bang.kernels import table_of
from ludometer.support.arrays import Codes
from ludometer.support.errors import IllegalActionError, InputError, NoOracleError
from ludometer.support.settings import Settings

Team = Literal["law", "outlaws", "renegade"]
TEAM_OF: dict[str, Team] = {
    "sheriff": "law",
    "deputy": "law",
    "outlaw": "outlaws",
    "renegade": "renegade",
}


@dataclass(frozen=True)
class Summary:
    """How a game went. The tuples have an entry per player, in the order of `Bang.roles`."""

    # Clockwise from the Sheriff, who has seat 1 and plays first.
    seats: tuple[int, ...]
    # None when characters are switched off.
    characters: tuple[str | None, ...]
    won: tuple[bool, ...]
    # None for a game that has not finished, such as a capped one.
    winning_team: Team | None


class Bang(Settings):
    """A player's index is a role slot, and chance deals the seats. A state is a table's bytes."""

    layout_version: ClassVar[int] = 1
    perfect_information: ClassVar[bool] = False
    observation_bounds: ClassVar[tuple[float, float]] = (-1.0, 1.0)

    players: int = Field(5, ge=cards.MIN_PLAYERS, le=cards.MAX_PLAYERS)
    characters: bool = True
    max_moves: int = Field(2000, ge=1)
    rules_version: Literal[2] = 2

    @property
    def roles(self) -> tuple[str, ...]:
        counts = zip(cards.ROLE_NAMES, cards.ROLE_COUNTS[self.players], strict=True)
        return tuple(role for role, count in counts for _ in range(count))

    @property
    def num_actions(self) -> int:
        return action_count(self.players)

    def start(self) -> bytes:
        t = np.zeros(1, table.TABLE)[0]
        t.phase, t.players, t.with_characters = table.UNDEALT, self.players, self.characters
        t.seat_of[: self.players] = range(self.players)
        t.role[: self.players] = [cards.ROLE_NAMES.index(role) for role in self.roles]
        t.place[:], t.deck[:], t.count[table.DECK] = table.DECK, range(cards.CARDS), cards.CARDS
        return bytes(t.tobytes())

    def mover(self, state: bytes, /) -> int:
        return int(self._engine.movers(self._codes(state))[0])

    def chances(self, state: bytes, /) -> Sequence[tuple[int, float]]:
        raise NoOracleError("bang has too many deals to list: sample one with draw(state, rng).")

    def draw(self, state: bytes, rng: np.random.Generator, /) -> int:
        """The one chance move: a number that fixes the deal and every later shuffle."""
        return int(rng.integers(DEALS))

    def actions(self, state: bytes, /) -> list[int]:
        return np.flatnonzero(self._engine.masks(self._codes(state))).tolist()

    def step(self, state: bytes, move: int, /) -> bytes:
        # The kernels trust their caller, and would write outside the table.
        if table_of(state).phase == table.UNDEALT:
            if not 0 <= move < DEALS:
                raise IllegalActionError(f"a deal is a number from 0 to 2**63 - 1, not {move}.")
        elif move not in (legal := self.actions(state)):
            raise IllegalActionError(f"action {move} is illegal here. Legal: {legal}.")
        return self._engine.step(self._codes(state), np.array([move])).tobytes()

    def outcome(self, state: bytes, /) -> list[float]:
        return list(self._engine.outcomes(self._codes(state))[0].tolist())

    def observe(self, state: bytes, player: int, /) -> list[float]:
        players = np.array([self._checked(player)])
        return list(self._engine.observe(self._codes(state), players)[0].tolist())

    def turn_of(self, state: bytes, /) -> int | None:
        """The seat whose turn it is, which a reply out of turn does not change."""
        t = table_of(state)
        return None if t.phase == table.UNDEALT else int(t.turn)

    def render(self, state: bytes, player: int, /) -> str:
        """The table as `player` sees it, with the latest public events."""
        return text.render(table_of(state), self._checked(player))

    def describe(self, state: bytes, move: int, /) -> str:
        """A move in words that every player may read."""
        return text.describe(table_of(state), move)

    def summary(self, state: bytes, /) -> Summary:
        """Each player's seat and character, and who won. It shows what players may not know."""
        t = table_of(state)
        seats = t.seat_of[: self.players].tolist()
        won = tuple(map(bool, t.won[seats]))
        return Summary(
            seats=tuple(seat + 1 for seat in seats),
            characters=tuple(text.character_name(t, seat) for seat in seats),
            won=won,
            winning_team=TEAM_OF[self.roles[won.index(True)]] if any(won) else None,
        )

    @property
    def _engine(self) -> BangEngine:
        return BangEngine(self)

    def _codes(self, state: bytes) -> Codes:
        return self._engine.encode([state])

    def _checked(self, player: int) -> int:
        if not 0 <= player < self.players:
            raise InputError(f"there is no player {player}: use 0 to {self.players - 1}.")
        return player
