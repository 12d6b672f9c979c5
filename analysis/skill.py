"""`solve` and `evaluate`: a game's exact skill score, and a policy's standing beside it."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field

from ludometer.analysis.judge import Judge
from ludometer.analysis.matches import GAME_LIMIT
from ludometer.analysis.scores import Figures, agent_figures, oracle_figures, undefined_notes
from ludometer.batch import SAFETY_CAP
from ludometer.envs.lineups import Players, lineup_of
from ludometer.envs.registry import as_game, identify
from ludometer.game import Game, move_cap, player_of, role_names
from ludometer.oracle.solving import optional_oracle, oracle_of, oracle_or_reason
from ludometer.policy import Lineup
from ludometer.seeding import generator
from ludometer.settings import Settings

DEFAULT_GAMES = 20_000

_TIES = "Optimal players choose uniformly among tied actions; `random` can depend on that."
_ESTIMATE = "Its skill score is an estimate against these opponents, not a property of the game."
_ENDLESS = (
    f"Some games would outlast {SAFETY_CAP:,} moves. They score 0 for all, and the game length "
    "counts them as that long."
)


class Sampling(Settings):
    """How figures that cannot be exact are sampled."""

    games: int = Field(DEFAULT_GAMES, ge=2, le=GAME_LIMIT)
    seed: int = Field(0, ge=0)


def solve(game: Game | str, *, floor: bool = True, seed: int = 0) -> dict[str, Any]:
    """A game's exact figures, laid out as in `result.json`: `result["roles"][role]["skill"]`.

    With `floor=False` only the optimum is found. `seed` matters only to a sampled game length.
    """
    game = as_game(game)
    sampling = Sampling(seed=seed)
    oracle = oracle_of(game)
    players = {role: player_of(game, role) for role in role_names(game)}
    roles = {
        role: oracle_figures(oracle, player, oracle.floor(player) if floor else None)
        for role, player in players.items()
    }
    judge = Judge(game, oracle, sampling.games, generator(sampling.seed, "solve"))
    result = findings(judge, [oracle] * len(game.roles), roles)
    return result | {"solver": {"residual": oracle.residual, "tie_tolerance": oracle.tolerance}}


def evaluate(
    game: Game | str,
    policy: Players,
    *,
    opponents: Players = "oracle",
    games: int = DEFAULT_GAMES,
    seed: int = 0,
) -> dict[str, Any]:
    """A policy's figures in each role, laid out as in `result.json`.

    `policy` is a function of a batch of decisions, a Stable-Baselines3 model, a POLICY string,
    or a mapping to those from the roles to evaluate. Each figure that cannot be exact is
    measured on `games` games.
    """
    game = as_game(game)
    sampling = Sampling(games=games, seed=seed)
    by_role = policy if isinstance(policy, Mapping) else dict.fromkeys(role_names(game), policy)
    players = [player_of(game, role) for role in by_role]
    others = lineup_of(game, opponents, taken=players[0] if len(players) == 1 else None)
    oracle = optional_oracle(game)
    policies = lineup_of(game, {**dict(zip(game.roles, others, strict=True)), **by_role})
    judge = Judge(game, oracle, sampling.games, generator(sampling.seed, "evaluate"))
    judge.vet(policies)
    judge.vet(others)
    roles = {}
    for role, player in zip(by_role, players, strict=True):
        _, roles[role] = agent_figures(judge, policies[player], others, player)
    return findings(judge, policies, roles)


def findings(judge: Judge, lineup: Lineup, roles: dict[str, Figures]) -> dict[str, Any]:
    """The body of a result: the roles' figures, how games among `lineup` go, and the caveats."""
    found, identity = oracle_or_reason(judge.game), identify(judge.game)
    notes = [f"{found} {_ESTIMATE}"] if isinstance(found, str) else [*found.notes]
    if len(lineup) > 1 and any("random" in figures for figures in roles.values()):
        notes.append(_TIES)
    game_length = judge.game_length(lineup)
    if judge.saw_endless_play:
        notes.append(_ENDLESS)
    result = {
        "game": {"name": identity.name, "settings": identity.settings},
        "notes": notes + undefined_notes(roles),
        "roles": roles,
        "game_length": game_length,
    }
    if move_cap(judge.game):
        result["capped_rate"] = judge.capped_rate(lineup)
    return result
