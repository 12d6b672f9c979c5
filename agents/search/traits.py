"""What a few random games show of a game, and search makes use of."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from scipy.stats import linregress

from ludometer.agents.search.graph import WIDEST
from ludometer.agents.search.searcher import merges
from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.envs.engines.chance import DRAWS, tally
from ludometer.interests import Kind, kind_of
from ludometer.playout import play_out
from ludometer.policy import choose, positions, random_policy
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Floats, Ints

_GAMES, _POSITIONS = 128, 12
# Opening a leaf lists chance, and then every move. Less chance is listed if that would pass this.
_MOST_OPENED = 2**18
# Less chance than this many tosses of a coin only picks one of a few games that have no luck.
_FEWEST_TOSSES = 4
# Seats are alike if the actions that they are offered overlap by this share.
_OVERLAP = 0.8
# Random play teaches next to nothing if this share of its games end alike.
_BARREN = 0.95
# The squared correlation of a running score with the outcome, allowing for float32.
_EXACT = 0.9999


@dataclass(frozen=True, eq=False)
class Traits:
    """`outcomes` are games × players, from 0 to 1, of the games that ended.

    `score` has a weight for each feature of the observation: its worth if it is the running score.
    """

    outcomes: Floats
    kind: Kind
    longest: int
    has_luck: bool
    seats_are_alike: bool
    widest: int
    merges: bool
    score: Floats

    @cached_property
    def mean(self) -> float:
        return float(self.outcomes.mean()) if len(self.outcomes) else 0.5

    @property
    def deviation(self) -> float:
        return float(self.outcomes.std()) if len(self.outcomes) else 0.5

    @property
    def is_barren(self) -> bool:
        _, counts = np.unique(self.outcomes, axis=0, return_counts=True)
        return bool(counts.max(initial=0) >= _BARREN * _GAMES)


_known = WeakKeyDictionary[Engine, Traits]()


def traits_of(engine: Engine) -> Traits:
    """From the same games every time, so that all stages, processes and resumed runs agree."""
    if engine not in _known:
        _known[engine] = _find(engine)
    return _known[engine]


def _find(engine: Engine) -> Traits:
    rng, met = np.random.default_rng(0), [engine.start(0)]
    batch, most_moves = Batch(engine, _GAMES, rng, move_limit(engine.game)), 1
    tosses = _entropy(engine, engine.start(1))
    offered = np.zeros((len(engine.game.roles), engine.game.num_actions))

    def decide(rows: Ints) -> Ints:
        nonlocal tosses, most_moves
        decisions = batch.decisions(rows)
        codes, actions = positions(decisions)[1], choose(random_policy, decisions, rng)
        met.append(codes[:_POSITIONS])
        if tosses < _FEWEST_TOSSES and (some := rows < _POSITIONS).any():
            tosses += _entropy(engine, engine.step(codes[some], actions[some])) / _POSITIONS
        np.add.at(offered, decisions.players, decisions.masks)
        most_moves = max(most_moves, int(decisions.masks.sum(axis=1).max()))
        return actions

    play_out(batch, decide)
    outcomes = batch.scaled_outcomes(ended := np.flatnonzero(~batch.capped))
    shuffled = rng.permutation(np.concatenate(met))
    score = _running_score(engine, batch, ended, shuffled[:_GAMES])
    longest = int(batch.lengths[~batch.capped].max(initial=1))
    widest = min(max(_MOST_OPENED // most_moves, DRAWS), WIDEST)
    has_luck = tosses >= _FEWEST_TOSSES
    alike = bool((offered / offered.sum(1, keepdims=True).clip(1)).min(0).sum() >= _OVERLAP)
    if not len(outcomes):
        return Traits(outcomes, "other", longest, has_luck, alike, widest, False, score)
    kind = kind_of(outcomes, scale_of(engine.game).rounding)
    merging = merges(engine, shuffled[:_POSITIONS], widest)
    return Traits(outcomes, kind, longest, has_luck, alike, widest, merging, score)


def _running_score(engine: Engine, batch: Batch, ended: Ints, met: Codes) -> Floats:
    """It is a feature that changes during play, and that tells every outcome in the end."""
    players, weights = len(engine.game.roles), np.zeros(engine.observation_size)
    outcomes = batch.scaled_outcomes(ended).ravel()
    if not (scale_of(engine.game).in_points and len(met)) or len(np.unique(outcomes)) < _POSITIONS:
        return weights
    seen = batch.observe(ended.repeat(players), np.tile(np.arange(players), len(ended)))
    during = engine.observe(met, engine.movers(met))
    for feature in np.flatnonzero(np.ptp(seen, axis=0) * np.ptp(during, axis=0)):
        if (line := linregress(seen[:, feature], outcomes)).rvalue ** 2 > _EXACT:
            weights[feature] = line.slope
            break
    return weights


def _entropy(engine: Engine, codes: Codes) -> float:
    """Of the chance that follows these states, in tosses of a coin, as some draws show it."""
    shares = tally(engine, codes, DRAWS, np.random.default_rng(0)).chances
    return float(-shares @ np.log2(shares))
