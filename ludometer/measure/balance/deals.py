"""What each outcome of each chance event before the first move is worth to the seat it concerns.

Chance is a randomised trial, so a difference between two outcomes is caused by them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.loop import draw_chance
from ludometer.envs.validation.contract import FAULTS
from ludometer.figure import Figure, exact
from ludometer.game import CHANCE, OVER, Game, State, describe
from ludometer.measure.balance.played import Players
from ludometer.measure.intervals import Rate, widened, win_rate
from ludometer.measure.play_statistics.records import Deal
from ludometer.measure.play_statistics.standings import seat_names
from ludometer.measure.play_statistics.watching import Table
from ludometer.oracle.base import Oracle
from ludometer.scale import scale_of
from ludometer.support.arrays import Codes, Ints
from ludometer.support.seeding import generator

# The deal is followed in plain Python, for this many moves in all and this many in a row.
_MOST_STEPS, _DEEPEST = 150_000, 120
# Chance may go round in circles. An event is listed if it happens in this share of games.
_LEAST_FREQUENCY = 0.2
# Past this many outcomes in all, the last routine events are left out.
_MOST_ROWS = 2000
_PILOT_GAMES, _PILOT_MOVES = 16, 500


@dataclass(frozen=True)
class Pilot:
    """What a few random games show of chance.

    `later` has its moves after the deal: each one's name, and how many there were to draw from.
    """

    later: frozenset[tuple[str, int]]
    deal_length: float
    first_mover: int

    @classmethod
    def of(cls, game: Game) -> "Pilot":
        rng, later, dealt, firsts = np.random.default_rng(0), set[Any](), 0, Counter[int]()
        for _ in range(_PILOT_GAMES):
            state, has_begun = game.start(), False
            for _ in range(_PILOT_MOVES):
                if (mover := game.mover(state)) == OVER:
                    break
                if mover != CHANCE:
                    firsts[int(mover)] += not has_begun
                    move, has_begun = int(rng.choice(list(game.actions(state)))), True
                else:
                    move = draw_chance(game, state, rng)
                    later.update([(_name(game, state, move), _width(game, state))] * has_begun)
                    dealt += not has_begun
                state = game.step(state, move)
        # Where chance says who begins, the lowest seat that often does stands for all.
        often = [seat for seat, count in firsts.items() if 3 * count >= max(firsts.values())]
        return cls(frozenset(later), dealt / _PILOT_GAMES, min(often, default=0))


class _Path(NamedTuple):
    """A state of the deal, one route to it, its probability, and the games that were dealt it."""

    state: State
    route: tuple[int, ...]
    chance: float
    games: Ints


@dataclass(frozen=True, eq=False)
class _Event:
    """A chance move at one depth: where each outcome leads, and a state in which it is made."""

    paths: dict[str, list[_Path]]
    example: State
    # Whether every way to it was followed, so that its chances are exact.
    is_whole: bool

    @cached_property
    def _frame(self) -> tuple[list[str], list[str]]:
        """The words with which all its outcomes begin, and those with which they end."""
        names = [name.split(" ") for name in self.paths]
        head = _common_start([words[:-1] for words in names])
        return head, _common_start([words[: len(head) : -1] for words in names])[::-1]

    @property
    def title(self) -> str:
        """As in `first draws …`."""
        head, tail = self._frame
        return " ".join([*head, "…", *tail]) if head or tail else "chance"

    @cached_property
    def outcomes(self) -> set[str]:
        return set(map(self.outcome, self.paths))

    def outcome(self, name: str) -> str:
        (head, tail), words = self._frame, name.split(" ")
        return " ".join(words[len(head) : len(words) - len(tail)])


def _common_start(names: list[list[str]]) -> list[str]:
    columns = takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False))
    return [words[0] for words in columns]


def solved_deals(oracle: Oracle, pilot: Pilot) -> list[Deal] | None:
    """From the oracle's values. None if the deal has too many states to follow them all."""
    if not (followed := _follow(oracle.engine.game, None)):
        return None

    def result(paths: list[_Path], seat: int) -> Figure:
        values = oracle.values(_codes(oracle.engine, paths))[:, seat]
        value = float(np.average(values, weights=[path.chance for path in paths]))
        if (whole := oracle.ceiling(seat)).method == "exact":
            return exact(value)
        low, high = value - (whole.value - whole.low), value + (whole.high - whole.value)
        return Figure(value, min(max(low, 0), value), max(min(high, 1), value), "estimated")

    return _deals(oracle.engine.game, followed[0], pilot, result)


def played_deals(players: Players, pilot: Pilot, games: int, *, perfect: bool) -> list[Deal]:
    """From games. Unless the players are `perfect`, the intervals allow for their errors."""
    engine, rng = players.engine, generator(players.seed, "deals")
    games = min(games, int(_MOST_STEPS / max(pilot.deal_length, 1)))
    events, ends = (games and _follow(engine.game, rng, games)) or ([], [])
    if not events:
        return []
    starts = _codes(engine, ends).repeat([len(path.games) for path in ends], axis=0)
    outcomes = np.empty((games, len(engine.game.roles)))
    dealt = np.concatenate([path.games for path in ends])
    outcomes[dealt] = Table(engine, players.longest, rng).replay(players.policy, starts, 0)

    def result(paths: list[_Path], seat: int) -> Figure:
        own = outcomes[np.concatenate([path.games for path in paths]), seat]
        found = Rate.counted(own, scale_of(engine.game)).figure
        doubts = players.doubt, players.doubt
        return found if perfect else widened(found.value, found.low, found.high, *doubts)

    return _deals(engine.game, events, pilot, result)


def _follow(
    game: Game, rng: np.random.Generator | None, games: int = 0
) -> tuple[list[_Event], list[_Path]] | None:
    """The deal's events and where it ends: in these games, or with no `rng` wherever it may."""
    frontier = [_Path(game.start(), (), 1.0, np.arange(games))]
    events, ends, steps, is_whole = list[_Event](), list[_Path](), 0, True

    def frequency(paths: Sequence[_Path]) -> float:
        return sum(len(path.games) / games if rng else path.chance for path in paths)

    for _ in range(_DEEPEST):
        ends += [path for path in frontier if game.mover(path.state) != CHANCE]
        frontier = [path for path in frontier if game.mover(path.state) == CHANCE]
        if frequency(frontier) < _LEAST_FREQUENCY:
            break
        # The seats may be dealt different numbers of cards, so one depth may hold several events.
        by_seat: dict[int | None, list[tuple[_Path, list[_Path]]]] = defaultdict(list)
        for path in frontier:
            chances = [(int(move), float(p)) for move, p in game.chances(path.state) if p > 0]
            branches = list(_branches(game, path, chances, rng))
            is_whole &= len(branches) == len(chances)
            if (steps := steps + len(branches)) > _MOST_STEPS and not rng:
                return None
            names = [_name(game, path.state, move) for move, _ in (chances[0], chances[-1])]
            by_seat[_seat_named(game, names)].append((path, branches))
        events += [
            _event(game, own, is_whole)
            for own in by_seat.values()
            if frequency([path for path, _ in own]) >= _LEAST_FREQUENCY
        ]
        frontier = _merged([one for own in by_seat.values() for _, some in own for one in some])
    return [event for event in events if len(event.paths) > 1], ends + frontier


def _branches(
    game: Game, path: _Path, chances: list[tuple[int, float]], rng: np.random.Generator | None
) -> Iterator[_Path]:
    odds = np.array([chance for _, chance in chances])
    drawn = rng.choice(len(odds), len(path.games), p=odds / odds.sum()) if rng else path.games
    for place in np.unique(drawn).tolist() if rng else range(len(odds)):
        move, chance = chances[place]
        after, games = game.step(path.state, move), path.games[drawn == place]
        yield _Path(after, (*path.route, move), path.chance * chance, games)


def _merged(paths: list[_Path]) -> list[_Path]:
    by_state: dict[State, list[_Path]] = defaultdict(list)
    for path in paths:
        by_state[path.state].append(path)
    return [
        own[0]._replace(
            chance=sum(path.chance for path in own),
            games=np.concatenate([path.games for path in own]),
        )
        for own in by_state.values()
    ]


def _event(game: Game, branchings: list[tuple[_Path, list[_Path]]], is_whole: bool) -> _Event:
    named = [
        (path.route[-1], _name(game, before.state, path.route[-1]), path)
        for before, paths in branchings
        for path in paths
    ]
    # Words that give nothing away, as in `deals a card`, leave only numbers to tell outcomes by.
    is_discreet = len({name for _, name, _ in named}) == 1
    paths: dict[str, list[_Path]] = defaultdict(list)
    for move, name, path in sorted(named, key=lambda one: one[0]):
        paths[f"{name} #{move}" if is_discreet else name].append(path)
    return _Event(paths, max(branchings, key=lambda one: len(one[1]))[0].state, is_whole)


def _name(game: Game, state: State, move: int) -> str:
    try:
        return describe(game, state, move)
    except FAULTS:  # a `describe` may know only the players' actions
        return f"move {move}"


def _width(game: Game, state: State) -> int:
    return 0 if hasattr(game, "draw") else sum(chance > 0 for _, chance in game.chances(state))


def _codes(engine: Engine, paths: Sequence[_Path]) -> Codes:
    if isinstance(engine, GraphEngine):
        return np.array([engine.graph.follow(path.route) for path in paths], np.int64)
    return engine.encode([path.state for path in paths])


def _deals(
    game: Game, events: list[_Event], pilot: Pilot, result: Callable[[list[_Path], int], Figure]
) -> list[Deal]:
    scale, seats, rows = scale_of(game), seat_names(game), 0
    found, seers = list[Deal](), {event: _seers(game, event) for event in events}
    for event, title in zip(events, _titles(events), strict=True):
        alike = [other for other in events if other.outcomes & event.outcomes]
        recurs, concerned = _recurs(game, event, pilot), _concerned(game, alike, seers)
        routine = recurs or len(seers[event]) < len(seats)
        if (rows := rows + len(event.paths)) > _MOST_ROWS and routine:
            continue
        seat = concerned[alike.index(event)] if concerned else pilot.first_mover
        kind = routine, recurs and len(set(concerned)) <= 1
        for name, paths in event.paths.items():
            worth, chance = result(paths, seat), _chance(event, paths)
            worth = scale.figure(worth, "level") or worth
            found.append(Deal(title, event.outcome(name), chance, worth, seats[seat], *kind))
    return found


def _titles(events: list[_Event]) -> Iterator[str]:
    """Numbered where several events have the same one."""
    titles = [event.title for event in events]
    for place, title in enumerate(titles):
        yield title if titles.count(title) == 1 else f"{title} ({titles[: place + 1].count(title)})"


def _chance(event: _Event, paths: list[_Path]) -> Figure:
    """An outcome's probability, given that its event happens."""
    every = [path for own in event.paths.values() for path in own]
    if event.is_whole:
        return exact(sum(path.chance for path in paths) / sum(path.chance for path in every))
    return win_rate(sum(len(path.games) for path in paths), sum(len(path.games) for path in every))


def _seers(game: Game, event: _Event) -> list[int]:
    """The players who can tell all of an event's outcomes apart as soon as it has happened."""
    players = list(range(len(game.roles)))
    if game.perfect_information:
        return players
    moves = {_name(game, event.example, move): move for move, p in game.chances(event.example) if p}
    if len(moves) == 1:
        moves = {str(move): move for move, p in game.chances(event.example) if p}
    afters = [game.step(event.example, move) for move in moves.values()]
    try:
        return [p for p in players if len({(*game.observe(s, p),) for s in afters}) == len(afters)]
    except FAULTS:  # an `observe` need not work before the deal is done
        return []


def _recurs(game: Game, event: _Event, pilot: Pilot) -> bool:
    """Whether chance does the same later in the game."""
    width = _width(game, event.example)
    return 2 * sum((name, width) in pilot.later for name in event.paths) > len(event.paths)


def _concerned(game: Game, alike: list[_Event], seers: dict[_Event, list[int]]) -> list[int]:
    """The seat of each of some events that deal the same things, or nothing if they do not say.

    It is the seat that the event names, or that alone sees it, or whose turn it is to be dealt.
    """
    # Unless all are named, `player 1` may be the second of two that are counted from 0.
    named = [seat for one in alike if (seat := _seat_named(game, [*one.paths])) is not None]
    if len(named) == len(alike):
        return named
    if all(len(seers[event]) == 1 for event in alike):
        return [seers[event][0] for event in alike]
    titles = list(dict.fromkeys(event.title for event in alike))
    if len(titles) == len(game.roles):
        return [titles.index(event.title) for event in alike]
    return list(range(len(alike))) if len(alike) == len(game.roles) else []


def _seat_named(game: Game, names: list[str]) -> int | None:
    """The one seat that is named in all of these."""
    named = [
        seat
        for seat, word in enumerate(seat_names(game))
        if all(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", name) for name in names)
    ]
    return named[0] if len(named) == 1 else None
