"""Who plays in simulated games of Bang!, and at what sizes of table."""

from ludometer.envs.bang.cards import MAX_PLAYERS, MIN_PLAYERS
from ludometer.records.tables.cells import fold, is_empty
from ludometer.support.errors import InputError


def named_players(pairs: list[str]) -> dict[str, str]:
    """Each player's policy, from NAME=POLICY."""
    players: dict[str, str] = {}
    for pair in pairs:
        name, _, policy = pair.partition("=")
        if is_empty(name) or not policy:
            raise InputError(f"{pair!r} is not a player. Write NAME=POLICY, as in Ace=scripted.")
        if fold(name) in map(fold, players):
            raise InputError(f"two players are called {name!r}. Give each a name of their own.")
        players[name] = policy
    return players


def table_sizes(wanted: list[int] | None, players: int) -> list[int]:
    """The wanted sizes, or else all that this many players can fill."""
    possible = range(MIN_PLAYERS, min(players, MAX_PLAYERS) + 1)
    if not possible:
        raise InputError(f"Bang! needs at least {MIN_PLAYERS} players, not {players}. Name more.")
    if impossible := set(wanted or ()) - set(possible):
        raise InputError(
            f"--size {min(impossible)} is impossible: {players} players can fill a table of "
            f"{possible[0]} to {possible[-1]}."
        )
    return sorted(set(wanted or possible))
