"""`check_game`: rules bugs, and observations that hide what good play needs."""

import warnings

import numpy as np

from ludometer.envs.checks import check_rules
from ludometer.envs.graph_engine import GraphEngine
from ludometer.envs.registry import as_game
from ludometer.game import Game, State
from ludometer.oracle.base import Oracle
from ludometer.oracle.solving import optional_oracle
from ludometer.policy import decisions_at

_DECISIONS_CHECKED = 50_000


def check_game(game: Game | str) -> None:
    """Raise `InputError` for a rules bug, naming the moves that reach it.

    If the game can be solved, also warn when its observation merges states that call for
    different actions.
    """
    game = as_game(game)
    check_rules(game)
    if (oracle := optional_oracle(game)) and (note := aliasing_note(oracle)):
        warnings.warn(note, stacklevel=2)


def aliasing_note(oracle: Oracle) -> str | None:
    """Name two states that look alike to a role and share no best action, if there are any."""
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
            cause = _cause(graph.states[nodes[first]], graph.states[nodes[row]])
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
