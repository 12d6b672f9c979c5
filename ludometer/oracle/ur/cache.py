"""A rule set's solved results in the user's cache: built on first use, and only once."""

import hashlib
import json
from contextlib import AbstractContextManager
from functools import partial
from typing import Final, Literal

from ludometer.envs.ur.game import Ur
from ludometer.oracle.ur import solver
from ludometer.oracle.ur.layout import layout_of
from ludometer.oracle.ur.stage import LEAD, RIVAL
from ludometer.oracle.ur.table import FORMAT, ValueTable, read_record, write_record
from ludometer.storage.files import cache_folder
from ludometer.storage.locks import locked
from ludometer.support.terminal import notify

Opponent = Literal["optimal", "exploiting"]
OPPONENTS: Final[tuple[Opponent, ...]] = ("optimal", "exploiting")


class Cache:
    """One folder per rule set. Reading what is finished takes no lock and needs no write."""

    def __init__(self, game: Ur) -> None:
        key = json.dumps([FORMAT, game.rules_version, game.model_dump()], sort_keys=True)
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        self.folder = cache_folder().absolute() / f"ur-{game.pieces}-{game.route}-{digest}"
        self._layout = layout_of(game.rules)

    def optimal_so_far(self) -> ValueTable:
        return ValueTable(self._layout, self.folder / "optimal", symmetric=True)

    def optimal(self) -> ValueTable:
        """The optimal table, finished."""
        table = self.optimal_so_far()
        if not table.is_ready():
            with self._lock("optimal"):
                solver.complete(table)
        return table

    def known_floors(self, opponent: Opponent) -> list[float] | None:
        """A random player's win rate in each seat, if it has been solved."""
        record = read_record(self.folder / f"floor-{opponent}.json", "win_rates")
        rates: list[float] = record["win_rates"]
        return rates if len(rates) == len(Ur.roles) else None

    def floors(self, opponent: Opponent) -> list[float]:
        """A random player's win rate in each seat. One solve gives them against both opponents."""
        if rates := self.known_floors(opponent):
            return rates
        optimal = self.optimal()
        with self._lock("floor"):
            return self.known_floors(opponent) or self._solve_floors(optimal)[opponent]

    def _solve_floors(self, optimal: ValueTable) -> dict[Opponent, list[float]]:
        """The working tables are not kept, and a floor that is already stored stays as it is."""
        working = partial(ValueTable, self._layout, symmetric=False, kept=False)
        tables = {opponent: working(self.folder / f"working-{opponent}") for opponent in OPPONENTS}
        solver.complete_floors(optimal, tables["optimal"], tables["exploiting"])
        # The start is the first position of its sheet.
        floors = {
            opponent: [float(table.sheet(RIVAL, 0, 0)[0]), -float(table.sheet(LEAD, 0, 0)[0])]
            for opponent, table in tables.items()
        }
        for opponent, rates in floors.items():
            if not self.known_floors(opponent):
                write_record(self.folder / f"floor-{opponent}.json", win_rates=rates)
        for table in tables.values():
            table.delete()
        return floors

    def _lock(self, name: str) -> AbstractContextManager[None]:
        waiting = partial(notify, "Another job is solving this game. Waiting for its result.")
        return locked(self.folder / f"{name}.lock", waiting)
