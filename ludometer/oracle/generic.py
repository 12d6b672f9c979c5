"""Choosing a solver for a game that has none of its own."""

from ludometer.envs.prepared import PreparedGame
from ludometer.oracle.base import Oracle
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.oracle.hidden.limit import HISTORY_LIMIT, require_few_histories
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine


def solve(prepared: PreparedGame) -> Oracle:
    """The game's oracle. Raises `NoOracleError` with the reason if it has none."""
    if prepared.game.perfect_information:
        return GraphOracle(prepared.listed())
    require_few_histories(prepared.game)
    return HiddenOracle(HistoryEngine(prepared.listed(HISTORY_LIMIT)))
