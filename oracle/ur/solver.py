"""Value iteration for Ur, stage by stage from the end of the game."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Final

import numba

from ludometer.oracle.ur.resources import require_disk, require_memory
from ludometer.oracle.ur.stage import LEAD, RIVAL, SIDES, Stage, memory_needed
from ludometer.oracle.ur.table import Table
from ludometer.terminal import progress

# A stage is finished when a sweep changes no value by more: a few units of float32's last place.
RESIDUAL: Final = 1e-7
# Moves whose values are this close are tied. It is well above the table's own error.
TOLERANCE: Final = 1e-6
# Far more than convergence takes. It ends a stage in which rounding keeps values flickering.
_MAX_SWEEPS: Final = 1_000

# The optimal table holds win rates less one half, so that changing sides is an exact negation.
EVEN: Final = 0.5


@dataclass(frozen=True)
class Contest:
    """Who plays whom. A side takes its best move unless it is random or follows a guide."""

    task: str
    # What the lead and the rival each get for winning; the loser gets the negative.
    prizes: tuple[float, float]
    rival_is_random: bool = False
    # An optimal table, among whose best moves the lead picks uniformly.
    guide: Table | None = None


OPTIMAL_PLAY: Final = Contest("Solving Ur", (EVEN, EVEN))


def against_random(guide: Table | None) -> Contest:
    """A random rival meets the guide's policy or, without one, its own best response.

    The payoff is the rival's win rate itself, which is small and so keeps its precision. It is
    the side that is hit most, so sweeps converge fastest with the other as lead.
    """
    opponent = "its best response" if guide is None else "optimal play"
    return Contest(f"Solving random play against {opponent}", (0.0, 1.0), True, guide)


def _require_room(table: Table) -> None:
    """Refuse a table whose missing stages this machine cannot hold."""
    missing = table.stages[len(table.residuals()) :]
    require_memory(max((memory_needed(table.layout, off) for off in missing), default=0))
    require_disk(table.path.parent, table.bytes_to_write())


def complete(table: Table, contest: Contest) -> None:
    """Solve the stages that the table lacks. The caller holds its lock."""
    _require_room(table)
    finished = len(table.residuals())
    work = [table.layout.rows(*off) + table.layout.rows(*off[::-1]) for off in table.stages]
    threads = numba.config.NUMBA_NUM_THREADS
    averaging = (contest.guide is not None, contest.rival_is_random)
    with (
        ThreadPoolExecutor(threads) as pool,
        progress(contest.task, sum(work), sum(work[:finished])) as advance,
    ):
        for off, amount in list(zip(table.stages, work, strict=True))[finished:]:
            _solve(Stage(table.layout, off, averaging, pool, threads), table, contest)
            advance(amount)


def _solve(stage: Stage, table: Table, contest: Contest) -> None:
    off = stage.off
    if contest.rival_is_random:
        # While every value is zero, every move ties.
        stage.mark_best(RIVAL, TOLERANCE)
    if contest.guide is not None:
        _set_exits(stage, LEAD, contest.guide, OPTIMAL_PLAY)
        stage.set_rolling(LEAD, contest.guide.sheet(LEAD, off[LEAD], off[RIVAL]))
        stage.set_waiting(LEAD, contest.guide.sheet(RIVAL, off[RIVAL], off[LEAD]))
        stage.mark_best(LEAD, TOLERANCE)
        stage.clear()
    for side in SIDES:
        _set_exits(stage, side, table, contest)
    for _ in range(_MAX_SWEEPS):
        change = stage.sweep()
        if change <= RESIDUAL:
            break
    table.append(stage, change)


def _set_exits(stage: Stage, side: int, table: Table, contest: Contest) -> None:
    """Tell the stage what `side` gets by bearing off."""
    my_off, their_off = stage.off[side] + 1, stage.off[1 - side]
    if my_off == table.layout.rules.pieces:
        stage.set_won(side, contest.prizes[side])
    else:
        stage.set_waiting(side, table.sheet(1 - side, their_off, my_off), borne_off=True)
