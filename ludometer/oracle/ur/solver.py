"""Value iteration for Ur, stage by stage from the end of the game."""

import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import inf
from pathlib import Path
from typing import Final, NamedTuple

import numba

from ludometer.oracle.ur.stage import LEAD, RIVAL, SIDES, StageSolver, memory_needed
from ludometer.oracle.ur.table import ValueTable
from ludometer.support.errors import InputError
from ludometer.support.resources import available_memory, usable_cpus
from ludometer.support.terminal import progress

# A stage is finished when a sweep changes no value by more: a few units of float32's last place.
RESIDUAL: Final = 1e-7
# Moves whose values are this close are tied. It is well above the table's own error.
TOLERANCE: Final = 1e-6
# Far more than convergence takes. It ends a stage in which rounding keeps values flickering.
_MAX_SWEEPS: Final = 1_000
_NEARLY_SETTLED: Final = 10 * RESIDUAL

# The optimal table holds win rates less one half, so that changing sides is an exact negation.
EVEN: Final = 0.5


class Contest(NamedTuple):
    """What the lead and the rival each get for winning, and how far sweeps overshoot at first."""

    prizes: tuple[float, float]
    overshoot: float


# Plain sweeps keep the table, and so the optimal policy's ties, the same to the bit as stored ones.
_OPTIMAL_PLAY: Final = Contest((EVEN, EVEN), 0.0)
# The payoff is the random player's win rate itself, which is small and so keeps its precision.
# Overshoot compounds from move to move, so a little goes far.
_FLOOR: Final = Contest((0.0, 1.0), 0.04)


def complete(table: ValueTable) -> None:
    """Solve the stages that the optimal table lacks. The caller holds its lock."""
    _solve_missing([table], "Solving Ur", lambda stage: _solve(stage, table, _OPTIMAL_PLAY))


def complete_floors(optimal: ValueTable, guided: ValueTable, exploited: ValueTable) -> None:
    """Solve a random rival's win rates against the optimal policy, and against its best response.

    The rival is the side that is hit most, so sweeps converge fastest with the other as lead.
    The two share each stage and its moves, and the second starts from the values of the first.
    """

    def solve_both(stage: StageSolver) -> None:
        stage.play_at_random(RIVAL)
        _follow(stage, optimal)
        _solve(stage, guided, _FLOOR)
        stage.play_best(LEAD)
        _solve(stage, exploited, _FLOOR)

    _solve_missing([guided, exploited], "Solving random play", solve_both)


def _solve_missing(
    tables: Sequence[ValueTable], task: str, solve: Callable[[StageSolver], None]
) -> None:
    """Solve one stage at a time, from the first that any of these tables lacks."""
    for table in tables:
        table.drop_damaged_stages()
    layout, stages = tables[0].layout, tables[0].stages
    finished = min(len(table.residuals()) for table in tables)
    require_memory(max((memory_needed(layout, off) for off in stages[finished:]), default=0))
    require_disk(tables[0].path.parent, sum(table.bytes_to_write() for table in tables))
    work = [layout.rows(*off) + layout.rows(*off[::-1]) for off in stages]
    threads = min(numba.config.NUMBA_NUM_THREADS, usable_cpus())
    with (
        ThreadPoolExecutor(threads) as pool,
        progress(task, sum(work), sum(work[:finished])) as advance,
    ):
        for off, amount in zip(stages[finished:], work[finished:], strict=True):
            solve(StageSolver(layout, off, pool, threads))
            advance(amount)


def _follow(stage: StageSolver, optimal: ValueTable) -> None:
    """Have the lead pick uniformly among the optimal table's best moves."""
    off = stage.off
    _set_exits(stage, LEAD, optimal, _OPTIMAL_PLAY)
    stage.set_rolling(LEAD, optimal.sheet(LEAD, off[LEAD], off[RIVAL]))
    stage.set_waiting(LEAD, optimal.sheet(RIVAL, off[RIVAL], off[LEAD]))
    stage.play_as_now(LEAD, TOLERANCE)
    stage.clear(LEAD)


def _solve(stage: StageSolver, table: ValueTable, contest: Contest) -> None:
    """Sweep from the values that the stage holds until they settle."""
    for side in SIDES:
        _set_exits(stage, side, table, contest)
    overshoot, earlier, change = contest.overshoot, inf, inf
    for _ in range(_MAX_SWEEPS):
        before, earlier, change = earlier, change, stage.sweep(overshoot)
        if change <= RESIDUAL:
            break
        # Only plain sweeps are sure to converge, and they do not magnify rounding.
        if change >= before or change <= _NEARLY_SETTLED:
            overshoot = 0.0
    if not table.has(stage.off):
        table.append(stage, change)


def _set_exits(stage: StageSolver, side: int, table: ValueTable, contest: Contest) -> None:
    """Tell the stage what `side` gets by bearing off."""
    my_off, their_off = stage.off[side] + 1, stage.off[1 - side]
    if my_off == table.layout.rules.pieces:
        stage.set_won(side, contest.prizes[side])
    else:
        stage.set_waiting(side, table.sheet(1 - side, their_off, my_off), borne_off=True)


def require_memory(needed: int) -> None:
    """Refuse work that needs more bytes of memory than this process can get."""
    free = available_memory()
    if needed > free:
        raise InputError(
            f"solving this game needs about {_size(needed)} of memory, and {_size(free)} is free. "
            "Free some, or solve a game with fewer pieces."
        )


def require_disk(folder: Path, needed: int) -> None:
    """Refuse work that would write more bytes than `folder` has room for."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"solving this game needs {_size(needed)} of disk in {folder}, and {_size(free)} is "
            "free. Free some, or set LUDOMETER_CACHE to a folder with more room."
        )


def _size(count: int) -> str:
    return f"{max(count, 0) / 1e6:,.1f} MB"
