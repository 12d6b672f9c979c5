"""A rule set's solved results in the user's cache: built on first use, and only once."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final, Literal

from filelock import FileLock, Timeout

from ludometer.envs.ur.game import Ur
from ludometer.files import cache_folder, writable_folder, writing
from ludometer.oracle.ur import solver
from ludometer.oracle.ur.layout import layout_of
from ludometer.oracle.ur.stage import LEAD, RIVAL
from ludometer.oracle.ur.table import FORMAT, Table, read_numbers, write_numbers
from ludometer.terminal import notify

Opponent = Literal["optimal", "exploiting"]
OPPONENTS: Final[tuple[Opponent, ...]] = ("optimal", "exploiting")


class Cache:
    """One folder per rule set. Reading what is finished takes no lock and writes nothing."""

    def __init__(self, game: Ur) -> None:
        key = json.dumps([FORMAT, game.rules_version, game.model_dump()], sort_keys=True)
        digest = hashlib.sha256(key.encode()).hexdigest()[:12]
        self.folder = cache_folder().absolute() / f"ur-{game.pieces}-{game.route}-{digest}"
        self._layout = layout_of(game.rules)

    def optimal(self) -> Table:
        """The optimal table, finished."""
        table = Table(self._layout, self.folder / "optimal", symmetric=True)
        if not table.is_finished():
            with self._lock("optimal"):
                solver.complete(table, solver.OPTIMAL_PLAY)
        return table

    def known_floors(self, opponent: Opponent) -> list[float] | None:
        """A random player's win rate in each seat, if it has been solved."""
        rates = read_numbers(self.folder / f"floor-{opponent}.json", "win_rates")
        return rates if len(rates) == len(Ur.roles) else None

    def floors(self, opponent: Opponent) -> list[float]:
        """A random player's win rate in each seat. One solve gives both; its table is not kept."""
        if rates := self.known_floors(opponent):
            return rates
        contest = solver.against_random(self.optimal() if opponent == "optimal" else None)
        with self._lock("floor"):
            if rates := self.known_floors(opponent):
                return rates
            table = Table(self._layout, self.folder / f"working-{opponent}", symmetric=False)
            solver.complete(table, contest)
            # The start is the first position of its sheet.
            rates = [float(table.sheet(RIVAL, 0, 0)[0]), -float(table.sheet(LEAD, 0, 0)[0])]
            write_numbers(self.folder / f"floor-{opponent}.json", "win_rates", rates)
            table.delete()
        return rates

    @contextmanager
    def _lock(self, name: str) -> Iterator[None]:
        """The system releases this lock when its holder dies, so a kill leaves none behind."""
        lock = FileLock(writable_folder(self.folder) / f"{name}.lock")
        with writing(self.folder):
            try:
                lock.acquire(blocking=False)
            except Timeout:
                notify("Another job is solving this game. Waiting for its result.")
                lock.acquire()
        try:
            yield
        finally:
            lock.release()
