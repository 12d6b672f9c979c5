"""What a few random games show of a game, and search makes use of."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ludometer.agents.search.searcher import merges
from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.game import CHANCE
from ludometer.interests import Kind, kind_of
from ludometer.playout import play_out
from ludometer.policy import choose, positions, random_policy
from ludometer.scale import scale_of
from ludometer.support.arrays import Ints

_GAMES, _POSITIONS = 128, 12


@dataclass(frozen=True)
class Traits:
    """`mean` and `deviation` are of all players' results together, from 0 to 1."""

    kind: Kind
    mean: float
    deviation: float
    longest: int
    has_luck: bool
    merges: bool


_known = WeakKeyDictionary[Engine, Traits]()


def traits_of(engine: Engine) -> Traits:
    """From the same games every time, so that all stages, processes and resumed runs agree."""
    if engine not in _known:
        _known[engine] = _find(engine)
    return _known[engine]


def _find(engine: Engine) -> Traits:
    rng, met = np.random.default_rng(0), [engine.start(0)]
    has_luck = bool(engine.movers(engine.start(1))[0] == CHANCE)
    batch = Batch(engine, _GAMES, rng, move_limit(engine.game))

    def decide(rows: Ints) -> Ints:
        nonlocal has_luck
        decisions = batch.decisions(rows)
        codes, actions = positions(decisions)[1], choose(random_policy, decisions, rng)
        met.append(codes[:_POSITIONS])
        has_luck = has_luck or CHANCE in engine.movers(engine.step(codes, actions))
        return actions

    play_out(batch, decide)
    outcomes = batch.scaled_outcomes(np.flatnonzero(~batch.capped))
    longest = int(batch.lengths[~batch.capped].max(initial=1))
    if not len(outcomes):
        return Traits("other", 0.5, 0.5, longest, has_luck, merges=False)
    kind = kind_of(outcomes, scale_of(engine.game).rounding)
    merging = merges(engine, rng.permutation(np.concatenate(met))[:_POSITIONS])
    return Traits(kind, float(outcomes.mean()), float(outcomes.std()), longest, has_luck, merging)
