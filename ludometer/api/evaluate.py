"""`evaluate`: a policy's standing beside optimal and random play."""

from collections.abc import Mapping

from ludometer.agents.policies.players import as_lineup
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.game import player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.regret.breakdown import add_breakdowns
from ludometer.measure.scores import (
    DEFAULT_GAMES,
    Sampling,
    agent_figures,
    findings,
    response_gain,
)
from ludometer.policy import Players
from ludometer.result import Result
from ludometer.support.resources import one_blas_thread
from ludometer.support.seeding import generator


@one_blas_thread()
def evaluate(
    game: AnyGame,
    policy: Players,
    *,
    opponents: Players = "oracle",
    games: int = DEFAULT_GAMES,
    seed: int = 0,
) -> Result:
    """A policy's figures in each role, laid out as in `result.json`.

    `policy` is a function of a batch of decisions, a Stable-Baselines3 model, a POLICY string,
    or a mapping to those from the roles to evaluate. Each figure that cannot be exact is
    measured on `games` games.
    """
    sampling, prepared = Sampling(games=games, seed=seed), prepare(game)
    game = prepared.game
    by_role = policy if isinstance(policy, Mapping) else dict.fromkeys(role_names(game), policy)
    players = [player_of(game, role) for role in by_role]
    others = as_lineup(prepared, opponents, taken=players[0] if len(players) == 1 else None)
    policies = as_lineup(prepared, {**dict(zip(game.roles, others, strict=True)), **by_role})
    evaluator = Evaluator(prepared, sampling.games, generator(sampling.seed, "evaluate"))
    roles = {}
    for role, player in zip(by_role, players, strict=True):
        _, roles[role] = agent_figures(evaluator, policies[player], others, player)
        if gain := response_gain(evaluator, None, policies, player):
            roles[role]["best_response_gain"] = gain
    result = findings(evaluator, policies, roles)
    # Last, so that a policy with a generator of its own meets the other figures' games unchanged.
    measured = {role: policies[player] for role, player in zip(by_role, players, strict=True)}
    add_breakdowns(result, evaluator, measured, sampling.games, sampling.seed)
    return result
