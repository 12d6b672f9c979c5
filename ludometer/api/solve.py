"""`solve`: a game's exact skill score."""

from pydantic import Field

from ludometer.envs.prepared import AnyGame, prepare
from ludometer.game import player_of, role_names
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.scores import Sampling, findings, oracle_figures, response_gain
from ludometer.result import Result
from ludometer.support.resources import one_blas_thread
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings


class ProofSettings(Settings):
    effort: float = Field(ge=0, le=1000)


@one_blas_thread()
def solve(game: AnyGame, *, floor: bool = True, effort: float = 1, seed: int = 0) -> Result:
    """A game's exact figures, laid out as in `result.json`: `result["roles"][role]["skill"]`.

    With `floor=False` only the optimum is found. `seed` matters only to a sampled game length.
    `effort` scales the search for a proof, in a large game without luck. With 0 it is listed.
    """
    sampling, prepared = Sampling(seed=seed), prepare(game)
    prepared.allow_proof(ProofSettings(effort=effort).effort)
    game, oracle = prepared.game, prepared.require_oracle()
    players = {role: player_of(game, role) for role in role_names(game)}
    roles = {
        role: oracle_figures(oracle, player, oracle.floor(player) if floor else None)
        for role, player in players.items()
    }
    games = min(sampling.games, oracle.affordable_games)
    evaluator = Evaluator(prepared, games, generator(sampling.seed, "solve"))
    lineup = [oracle] * len(game.roles)
    if not (oracle.has_one_value or game.perfect_information):
        for role, player in players.items():
            roles[role]["best_response_gain"] = response_gain(evaluator, None, lineup, player)
    result = findings(evaluator, lineup, roles)
    result["solver"] = {"residual": oracle.residual, "tie_tolerance": oracle.tolerance}
    if size := prepared.listed_states:
        result["solver"]["states"] = size
    return result
