"""Noticing an `observe` that forgets what its player has seen or done."""

import numpy as np

from ludometer.oracle.hidden.oracle import HiddenOracle
from ludometer.oracle.hidden.tree import HistoryEngine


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
        "oracle remembers them and a network cannot, so it may be unable to reach the optimum."
    )
