"""`check_game`: rules bugs, and observations that hide what good play needs."""

import warnings
from collections.abc import Iterator

import numpy as np

from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.envs.validation.checks import check_rules
from ludometer.game import State
from ludometer.oracle.base import Oracle
from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine
from ludometer.policy import decisions_at, decisions_at_once
from ludometer.support.arrays import Ints

_DECISIONS_CHECKED = 50_000

# A role, its observation and its legal actions.
_Look = tuple[str, bytes, bytes]


def check_game(game: AnyGame) -> None:
    """Raise `InputError` for a rules bug, naming the moves that reach it.

    If the game can be solved, also warn when its observation merges states that call for
    different actions or, with hidden information, forgets what a player has seen or done.
    """
    prepared = prepare(game)
    if not prepared.registration.external:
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
    # For each look: the first row that has it, and the actions that are best in all such rows.
    looks: dict[_Look, tuple[int, set[int]]] = {}
    for row, (look, best) in enumerate(_looks(oracle, nodes)):
        first, shared = looks.get(look, (row, best))
        if not shared & best:
            cause = _cause(*engine.decode(nodes[[first, row]]))
            return f"{cause}. That caps what any agent can learn."
        looks[look] = (first, shared & best)
    return None


def _looks(oracle: Oracle, nodes: Ints) -> Iterator[tuple[_Look, set[int]]]:
    """What an agent is given at each node, and the best actions there."""
    roles, at_once = oracle.engine.game.roles, decisions_at_once(oracle.engine.game)
    for first in range(0, len(nodes), at_once):
        decisions = decisions_at(oracle.engine, nodes[first : first + at_once])
        for player, seen, mask, shares in zip(
            decisions.players,
            decisions.observations,
            decisions.masks,
            oracle(decisions),
            strict=True,
        ):
            look = roles[player], seen.tobytes(), np.flatnonzero(mask).tobytes()
            yield look, set(np.flatnonzero(shares).tolist())


def _cause(one: State, other: State) -> str:
    if one == other:
        return (
            f"The best actions in state {one!r} depend on how many of max_moves are left, which "
            "the observation does not show"
        )
    return f"The observation merges states whose best actions differ, such as {one!r} and {other!r}"


def forgetting_note(oracle: HiddenOracle) -> str | None:
    """Name two histories that a player can tell apart by memory but not by sight, if any."""
    sets, engine = oracle.form.sets, oracle.engine
    assert isinstance(engine, HistoryEngine)
    choices = np.flatnonzero(np.diff(sets.starts) > 1)
    choices = choices[np.argsort(sets.examples[choices])]
    sights = sets.looks[choices] * oracle.form.players + sets.owners[choices]
    _, firsts, sight_of = np.unique(sights, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(firsts[sight_of] != np.arange(len(choices)))
    if not len(repeats):
        return None
    pair = choices[[firsts[sight_of[repeats[0]]], repeats[0]]]
    one, other = (engine.graph.route_to(history) for history in sets.examples[pair].tolist())
    return (
        f"The observation forgets: {engine.game.roles[sets.owners[pair[0]]]} sees the same after "
        f"the moves {one} as after {other}, though it saw or did different things on the way. The "
        "oracle remembers them, so a network without a memory may be unable to reach the optimum."
    )
