"""The figures reported for a role. docs/method.md defines them."""

import numpy as np
from scipy.special import logit

from ludometer.analysis.intervals import Rate, derive
from ludometer.analysis.judge import Judge
from ludometer.analysis.logistic import ELO_PER_LOGIT
from ludometer.figure import Figure, exact
from ludometer.oracle.base import Floor, Oracle
from ludometer.policy import Lineup, Policy, random_policy, substitute

# A role's figures by name. None is undefined, and `undefined_notes` says why.
Figures = dict[str, Figure | None]

# Exact values carry rounding error: a rate this near 0 or 1 is that, and so is such a difference.
_ROUNDING = 1e-12

_WHY_UNDEFINED = {
    "skill": "the role never wins, even with optimal play",
    "skill_exploited": "the role never wins, even with optimal play",
    "elo_span": "a win rate of 0 or 1 is infinitely far away in Elo",
    "agent_skill": "the agent never won",
    "agent_random_exploited": "a solo game has no others to exploit a random player",
    "agent_skill_exploited": "it needs opponents, and an agent that wins",
    "best_response_gain": "a solo game has no others to respond to",
}


def skill_score(floor: Rate, ceiling: Rate) -> Figure | None:
    """1 − floor / ceiling: the share of the ceiling's wins that random play does not get."""
    if ceiling.figure.value <= _ROUNDING:
        return None
    return _tidy(derive(lambda low, high: 1 - low / high, floor, ceiling))


def difference(first: Rate, second: Rate) -> Figure:
    """How much more the first wins than the second."""
    return _tidy(derive(np.subtract, first, second))


def elo_span(floor: float, ceiling: float) -> Figure | None:
    """The distance from floor to ceiling in Elo."""
    if not all(_ROUNDING < rate < 1 - _ROUNDING for rate in (floor, ceiling)):
        return None
    return _tidy(exact(ELO_PER_LOGIT * (logit(ceiling) - logit(floor))))


def _tidy(figure: Figure) -> Figure:
    return exact(0) if figure.method == "exact" and abs(figure.value) < _ROUNDING else figure


def oracle_figures(oracle: Oracle, player: int, floor: Floor | None) -> Figures:
    """The exact ceiling and, given the floor, the scores that follow from the two."""
    optimal = Rate.exact(oracle.optimal()[player])
    figures: Figures = {"optimal": optimal.figure}
    if floor:
        figures["random"] = exact(floor.random)
        figures["skill"] = skill_score(Rate.exact(floor.random), optimal)
        figures["elo_span"] = elo_span(floor.random, optimal.figure.value)
    if floor and floor.exploited is not None:
        figures["random_exploited"] = exact(floor.exploited)
        figures["skill_exploited"] = skill_score(Rate.exact(floor.exploited), optimal)
    return figures


def agent_figures(
    judge: Judge, policy: Policy, opponents: Lineup, player: int
) -> tuple[Rate, Figures]:
    """A policy's win rate as `player` among `opponents`, and its figures."""
    agent = judge.rate(substitute(opponents, player, policy), player)
    random = judge.rate(substitute(opponents, player, random_policy), player)
    figures: Figures = {
        "agent": agent.figure,
        "agent_random": random.figure,
        "agent_skill": skill_score(random, agent),
    }
    if oracle := judge.oracle:
        lineup = substitute([oracle] * len(opponents), player, policy)
        same = lineup == substitute(opponents, player, policy)
        vs_optimal = agent if same else judge.rate(lineup, player)
        figures["vs_optimal"] = vs_optimal.figure
        figures["regret"] = difference(Rate.exact(oracle.optimal()[player]), vs_optimal)
        figures |= oracle_figures(oracle, player, oracle.known_floor(player))
    return agent, figures


def undefined_notes(roles: dict[str, Figures]) -> list[str]:
    """The reason for each figure that is None."""
    return [
        f"{role}: {name} is undefined, as {_WHY_UNDEFINED[name]}."
        for role, figures in roles.items()
        for name, figure in figures.items()
        if figure is None
    ]
