"""A game's skill curve: win rate against ability. docs/guides/skill-curves.md defines it."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtri

from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.figure import TAILS, Figure, exact
from ludometer.game import CHANCE, Game, player_of, role_names
from ludometer.interests import is_team
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate
from ludometer.measure.logits import expit
from ludometer.measure.skill_curve.records import (
    ABILITIES,
    UPSET_ABILITIES,
    Curve,
    SkillCurves,
    Upset,
)
from ludometer.oracle.backups import Backups
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy, decisions_at, substitute, with_noise
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

_REFITS = 200
# Exact rates carry rounding error, which is neither a dip nor a misfit.
_DECIMALS = 9
# Slope and difficulty. The limits only keep a fit to pure noise finite.
_BOUNDS = ([1e-3, -50], [50, 50])

PAIRS = list(combinations(UPSET_ABILITIES, 2))

_DRAWS = 10_000


def skill_curves(game: AnyGame, games: int, seed: int) -> SkillCurves:
    """Each role's curve, and the upset rates. A rate that cannot be exact takes `games` games."""
    prepared = prepare(game)
    require_wins(prepared.game)
    prepared.allow_proof(0)  # a curve starts from an exact floor, which takes a listing
    oracle, rng = prepared.require_oracle(), generator(seed, "skill curve")
    evaluator = Evaluator(prepared, games, rng)
    roles = {
        role: _curve(evaluator, oracle, role, games, rng) for role in role_names(prepared.game)
    }
    solo = solo_upsets(oracle)
    upsets = []
    with progress("Upset rates", len(PAIRS)) as advance:
        for pair in PAIRS:
            upsets.append(solo(*pair) if solo else contested_upset(evaluator, oracle, *pair, rng))
            advance(1)
    return SkillCurves(ABILITIES.tolist(), roles, upsets)


def require_wins(game: Game) -> None:
    """Refuse a game in points, before it takes time to solve."""
    if scale_of(game).in_points:
        raise InputError(
            "a skill curve is a logistic fit to chances of winning, and this game is scored in "
            "points. For the mean outcome at one ability, use `evaluate` with policy=oracle@0.8."
        )


def _curve(
    evaluator: Evaluator, oracle: Oracle, role: str, games: int, rng: np.random.Generator
) -> Curve:
    player, table = player_of(evaluator.game, role), [oracle] * len(evaluator.game.roles)
    lower, upper = oracle.floor(player).random, oracle.optimal()[player]
    # If random play loses nothing then it meets only tied actions, and so does every mixture.
    if upper - lower <= oracle.tolerance:
        return flat_curve(upper)
    rates = []
    with progress(f"Skill curve: {role}", len(ABILITIES)) as advance:
        for ability in ABILITIES:
            lineup = substitute(table, player, player_of_ability(oracle, ability))
            rates.append(evaluator.rate(lineup, player))
            advance(1)
    return fit_curve(rates, lower, upper, games, rng)


def flat_curve(win_rate: float) -> Curve:
    """The curve of a role whose choices do not matter."""
    level = exact(win_rate)
    return Curve([level] * len(ABILITIES), level, level, None, None, exact(0), False, True)


def fit_curve(
    rates: Sequence[Rate], lower: float, upper: float, games: int, rng: np.random.Generator
) -> Curve:
    """Fit by least squares. Rates sampled on `games` games are redrawn to give the intervals."""
    observed = np.array([rate.figure.value for rate in rates])
    best, gaps = _fit(observed, lower, upper)
    sampled = any(rate.figure.method != "exact" for rate in rates)
    redrawn = redraw(rates, _REFITS if sampled else 0, rng)
    refits = [(best, gaps), *(_fit(row, lower, upper) for row in redrawn)]
    parameters, regaps = map(np.array, zip(*refits, strict=True))
    slope, difficulty = map(_fitted, best, *np.quantile(parameters, TAILS, axis=0))

    # Noise only ever seems to add to the largest gap, so its interval is a bound: the true
    # largest gap differs from this one by no more than the largest noise in any gap.
    misfit = np.abs(gaps).max()
    noise = np.quantile(np.abs(regaps - gaps).max(axis=1), TAILS[1] - TAILS[0])
    return Curve(
        [rate.figure for rate in rates],
        exact(lower),
        exact(upper),
        slope,
        difficulty,
        _fitted(misfit, max(misfit - noise, 0), misfit + noise),
        dips=_dips([Rate.exact(lower), *rates, Rate.exact(upper)], games),
        flat=False,
    )


def redraw(rates: Sequence[Rate], times: int, rng: np.random.Generator) -> Floats:
    """Independent draws from each rate's posterior, times × rates."""
    return np.column_stack([rng.choice(rate.posterior, times) for rate in rates])


def _fit(observed: Floats, lower: float, upper: float) -> tuple[Floats, Floats]:
    """Slope and difficulty, and how far each rate lies above the fitted curve."""
    shares = (observed - lower) / (upper - lower)

    def gaps(parameters: Floats) -> Floats:
        slope, difficulty = parameters
        return shares - expit(slope * (ABILITIES - difficulty))

    def derivatives(parameters: Floats) -> Floats:
        slope, difficulty = parameters
        rise = expit(slope * (ABILITIES - difficulty))
        steepness = rise * (1 - rise)
        return np.column_stack([steepness * (difficulty - ABILITIES), steepness * slope])

    halfway = ABILITIES[np.abs(shares - 0.5).argmin()]
    found = least_squares(
        gaps, [1, halfway], derivatives, _BOUNDS, ftol=1e-12, xtol=1e-12, gtol=1e-12
    )
    return found.x, found.fun * (upper - lower)


def _fitted(value: float, low: float, high: float) -> Figure:
    # Adding 0 turns −0.0 into 0.0.
    value, low, high = (round(number, _DECIMALS) + 0.0 for number in (value, low, high))
    return Figure(value, min(low, value), max(high, value), "fitted")


def _dips(rates: Sequence[Rate], games: int) -> bool:
    """Whether any rate lies below an earlier one by more than noise would explain."""
    values = np.array([rate.figure.value for rate in rates])
    errors = np.array([rate.posterior.std() for rate in rates])
    earlier, later = np.triu_indices(len(rates), k=1)
    # Bonferroni's correction, as every pair has its chance to look like a dip.
    z = -ndtri(TAILS[0] / len(earlier))
    error = np.hypot(errors[earlier], errors[later])
    # The second term is Wilson's: a count of few wins, or none, understates its own error.
    allowance = np.where(error > 0, z * error + z**2 / (2 * games), 0)
    return bool((np.round(values[earlier] - values[later] - allowance, _DECIMALS) > 0).any())


def player_of_ability(oracle: Oracle, ability: float) -> Policy:
    """Optimal with the probability whose logit is `ability`, and otherwise random."""
    return with_noise(oracle, 1 - float(expit(np.array(ability))))


def contested_upset(
    evaluator: Evaluator, oracle: Oracle, weaker: float, stronger: float, rng: np.random.Generator
) -> Upset:
    """The weaker's win rate, averaged over its seats, with the stronger in all the others."""
    weak, strong = player_of_ability(oracle, weaker), player_of_ability(oracle, stronger)
    table = [strong] * len(evaluator.game.roles)
    rates = [evaluator.rate(substitute(table, seat, weak), seat) for seat in range(len(table))]
    return Upset(weaker, stronger, _mean(rates, rng))


def _mean(rates: list[Rate], rng: np.random.Generator) -> Figure:
    value = float(np.mean([rate.figure.value for rate in rates]))
    methods = {rate.figure.method for rate in rates}
    if methods == {"exact"}:
        return exact(value)
    low, high = np.quantile(redraw(rates, _DRAWS, rng).mean(axis=1), TAILS)
    low, high = min(low, value), max(high, value)
    return Figure(value, low, high, "sampled" if "sampled" in methods else "oracle-adjusted")


class SoloUpsets:
    """The chance that the weaker wins and the stronger loses, where each plays alone or as a team.

    `rate` gives them a deal each. For `same_deal` they share every chance move until their choices
    first differ, and none after: rules do not say which later draws would be "the same" ones.
    """

    def __init__(self, oracle: Oracle, engine: GraphEngine) -> None:
        self._graph = graph = engine.graph
        self._backups = Backups(graph)
        self._sources = np.arange(len(graph.movers)).repeat(graph.degrees)
        choosing = (graph.movers >= 0) & (graph.degrees > 1)
        self._chosen = choosing[self._sources]
        best = oracle(decisions_at(engine, np.flatnonzero(choosing)))
        rows = choosing.cumsum()[self._sources[self._chosen]] - 1
        self._optimal = graph.weights.copy()
        self._optimal[self._chosen] = best[rows, graph.moves[self._chosen]]

    def __call__(self, weaker: float, stronger: float) -> Upset:
        graph, backups = self._graph, self._backups
        weak, strong = self._weights(weaker), self._weights(stronger)
        outcomes = graph.outcomes[:, 0]
        # From each node, if the two games go on independently.
        apart = backups.values(outcomes, weak) * (1 - backups.values(outcomes, strong))

        # Along the edges that both take they stay together. The rest of `apart` is earned here.
        both = np.where(self._chosen, weak * strong, graph.weights)
        onward = np.bincount(self._sources, both * apart[graph.targets], len(apart))
        parting = np.where(graph.movers == CHANCE, 0, np.maximum(apart - onward, 0))
        return Upset(weaker, stronger, exact(apart[0]), exact(backups.values(parting, both)[0]))

    def _weights(self, ability: float) -> Floats:
        accuracy = expit(np.array(ability))
        return accuracy * self._optimal + (1 - accuracy) * self._graph.weights


def solo_upsets(oracle: Oracle) -> SoloUpsets | None:
    """The upsets of a solo or cooperative game, or None if its players compete."""
    engine = oracle.engine
    rounding = scale_of(engine.game).rounding
    if isinstance(engine, GraphEngine) and is_team(engine.graph.outcomes, rounding):
        return SoloUpsets(oracle, engine)
    return None
