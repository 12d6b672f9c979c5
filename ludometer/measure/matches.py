"""Playing many games between policies."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np

from ludometer.batch import SAFETY_CAP, Batch
from ludometer.engine import Engine
from ludometer.envs.prepared import PreparedGame
from ludometer.game import OVER
from ludometer.measure.circles import never_end
from ludometer.oracle.base import Oracle
from ludometer.playout import play_out, unless_forced
from ludometer.policy import (
    Decisions,
    Lineup,
    afterstates,
    codes_in,
    combine,
    decisions_at_once,
    probabilities,
    sample,
)
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.terminal import progress

GAME_LIMIT = 10_000_000
GAMES_AT_ONCE = 8192
# Only long games are asked whether they can still end, each time that their length has doubled.
_MOVES_AT_LOOKS = frozenset(500 * 2**doublings for doublings in range(8))


@dataclass(frozen=True)
class Playouts:
    """A row for every game dealt, whether or not each player got to move in it.

    Outcomes are scaled to lie from 0 to 1.
    """

    outcomes: Floats
    lengths: Ints
    capped: Bools
    # Outcomes with the luck taken out: the start's value plus what each choice changed.
    adjusted: Floats | None = None


def play(
    prepared: PreparedGame,
    lineup: Lineup,
    games: int,
    rng: np.random.Generator,
    oracle: Oracle | None = None,
) -> Playouts:
    """Play `games` whole games. With an oracle, also score each by its players' choices alone.

    Games that are seen to circle for ever are recorded as capped, without being played that far.
    """
    compiled = prepared.registration.playouts if oracle is None else None
    if compiled and (played := resolve_name(compiled)(prepared.game, lineup, games, rng)):
        outcomes, lengths = played
        return Playouts(outcomes, lengths, np.zeros(games, np.bool_))
    parts, at_once = [], min(GAMES_AT_ONCE, decisions_at_once(prepared.game))
    with progress("Playing", games) as advance:
        for first in range(0, games, at_once):
            batch = Batch(prepared.engine, min(at_once, games - first), rng)
            parts.append(_play_batch(prepared.engine, batch, lineup, rng, oracle))
            advance(len(batch))
    outcomes, lengths, capped, changes = map(np.concatenate, zip(*parts, strict=True))
    return Playouts(outcomes, lengths, capped, oracle.optimal() + changes if oracle else None)


def _play_batch(
    engine: Engine, batch: Batch, lineup: Lineup, rng: np.random.Generator, oracle: Oracle | None
) -> tuple[Floats, Ints, Bools, Floats]:
    policy, changes = combine(lineup), np.zeros((len(batch), len(lineup)))
    fallible = np.array([seated is not oracle for seated in lineup])

    def decide(rows: Ints) -> Ints:
        decisions = batch.decisions(rows)
        answer = probabilities(policy, decisions)
        if oracle:
            judged = fallible[decisions.players]
            changes[rows[judged]] += _value_change(oracle, decisions[judged], answer[judged])
        return sample(answer, rng)

    def hopeless(rows: Ints) -> Bools:
        moves = int(batch.lengths[rows[0]]) + 1
        stuck = moves in _MOVES_AT_LOOKS and never_end(engine, batch.decisions(rows), policy, moves)
        return np.full(len(rows), stuck)

    play_out(batch, unless_forced(batch, decide), pause=hopeless)
    endless = batch.movers != OVER
    lengths, capped = np.where(endless, SAFETY_CAP, batch.lengths), batch.capped | endless
    return batch.scaled_outcomes(np.arange(len(batch))), lengths, capped, changes


def _value_change(oracle: Oracle, decisions: Decisions, answer: Floats) -> Floats:
    """What the policy's choice does to each player's value, on average over its distribution."""
    rows, actions, after = afterstates(oracle.engine, decisions)
    change = -oracle.values(codes_in(oracle.engine, decisions))
    np.add.at(change, rows, answer[rows, actions, None] * oracle.values(after))
    return change
