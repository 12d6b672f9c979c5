"""Telling in advance whether the generic solver would keep a person waiting."""

from ludometer.envs.engines.limits import QUICK_STATE_LIMIT
from ludometer.envs.prepared import PreparedGame
from ludometer.oracle.hidden.limit import require_few_histories
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.support.errors import NoOracleError

_FEW_HISTORIES = 20_000


def is_quick(prepared: PreparedGame) -> bool:
    """Whether it would answer, or refuse, within seconds. It goes by size and not by time."""
    is_hidden = not prepared.game.perfect_information
    try:
        if is_hidden:
            require_few_histories(prepared.game)
    except NoOracleError:
        return True
    try:
        listed = prepared.listed(_FEW_HISTORIES if is_hidden else QUICK_STATE_LIMIT)
        return not is_hidden or len(HistoryEngine(listed).nodes) <= _FEW_HISTORIES
    except NoOracleError:
        return hasattr(prepared.game, "draw")
