"""What a finished run reports: its figures, and whether they have settled."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ludometer.agents.learners.reward_scaling import reward_scaler_for
from ludometer.agents.training.settings import TrainSettings
from ludometer.envs.prepared import PreparedGame
from ludometer.game import player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.scores import (
    SETTLED_WITHIN,
    agent_figures,
    difference,
    exploited_figures,
    findings,
    response_gain,
)
from ludometer.policy import Lineup, Policy
from ludometer.result import Figures, Result
from ludometer.scale import ROUNDING
from ludometer.support.seeding import generator

# Where wins are rare, a role could lose them all and still be within `SETTLED_WITHIN`.
_SHARE_OF_BEST = 0.25


class Shortfall(NamedTuple):
    """Limits on what a role would gain by its best response, and the most that counts as none."""

    low: float
    high: float
    tolerance: float


def settled(shortfalls: Iterable[Shortfall]) -> bool | None:
    """True if every role is surely near its best response, and False if any surely is not."""
    shortfalls = list(shortfalls)
    if any(each.low > each.tolerance for each in shortfalls):
        return False
    return all(each.high <= each.tolerance for each in shortfalls) or None


def measure(
    prepared: PreparedGame,
    settings: TrainSettings,
    trained: Mapping[str, Policy],
    others: Policy,
    kept: Mapping[str, Policy],
) -> Result:
    """Each role's response among the frozen `others`, and the policy `kept` as the run's.

    A run of self-play alone has no responses, so all its figures are of the policy that it keeps.
    """
    game, lineup = prepared.game, [others] * len(prepared.game.roles)
    evaluator = Evaluator(prepared, settings.games, generator(settings.seed, "result"))
    # Without reward scaling, loose bounds would make any play look settled.
    tolerance = SETTLED_WITHIN / reward_scaler_for(prepared.engine).factor
    roles, shortfalls = {}, []
    for role in role_names(game):
        player, response = player_of(game, role), trained.get(f"response_{role}")
        played = response or kept[role]
        agent, figures = agent_figures(evaluator, played, lineup, player, kept[role])
        gain = response_gain(evaluator, agent if response else None, lineup, player)
        if gain or response:
            figures["best_response_gain"] = gain
        if settings.exploit:
            figures |= exploited_figures(evaluator, agent, trained.get(f"exploit_{role}"), player)
        roles[role] = figures
        if best := evaluator.best_reply(lineup, player):
            short = gain if gain and "selfplay" in trained else difference(best, agent)
            allowed = min(tolerance, max(_SHARE_OF_BEST * best.figure.value, ROUNDING))
            shortfalls.append(Shortfall(short.low, short.high, allowed))
        else:
            least = _least_shortfall(figures, lineup, evaluator, "selfplay" in trained)
            shortfalls.append(Shortfall(least, 1, tolerance))
    result = findings(evaluator, [kept[role] for role in game.roles], roles)
    result["settled"] = settled(shortfalls)
    return result


def _least_shortfall(figures: Figures, others: Lineup, evaluator: Evaluator, own: bool) -> float:
    """What some other player is seen to gain. To see none says nothing of the best response.

    With `own`, the `others` are the self-play policy, which is then the one judged.
    """
    gain, edge, regret = map(figures.get, ("best_response_gain", "agent_edge", "regret"))
    if own:
        seen = [gain.low] if gain else []
    else:
        # A random player, or the opponents' own policy, may do better in this seat.
        seen = [-figure.high for figure in (gain, edge) if figure]
    # In a duel, what perfect play takes from one side is a gain that the other side has missed.
    is_shortfall = len(others) == 1 or others[0] is evaluator.oracle or (own and len(others) == 2)
    if regret and regret.method != "estimated" and is_shortfall:
        seen.append(regret.low)
    return max(seen, default=0)
