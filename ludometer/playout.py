"""The one loop that plays a batch: ask for actions, step, and drop the games that ended."""

from collections.abc import Callable, Iterator

import numpy as np

from ludometer.batch import Batch
from ludometer.game import OVER
from ludometer.policy import Policy, choose, has_choice
from ludometer.support.arrays import Bools, Ints

# Given the rows of unfinished games, an action for each. This is where a caller records things.
Decide = Callable[[Ints], Ints]
# Given the rows of unfinished games, which of them to leave as they stand.
Pause = Callable[[Ints], Bools]


def turns(
    batch: Batch, decide: Decide, rows: Ints | None = None, pause: Pause | None = None
) -> Iterator[None]:
    """Make a move in every unfinished game, and yield, until none is left.

    Without `rows`, a game that the caller deals anew between turns is played too.
    """
    while True:
        live = np.flatnonzero(batch.movers != OVER) if rows is None else _unfinished(batch, rows)
        if pause and len(live):
            live = live[~pause(live)]
        if not len(live):
            return
        batch.step(live, decide(live))
        rows = None if rows is None else live
        yield


def play_out(
    batch: Batch, decide: Decide, rows: Ints | None = None, pause: Pause | None = None
) -> None:
    """All the `turns` at once."""
    for _ in turns(batch, decide, rows, pause):
        pass


def following(policy: Policy, batch: Batch, rng: np.random.Generator) -> Decide:
    """Decide as a policy does."""
    return lambda rows: choose(policy, batch.decisions(rows), rng)


def unless_forced(batch: Batch, decide: Decide) -> Decide:
    """Play forced moves, and ask `decide` about real choices only."""

    def decide_choices(rows: Ints) -> Ints:
        masks = batch.masks.take(rows, axis=0)
        actions: Ints = masks.argmax(axis=1)
        if (choosing := has_choice(masks)).any():
            actions[choosing] = decide(rows[choosing])
        return actions

    return decide_choices


def _unfinished(batch: Batch, rows: Ints) -> Ints:
    unfinished: Ints = rows[batch.movers[rows] != OVER]
    return unfinished
