"""What a few random games show of a game, and search makes use of."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ludometer.agents.search.graph import WIDEST
from ludometer.agents.search.searcher import merges
from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.envs.engines.chance import DRAWS
from ludometer.game import CHANCE
from ludometer.interests import Kind, kind_of
from ludometer.playout import play_out
from ludometer.policy import choose, positions, random_policy
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats, Ints

_GAMES, _POSITIONS = 128, 12
# Opening a leaf lists chance, and then every move. Less chance is listed if that would pass this.
_MOST_OPENED = 2**18


@dataclass(frozen=True, eq=False)
class Traits:
    """`mean` and `deviation` are of all players' `outcomes` together, from 0 to 1."""

    outcomes: Floats
    kind: Kind
    mean: float
    deviation: float
    longest: int
    has_luck: bool
    widest: int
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
    batch, most_moves = Batch(engine, _GAMES, rng, move_limit(engine.game)), 1

    def decide(rows: Ints) -> Ints:
        nonlocal has_luck, most_moves
        decisions = batch.decisions(rows)
        codes, actions = positions(decisions)[1], choose(random_policy, decisions, rng)
        met.append(codes[:_POSITIONS])
        has_luck = has_luck or CHANCE in engine.movers(engine.step(codes, actions))
        most_moves = max(most_moves, int(decisions.masks.sum(axis=1).max()))
        return actions

    play_out(batch, decide)
    outcomes = batch.scaled_outcomes(np.flatnonzero(~batch.capped))
    longest = int(batch.lengths[~batch.capped].max(initial=1))
    widest = min(max(_MOST_OPENED // most_moves, DRAWS), WIDEST)
    if not len(outcomes):
        return Traits(outcomes, "other", 0.5, 0.5, longest, has_luck, widest, merges=False)
    kind = kind_of(outcomes, scale_of(engine.game).rounding)
    merging = merges(engine, rng.permutation(np.concatenate(met))[:_POSITIONS], widest)
    mean, deviation = float(outcomes.mean()), float(outcomes.std())
    return Traits(outcomes, kind, mean, deviation, longest, has_luck, widest, merging)
