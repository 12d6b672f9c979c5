"""A game's skill curve: win rate against ability. docs/guides/skill-curves.md defines it."""

import numpy as np

from ludometer.envs.prepared import AnyGame, prepare
from ludometer.game import Game, player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.skill_curve.fit import fit_curve, flat_curve
from ludometer.measure.skill_curve.records import ABILITIES, Curve, SkillCurves
from ludometer.measure.skill_curve.upsets import (
    PAIRS,
    contested_upset,
    player_of_ability,
    solo_upsets,
)
from ludometer.oracle.base import Oracle
from ludometer.policy import substitute
from ludometer.scale import scale_of
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress


def skill_curves(game: AnyGame, games: int, seed: int) -> SkillCurves:
    """Each role's curve, and the upset rates. A rate that cannot be exact takes `games` games."""
    prepared = prepare(game)
    require_wins(prepared.game)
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
