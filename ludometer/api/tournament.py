"""`tournament`: a round robin between players, with Elo ratings."""

from collections.abc import Iterable, Mapping, Sequence

from ludometer.agents.policies.players import as_policy, name_of
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.measure.scores import Sampling
from ludometer.measure.tournament import (
    Standings,
    require_rivals,
    run_tournament,
)
from ludometer.policy import Player
from ludometer.result import Result
from ludometer.support.errors import InputError
from ludometer.support.resources import one_blas_thread


@one_blas_thread()
def tournament(
    game: AnyGame,
    players: Sequence[Player] | Mapping[str, Player],
    *,
    against: Player | None = None,
    games: int = 10_000,
    seed: int = 0,
) -> Result:
    """A round robin, laid out as in `result.json`: `result["ratings"]`.

    `players` are POLICY strings, functions or models, or a mapping from names to those. With
    `against`, each meets that player alone. Every pair plays `games` games, in all seats alike.
    """
    sampling, prepared = Sampling(games=games, seed=seed), prepare(game)
    standings = play_players(prepared, players, against, sampling)
    return Result(prepared.identity.header | standings.as_result())


def play_players(
    prepared: PreparedGame,
    players: Sequence[Player] | Mapping[str, Player],
    against: Player | None,
    sampling: Sampling,
    device: str = "auto",
) -> Standings:
    """Name and load the players, and play their matches."""
    require_rivals(prepared.game)
    named, pairs = named_players(players), None
    if against is not None:
        pairs = [(name, name_of(against)) for name, _ in named]
        named.append(_named(against))
    require_entrants([name for name, _ in named])
    policies = {name: as_policy(prepared, player, device=device) for name, player in named}
    return run_tournament(prepared, policies, sampling.games, sampling.seed, pairs)


def named_players(players: Sequence[Player] | Mapping[str, Player]) -> list[tuple[str, Player]]:
    if isinstance(players, str) or not isinstance(players, Iterable):
        raise InputError(f"players={name_of(players)!r} is one name. Give a list of them.")
    return [*(players.items() if isinstance(players, Mapping) else map(_named, players))]


def _named(player: Player) -> tuple[str, Player]:
    return name_of(player), player


def require_entrants(names: Sequence[str]) -> None:
    """Refuse too few players, or one name twice."""
    if len(names) < 2:
        raise InputError("a tournament needs two players or more, as in players=[random,hit].")
    require_distinct(names)


def require_distinct(names: Sequence[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{name!r} is entered twice. Name each player once.")
