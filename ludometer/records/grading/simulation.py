"""Simulated games of Bang! between named players, written as a group would log them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ludometer.batch import Batch
from ludometer.envs.bang.cards import MAX_PLAYERS, MIN_PLAYERS, ROLE_NAMES
from ludometer.envs.bang.engine import BangEngine
from ludometer.envs.bang.game import Bang
from ludometer.playout import play_out
from ludometer.policy import Policy, choose
from ludometer.records.grading import bang
from ludometer.records.grading.bang_rows import DETAILS, SLOTS, WINNER
from ludometer.records.tables.cells import fold, is_empty
from ludometer.support.arrays import Ints
from ludometer.support.errors import InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

_BATCH_SIZE = 4096

Sheet = tuple[list[str], Iterator[Sequence[object]]]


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


@dataclass(frozen=True)
class Place:
    """One player in one game."""

    player: str
    role: int
    seat: int
    character: str | None
    won: bool

    @property
    def team(self) -> str:
        return bang.TEAMS[int(bang.TEAM_OF_ROLE[self.role])]


def simulate(
    players: Mapping[str, str],
    load: Callable[[Bang, str], Policy],
    sizes: Sequence[int],
    games: int,
    seed: int,
) -> list[list[Place]]:
    """Games at random tables of these sizes. `players` gives each name's policy, for `load`.

    A game that reaches the cap on moves has no winner, and is left out.
    """
    rng = generator(seed, "simulate")
    names, kinds = list(players), sorted(set(players.values()))
    kind_of = np.array([kinds.index(players[name]) for name in names])
    tables = [Bang(players=size) for size in sizes]
    policies = [[load(game, kind) for kind in kinds] for game in tables]
    table_of = rng.integers(len(tables), size=games)
    log: dict[int, list[Place]] = {}
    with progress("Playing", games) as advance:
        for table, game in enumerate(tables):
            numbers = np.flatnonzero(table_of == table)
            for start in range(0, len(numbers), _BATCH_SIZE):
                dealt = numbers[start : start + _BATCH_SIZE].tolist()
                seated = rng.random((len(dealt), len(names))).argsort()[:, : game.players]
                batch = _play(game, policies[table], kind_of[seated], rng)
                for row in np.flatnonzero(~batch.capped).tolist():
                    log[dealt[row]] = _places(game, batch, row, [names[i] for i in seated[row]])
                advance(len(dealt))
    return [log[number] for number in sorted(log)]


def _play(game: Bang, policies: list[Policy], kinds: Ints, rng: np.random.Generator) -> Batch:
    """Finished games, in which `kinds` (games × players) says who follows which policy."""
    batch = Batch(BangEngine(game), len(kinds), rng)

    def decide(rows: Ints) -> Ints:
        moving, actions = kinds[rows, batch.movers[rows]], np.empty_like(rows)
        for kind in np.unique(moving):
            theirs = moving == kind
            actions[theirs] = choose(policies[kind], batch.decisions(rows[theirs]), rng)
        return actions

    play_out(batch, decide)
    return batch


def _places(game: Bang, batch: Batch, row: int, names: list[str]) -> list[Place]:
    state = batch.state(row)
    assert isinstance(state, bytes)
    summary = game.summary(state)
    roles = map(ROLE_NAMES.index, game.roles)
    return list(map(Place, names, roles, summary.seats, summary.characters, summary.won))


def as_bang_rows(games: Sequence[Sequence[Place]]) -> Sheet:
    """The nine columns, then each role's seat, then each role's character."""
    header = [WINNER, *SLOTS, *(f"{slot} {detail}" for detail in DETAILS for slot in SLOTS)]
    return header, map(_game_row, games)


def _game_row(places: Sequence[Place]) -> list[object]:
    # Winners first, so that a winning Renegade is Renegade 1.
    waiting = sorted(places, key=lambda place: not place.won)
    by_role = {role: iter([p for p in waiting if p.role == role]) for role in bang.ROLE_TITLES}
    slots = [next(by_role[role], None) for role in SLOTS.values()]
    fields = ("player", "seat", "character")
    return [
        waiting[0].team,
        *(place and getattr(place, field) for field in fields for place in slots),
    ]


def as_player_rows(games: Sequence[Sequence[Place]]) -> Sheet:
    """A row for each player in each game, in seating order."""
    rows = (
        (
            number,
            p.player,
            p.team,
            "yes" if p.won else "no",
            bang.ROLE_TITLES[p.role],
            p.seat,
            p.character,
        )
        for number, places in enumerate(games, start=1)
        for p in sorted(places, key=lambda place: place.seat)
    )
    return ["game", "player", "team", "won", "role", "seat", "character"], rows
