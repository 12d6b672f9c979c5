"""The figures reported for a role, on outcomes from 0 to 1. The glossary defines them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from pydantic import Field
from scipy.special import logit

from ludometer.batch import SAFETY_CAP
from ludometer.figure import Figure, exact
from ludometer.game import move_cap
from ludometer.glossary import FIGURES, in_own_units
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate, derive
from ludometer.measure.logits import ELO_PER_LOGIT
from ludometer.measure.matches import GAME_LIMIT
from ludometer.oracle.base import Floor, Oracle
from ludometer.policy import Lineup, Policy, random_policy, substitute
from ludometer.result import Figures, Result
from ludometer.scale import ROUNDING, Scale, magnitude, scale_of
from ludometer.support.settings import Settings

# As a share of the range of outcomes.
SETTLED_WITHIN = 0.03
DEFAULT_GAMES = 20_000

_TIES = "Optimal players choose uniformly among tied actions; `random` can depend on that."
_ESTIMATE = (
    "So this skill score is against these opponents only, and not a property of the game: others "
    "may give a very different one, and the interval covers only the sampling of games. "
    "`ludometer analyse` estimates the game's own score."
)
_ENDLESS = (
    f"Some games would outlast {SAFETY_CAP:,} moves. They are a loss for all, and the game length "
    "counts them as that long."
)


class Sampling(Settings):
    """How figures that cannot be exact are sampled."""

    games: int = Field(DEFAULT_GAMES, ge=2, le=GAME_LIMIT)
    seed: int = Field(0, ge=0)


def skill_score(floor: Rate, ceiling: Rate) -> Figure | None:
    """1 − floor / ceiling: the share of the ceiling's wins that random play does not get."""
    top = ceiling.figure
    if top.method in ("bounded", "estimated") and top.low <= 0 < top.high:
        # Optimal play may never win, but it does no worse than random play.
        found = 1 - floor.figure.value / top.value if top.value > 0 else 0
        return Figure(found, min(found, 0), max(found, 1 - floor.figure.low / top.high), top.method)
    if top.value <= 0:
        return None
    return _tidy(derive(lambda low, high: 1 - low / high, floor, ceiling))


def difference(first: Rate, second: Rate) -> Figure:
    """How much more the first wins than the second."""
    larger = max(first.figure.value, second.figure.value)
    return _tidy(derive(np.subtract, first, second), magnitude(larger))


def elo_span(floor: Rate, ceiling: Rate) -> Figure | None:
    """The distance from floor to ceiling in Elo."""
    if not all(0 < r.figure.low <= r.figure.high < 1 - ROUNDING for r in (floor, ceiling)):
        return None
    return _tidy(
        derive(lambda low, high: ELO_PER_LOGIT * (logit(high) - logit(low)), floor, ceiling)
    )


def _tidy(figure: Figure, size: float = 1) -> Figure:
    """0 in place of the rounding error of numbers of this size."""
    return exact(0) if figure.method == "exact" and abs(figure.value) < ROUNDING * size else figure


def oracle_figures(oracle: Oracle, player: int, floor: Floor | None) -> Figures:
    """The ceiling and, given the floor, the scores that follow from the two."""
    optimal = Rate.within(oracle.ceiling(player))
    figures: Figures = {"optimal": optimal.figure}
    if floor:
        random = Rate.within(floor.hardest or exact(floor.random))
        if floor.outcomes is not None:
            random = Rate.counted(floor.outcomes, scale_of(oracle.engine.game))
        figures |= score_figures(random, optimal)
        if not oracle.has_one_value or floor.outcomes is not None:
            gains = {name: figures[name] for name in ("edge", "skill", "elo_span")}
            figures |= {name: gain and _never_negative(gain) for name, gain in gains.items()}
    if floor and floor.lenient:
        figures["random_lenient"] = floor.lenient
    if floor and floor.exploited is not None:
        figures["random_exploited"] = exact(floor.exploited)
        if oracle.has_one_value or optimal.figure.low > 0:
            figures["skill_exploited"] = skill_score(Rate.exact(floor.exploited), optimal)
    return figures


def _never_negative(gain: Figure) -> Figure:
    """Nobody gains by leaving an equilibrium, whichever it is."""
    return replace(gain, low=max(gain.low, min(gain.value, 0)))


def score_figures(random: Rate, optimal: Rate) -> Figures:
    """The floor, and what follows from it and the ceiling."""
    return {
        "random": random.figure,
        "edge": difference(optimal, random),
        "skill": skill_score(random, optimal),
        "elo_span": elo_span(random, optimal),
    }


def agent_figures(
    evaluator: Evaluator, policy: Policy, opponents: Lineup, player: int, kept: Policy | None = None
) -> tuple[Rate, Figures]:
    """A policy's win rate as `player` among `opponents`, and its figures.

    Those against the oracle and against a best response are of `kept`, if that is given.
    """
    agent = evaluator.rate(substitute(opponents, player, policy), player)
    random = evaluator.rate(substitute(opponents, player, random_policy), player)
    figures: Figures = {
        "agent": agent.figure,
        "agent_random": random.figure,
        "agent_edge": difference(agent, random),
        "agent_skill": skill_score(random, agent),
    }
    if oracle := evaluator.oracle:
        lineup = substitute([oracle] * len(opponents), player, kept or policy)
        same = lineup == substitute(opponents, player, policy)
        vs_optimal = agent if same else evaluator.rate(lineup, player)
        vs_optimal = evaluator.against_optimal(kept or policy, player, vs_optimal)
        figures["vs_optimal"] = vs_optimal.figure
        regret = difference(Rate.within(oracle.ceiling(player)), vs_optimal)
        figures["regret"] = regret if oracle.has_one_value else _never_negative(regret)
        figures |= exploitability_figures(evaluator, kept or policy, player)
        figures |= oracle_figures(oracle, player, oracle.known_floor(player))
    return agent, figures


def exploitability_figures(evaluator: Evaluator, policy: Policy, player: int) -> Figures:
    """How a policy does against a best response, where that can be exact."""
    if not (evaluator.oracle and (worst := evaluator.worst_case(policy, player))):
        return {}
    optimal = Rate.within(evaluator.oracle.ceiling(player))
    return {"worst_case": worst.figure, "exploitability": difference(optimal, worst)}


def response_gain(
    evaluator: Evaluator, agent: Rate | None, frozen: Lineup, player: int
) -> Figure | None:
    """How much more than the frozen policy a response wins: the best if known, else `agent`."""
    response = len(frozen) > 1 and (evaluator.best_reply(frozen, player) or agent)
    return difference(response, evaluator.rate(frozen, player)) if response else None


def is_settled(shortfalls: Iterable[Figure | None], stretch: float) -> bool:
    """Whether no role is credibly more than `SETTLED_WITHIN` short of its best response.

    Shortfalls are first multiplied by `stretch`, or loose bounds would make any play look settled.
    """
    return not any(figure and figure.low * stretch > SETTLED_WITHIN for figure in shortfalls)


def exploited_figures(
    evaluator: Evaluator, agent: Rate, exploiter: Policy | None, player: int
) -> Figures:
    """The floor and score against opponents that were trained to beat a random player."""
    if exploiter is None:
        return {"agent_random_exploited": None, "agent_skill_exploited": None}
    lineup = substitute([exploiter] * len(evaluator.game.roles), player, random_policy)
    floor = evaluator.rate(lineup, player)
    return {
        "agent_random_exploited": floor.figure,
        "agent_skill_exploited": skill_score(floor, agent),
    }


def undefined_notes(roles: dict[str, Figures], scale: Scale) -> list[str]:
    """The reason for each figure that is None."""
    return [
        f"{role}: {name} is undefined, as {FIGURES[name].why_undefined(scale)}."
        for role, figures in roles.items()
        for name, figure in figures.items()
        if figure is None
    ]


def findings(evaluator: Evaluator, lineup: Lineup, roles: dict[str, Figures]) -> Result:
    """The body of a result: the roles' figures, how games among `lineup` go, and the caveats.

    The figures come in on outcomes from 0 to 1, and go out in the game's own units.
    """
    scale = evaluator.scale
    roles = {role: in_own_units(figures, scale) for role, figures in roles.items()}
    found = evaluator.prepared.solution
    notes = [f"{found} {_ESTIMATE}"] if isinstance(found, str) else [*found.notes]
    notes += getattr(evaluator.game, "_notes", ())
    has_floor = any("random" in figures for figures in roles.values())
    if len(lineup) > 1 and has_floor and evaluator.game.perfect_information:
        notes.append(_TIES)
    game_length = evaluator.game_length(lineup)
    if evaluator.saw_endless_play:
        notes.append(_ENDLESS)
    notes += undefined_notes(roles, scale)
    header = evaluator.prepared.identity.header
    result = Result(
        header, outcome_bounds=[*scale], notes=notes, roles=roles, game_length=game_length
    )
    if move_cap(evaluator.game):
        result["capped_rate"] = evaluator.capped_rate(lineup)
    if turns := evaluator.game_turns(lineup, game_length):
        result["game_turns"] = turns
    return result
