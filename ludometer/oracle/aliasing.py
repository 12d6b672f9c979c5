"""`check_game`: rules bugs, and observations that hide what good play needs."""

import warnings

import numpy as np

from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.envs.validation.checks import check_rules
from ludometer.game import State
from ludometer.oracle.base import Oracle
from ludometer.oracle.hidden.forgetting import forgetting_note
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.policy import decisions_at

_DECISIONS_CHECKED = 50_000


def check_game(game: AnyGame) -> None:
    """Raise `InputError` for a rules bug, naming the moves that reach it.

    If the game can be solved, also warn when its observation merges states that call for
    different actions or, with hidden information, forgets what a player has seen or done.
    """
    prepared = prepare(game)
    if not prepared.registration.foreign:
        check_rules(prepared.game)
    if (oracle := prepared.oracle) and (note := aliasing_note(oracle)):
        warnings.warn(note, stacklevel=2)


def aliasing_note(oracle: Oracle) -> str | None:
    """Name two states that look alike to a role and share no best action, if there are any."""
    if isinstance(oracle, HiddenOracle):
        return forgetting_note(oracle)
    engine = oracle.engine
    if not isinstance(engine, GraphEngine):
        return None
    graph = engine.graph
    nodes = np.flatnonzero((graph.movers >= 0) & (graph.degrees > 1))[:_DECISIONS_CHECKED]
    decisions = decisions_at(engine, nodes)
    best = oracle(decisions) > 0
    # For each look: the first row that has it, and the actions that are best in all such rows.
    looks: dict[tuple[str, bytes, bytes], tuple[int, np.ndarray]] = {}
    for row, player in enumerate(decisions.players):
        seen, mask = decisions.observations[row], decisions.masks[row]
        look = (engine.game.roles[player], seen.tobytes(), mask.tobytes())
        first, shared = looks.get(look, (row, best[row]))
        if not (shared & best[row]).any():
            cause = _cause(*engine.decode(nodes[[first, row]]))
            return f"{cause}. That caps what any agent can learn."
        looks[look] = (first, shared & best[row])
    return None


def _cause(one: State, other: State) -> str:
    if one == other:
        return (
            f"The best actions in state {one!r} depend on how many of max_moves are left, which "
            "the observation does not show"
        )
    return f"The observation merges states whose best actions differ, such as {one!r} and {other!r}"
