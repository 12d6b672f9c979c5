"""`solve` and `evaluate`: a game's exact skill score, and a policy's standing beside it."""

from collections.abc import Mapping

from pydantic import Field

from ludometer.batch import SAFETY_CAP
from ludometer.envs.adapters.lineups import Players, lineup_of
from ludometer.envs.prepared import AnyGame, prepare
from ludometer.game import move_cap, player_of, role_names
from ludometer.glossary import in_own_units
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.matches import GAME_LIMIT
from ludometer.measure.regret.breakdown import add_breakdowns
from ludometer.measure.scores import agent_figures, oracle_figures, response_gain, undefined_notes
from ludometer.policy import Lineup
from ludometer.result import Figures, Result
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings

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


def solve(game: AnyGame, *, floor: bool = True, seed: int = 0) -> Result:
    """A game's exact figures, laid out as in `result.json`: `result["roles"][role]["skill"]`.

    With `floor=False` only the optimum is found. `seed` matters only to a sampled game length.
    """
    sampling, prepared = Sampling(seed=seed), prepare(game)
    game, oracle = prepared.game, prepared.require_oracle()
    players = {role: player_of(game, role) for role in role_names(game)}
    roles = {
        role: oracle_figures(oracle, player, oracle.floor(player) if floor else None)
        for role, player in players.items()
    }
    evaluator = Evaluator(prepared, sampling.games, generator(sampling.seed, "solve"))
    lineup = [oracle] * len(game.roles)
    if not (oracle.has_one_value or game.perfect_information):
        for role, player in players.items():
            roles[role]["best_response_gain"] = response_gain(evaluator, None, lineup, player)
    result = findings(evaluator, lineup, roles)
    result["solver"] = {"residual": oracle.residual, "tie_tolerance": oracle.tolerance}
    if size := prepared.listed_states:
        result["solver"]["states"] = size
    return result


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
    others = lineup_of(prepared, opponents, taken=players[0] if len(players) == 1 else None)
    policies = lineup_of(prepared, {**dict(zip(game.roles, others, strict=True)), **by_role})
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
