"""A game's skill curve: win rate against ability. docs/skill-curves.md defines it."""

import numpy as np

from ludometer.analysis.judge import Judge
from ludometer.analysis.skill_curve_fit import fit_curve, flat_curve
from ludometer.analysis.skill_curve_records import ABILITIES, Curve, SkillCurves
from ludometer.analysis.skill_curve_upsets import (
    PAIRS,
    contested_upset,
    player_of_ability,
    solo_upsets,
)
from ludometer.game import Game, player_of, role_names
from ludometer.oracle.base import Oracle
from ludometer.oracle.solving import oracle_of
from ludometer.policy import substitute
from ludometer.seeding import generator
from ludometer.terminal import progress


def skill_curves(game: Game, games: int, seed: int) -> SkillCurves:
    """Each role's curve, and the upset rates. A rate that cannot be exact takes `games` games."""
    oracle, rng = oracle_of(game), generator(seed, "skill curve")
    judge = Judge(game, oracle, games, rng)
    roles = {role: _curve(judge, oracle, role, games, rng) for role in role_names(game)}
    solo = solo_upsets(oracle)
    upsets = []
    with progress("Upset rates", len(PAIRS)) as advance:
        for pair in PAIRS:
            upsets.append(solo(*pair) if solo else contested_upset(judge, oracle, *pair, rng))
            advance(1)
    return SkillCurves(ABILITIES.tolist(), roles, upsets)


def _curve(judge: Judge, oracle: Oracle, role: str, games: int, rng: np.random.Generator) -> Curve:
    player, table = player_of(judge.game, role), [oracle] * len(judge.game.roles)
    lower, upper = oracle.floor(player).random, oracle.optimal()[player]
    # If random play loses nothing then it meets only tied actions, and so does every mixture.
    if upper - lower <= oracle.tolerance:
        return flat_curve(upper)
    rates = []
    with progress(f"Skill curve: {role}", len(ABILITIES)) as advance:
        for ability in ABILITIES:
            lineup = substitute(table, player, player_of_ability(oracle, ability))
            rates.append(judge.rate(lineup, player))
            advance(1)
    return fit_curve(rates, lower, upper, games, rng)
