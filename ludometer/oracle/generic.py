"""Choosing a solver for a game that has none of its own."""

from ludometer.envs.engines.limits import (
    OPTIONAL_STATE_LIMIT,
    EndlessError,
    TooLargeError,
    UnprovenError,
)
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.prepared import PreparedGame
from ludometer.envs.validation.mutation import Unchanging
from ludometer.oracle.base import Oracle
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.oracle.hidden.limit import HISTORY_LIMIT, require_few_histories
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.oracle.observations import require_nothing_hidden, require_nothing_rounded
from ludometer.oracle.proof.oracle import ProofOracle
from ludometer.oracle.proof.prover import find_sides


def solve(prepared: PreparedGame) -> Oracle:
    """The game's oracle. Raises `NoOracleError` with the reason if it has none."""
    is_by_hand = not prepared.registration.derives_observations
    if prepared.game.perfect_information:
        if proof := _proof(prepared):
            return proof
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


def _proof(prepared: PreparedGame) -> Oracle | None:
    """None where the game is to be listed. That gives more exact figures, so a small one is."""
    if not prepared.proof_effort or prepared.listed_states:
        return None
    engine = prepared.engine if prepared.registration.engine else LoopEngine(prepared.game)
    if (sides := find_sides(engine)) is None:
        return None
    try:
        prepared.listed(OPTIONAL_STATE_LIMIT, optional=not engine.compiled)
    except (TooLargeError, EndlessError) as error:
        unlisted = error
    else:
        return None
    try:
        return ProofOracle(engine, sides, prepared.proof_effort)
    except UnprovenError as error:
        unproven = UnprovenError(str(error), error.proven)  # its traceback would keep the table
    try:
        if engine.compiled or prepared.oracle_is_required:  # these may list for longer
            prepared.listed()
            return None
    except (TooLargeError, EndlessError) as error:
        unlisted = error
    raise UnprovenError(f"{unlisted} {unproven}", unproven.proven)
