"""Playing many games between policies."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ludometer.arrays import Bools, Floats, Ints
from ludometer.batch import SAFETY_CAP, Batch
from ludometer.envs.engines import engine_of
from ludometer.envs.registry import extension
from ludometer.game import OVER, Game
from ludometer.oracle.base import Oracle
from ludometer.policy import (
    Decisions,
    Lineup,
    afterstates,
    codes_in,
    combine,
    has_choice,
    probabilities,
    sample,
)
from ludometer.terminal import progress

GAME_LIMIT = 10_000_000
_BATCH_SIZE = 8192
# Asking whether games can still end costs a pass over the whole game, so only long ones are asked.
_MOVES_BETWEEN_LOOKS = 500


@dataclass(frozen=True)
class Playouts:
    """A row for every game dealt, whether or not each player got to move in it."""

    outcomes: Floats
    lengths: Ints
    capped: Bools
    # Outcomes with the luck taken out: the start's value plus what each choice changed.
    adjusted: Floats | None = None


def play(
    game: Game,
    lineup: Lineup,
    games: int,
    rng: np.random.Generator,
    oracle: Oracle | None = None,
    *,
    is_endless: Callable[[Decisions], Bools] | None = None,
) -> Playouts:
    """Play `games` whole games. With an oracle, also score each by its players' choices alone.

    Games that `is_endless` picks out are recorded as capped, without being played that far.
    """
    compiled = extension(game, "playouts") if oracle is None else None
    if compiled and (played := compiled(game, lineup, games, rng)):
        outcomes, lengths = played
        return Playouts(outcomes, lengths, np.zeros(games, np.bool_))
    parts = list(_play_batches(game, lineup, games, rng, oracle, is_endless))
    outcomes, lengths, capped, changes = map(np.concatenate, zip(*parts, strict=True))
    return Playouts(outcomes, lengths, capped, oracle.optimal() + changes if oracle else None)


def _play_batches(
    game: Game,
    lineup: Lineup,
    games: int,
    rng: np.random.Generator,
    oracle: Oracle | None,
    is_endless: Callable[[Decisions], Bools] | None,
) -> Iterator[tuple[Floats, Ints, Bools, Floats]]:
    policy = combine(lineup)
    fallible = np.array([seated is not oracle for seated in lineup])
    with progress("Playing", games) as advance:
        for first in range(0, games, _BATCH_SIZE):
            batch = Batch(engine_of(game), min(_BATCH_SIZE, games - first), rng)
            changes = np.zeros((len(batch), len(lineup)))
            while len(rows := np.flatnonzero(batch.movers != OVER)):
                due = (batch.lengths[rows[0]] + 1) % _MOVES_BETWEEN_LOOKS == 0
                if is_endless and due and is_endless(batch.decisions(rows)).all():
                    break
                masks = batch.masks.take(rows, axis=0)
                actions, choosing = masks.argmax(axis=1), has_choice(masks)
                if choosing.any():
                    decisions = batch.decisions(rows[choosing])
                    answer = probabilities(policy, decisions)
                    actions[choosing] = sample(answer, rng)
                    if oracle:
                        judged = fallible[decisions.players]
                        change = _value_change(oracle, decisions[judged], answer[judged])
                        changes[rows[choosing][judged]] += change
                batch.step(rows, actions)
            endless = batch.movers != OVER
            lengths, capped = np.where(endless, SAFETY_CAP, batch.lengths), batch.capped | endless
            yield batch.outcomes(np.arange(len(batch))), lengths, capped, changes
            advance(len(batch))


def _value_change(oracle: Oracle, decisions: Decisions, answer: Floats) -> Floats:
    """What the policy's choice does to each player's value, on average over its distribution."""
    rows, actions, after = afterstates(oracle.engine, decisions)
    change = -oracle.values(codes_in(oracle.engine, decisions))
    np.add.at(change, rows, answer[rows, actions, None] * oracle.values(after))
    return change
