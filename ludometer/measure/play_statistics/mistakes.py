"""The positions, among those that the best players met, where a mistake costs most."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure
from ludometer.game import Game, State, describe, render
from ludometer.measure.play_statistics.judging import Judged
from ludometer.measure.play_statistics.records import Mistake
from ludometer.scale import scale_of

SHOWN = 4
_CANDIDATES = 200
_LONGEST_POSITION = 2000

# Given a choice's row and two actions, how much better the first is for the mover.
Price = Callable[[int, int, int], Figure]


def costliest(engine: Engine, judged: Judged, seats: Sequence[str], price: Price) -> list[Mistake]:
    """Ranked by the mildest mistake on offer, with one position for each pair of actions."""
    found = []
    for row, right, wrong, (player, *words) in islice(_candidates(engine, judged), SHOWN):
        cost = scale_of(engine.game).figure(price(row, right, wrong), "difference")
        if cost and cost.low > 0:
            position, better, worse = words
            found.append(Mistake(seats[player], position, better, worse, cost))
    return sorted(found, key=lambda mistake: -mistake.cost.value)


def in_words(game: Game, state: State, right: int, wrong: int) -> tuple[int, str, str, str]:
    """The mover, the position as it sees it, and the two actions."""
    player = int(game.mover(state))
    position = render(game, state, player)[:_LONGEST_POSITION]
    return player, position, describe(game, state, right), describe(game, state, wrong)


def _candidates(
    engine: Engine, judged: Judged
) -> Iterator[tuple[int, int, int, tuple[int, str, str, str]]]:
    choices, played = judged.choices, judged.played
    worse = np.where(judged.best, -np.inf, judged.values)
    mildest = np.lexsort((-worse, judged.rows))[judged.starts[:-1]]
    gaps = judged.values[played] - worse[mildest]
    rows = np.flatnonzero(np.isfinite(gaps) & judged.best[played])
    rows = rows[np.argsort(-gaps[rows], kind="stable")]
    pairs = np.column_stack([choices.actions[rows], judged.actions[mildest[rows]]])
    firsts = np.sort(np.unique(pairs, axis=0, return_index=True)[1])[:_CANDIDATES]
    rows, (rights, wrongs) = rows[firsts], pairs[firsts].T.tolist()

    def worded(place: int, state: State) -> tuple[int, str, str, str]:
        return in_words(engine.game, state, rights[place], wrongs[place])

    seen = set()
    for place, words in enumerate(ask_each(engine, choices.codes[rows], worded)):
        if words[2:] not in seen:
            seen.add(words[2:])
            yield int(rows[place]), rights[place], wrongs[place], words
