"""Whether `analyse` solves a game or estimates it, and what it says of that beforehand."""

from time import perf_counter

from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.limits import OPTIONAL_STATE_LIMIT, QUICK_STATE_LIMIT
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.play_statistics.rehearsal import rehearse
from ludometer.oracle.base import Oracle
from ludometer.oracle.hidden.limit import require_few_histories
from ludometer.support.errors import NoOracleError
from ludometer.support.terminal import notify
from ludometer.support.text import counted

# Solving a listed game takes about as long again as listing it did.
_SOLVING_PER_LISTING = 2
_SECONDS_TO_WATCH = 10


def check_words(prepared: PreparedGame) -> None:
    """Find a bug in `stats`, `describe` or `render` now, and not after minutes of work."""
    if prepared.registration.external:
        moves = counted(round(rehearse(prepared.game)), "move")
        notify(f"The rules passed their checks. A random game has about {moves}.")


def find_oracle(prepared: PreparedGame) -> Oracle | None:
    """Say what is planned, and solve the game if that can be done."""
    if plan := _plan(prepared):
        notify(f"Plan: {plan}")
    if isinstance(prepared.solution, str):
        notify(f"{prepared.solution} Its figures will be estimated.")
    return prepared.oracle


def _plan(prepared: PreparedGame) -> str | None:
    """None for a game that the solver will refuse at once."""
    game, watch = prepared.game, "and watch perfect play. That should take"
    if not game.perfect_information:
        try:
            require_few_histories(game)
        except NoOracleError:
            return None
        return f"find an equilibrium, {watch} from seconds to a few minutes."
    if prepared.registration.engine:
        return f"use the game's own solver, {watch} from seconds to a few minutes."
    started = perf_counter()
    if isinstance(engine := prepared.engine, GraphEngine):
        states = counted(len(engine.graph.states), "state")
        return f"solve the game's {states}, {watch} about {_duration(_SECONDS_TO_WATCH)}."
    if not prepared.looks_listable:
        return None
    listing = (perf_counter() - started) * OPTIONAL_STATE_LIMIT / QUICK_STATE_LIMIT
    return (
        f"list the game's states, of which there are over {QUICK_STATE_LIMIT:,}, solve it, {watch} "
        f"up to about {_duration(_SOLVING_PER_LISTING * listing + _SECONDS_TO_WATCH)}. If there "
        f"look to be well over {OPTIONAL_STATE_LIMIT:,}, it will be estimated."
    )


def _duration(seconds: float) -> str:
    if seconds < 55:
        return counted(max(round(seconds / 5) * 5, 5), "second")
    return counted(round(seconds / 60), "minute")
