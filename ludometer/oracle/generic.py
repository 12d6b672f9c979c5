"""Choosing a solver for a game that has none of its own."""

from ludometer.envs.prepared import PreparedGame
from ludometer.envs.validation.mutation import Unchanging
from ludometer.oracle.base import Oracle
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.oracle.hidden.limit import HISTORY_LIMIT, require_few_histories
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.oracle.observations import require_nothing_hidden, require_nothing_rounded


def solve(prepared: PreparedGame) -> Oracle:
    """The game's oracle. Raises `NoOracleError` with the reason if it has none."""
    is_by_hand = not prepared.registration.derives_observations
    if prepared.game.perfect_information:
        oracle = GraphOracle(engine := prepared.listed())
        # An adapter's observations are its library's, and may only sum up what players know.
        is_adapted = isinstance(prepared.game.start(), Unchanging)
        if is_by_hand and prepared.registration.external and not is_adapted:
            require_nothing_hidden(engine, oracle)
        return oracle
    require_few_histories(prepared.game)
    histories = HistoryEngine(prepared.listed(HISTORY_LIMIT))
    if is_by_hand:
        require_nothing_rounded(histories.listed)
    return HiddenOracle(histories)
