"""How deep a game is: a ladder of players from random to the best, rated by matches between them.

The ladder is by thinking budget, after Goodman, Perez-Liebana and Lucas's skill depth, and the
games for skill to show are Fiedler and Rock's critical repetition frequency.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil, hypot, inf, isqrt, log
from typing import Literal

import numpy as np
from scipy.special import bdtr, ndtr, ndtri

from ludometer.batch import move_limit
from ludometer.engine import Engine
from ludometer.figure import Figure
from ludometer.measure.intervals import win_rate
from ludometer.measure.logits import ELO_PER_LOGIT
from ludometer.measure.play_statistics.records import PlayStatistics
from ludometer.measure.play_statistics.watching import Table
from ludometer.measure.ratings import Match, Ratings, fit_ratings
from ludometer.measure.tournament import leads, seatings
from ludometer.policy import Policy, decisions_at_once, random_policy
from ludometer.scale import ROUNDING, scale_of
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

Kind = Literal["random", "thinker", "diluted", "best", "own"]

# A player one level up wins three games in four.
ELO_PER_LEVEL = ELO_PER_LOGIT * log(3)

_SURE, _LONGEST_SERIES = 0.95, 10**7
# A little under a half, or equals would be told apart by luck in one analysis of forty.
_CLEARLY_WEAKER = 0.49
# A little over a half, as several rungs each have a chance to get there by luck.
_CLEARLY_BETTER = 0.52
_PILOT_GAMES, _MOST_EFFORT = 16, 8
_FEWEST_GAMES, _MOST_GAMES, _OVERSPEND = 40, 4000, 3.5
# Over all the games of a match, at effort 1.
_PLAYOUTS_PER_CHOICE = 25_600

# Work is counted and never timed, so that a seed gives one result. Its unit is about a microsecond.
# These are for one match at effort 1, of which a ladder has about eight.
_WORK_PER_MATCH = 2e6
# A move in compiled rules and for each of their actions, a move in plain Python, a tree's node, and
# a position that a network reads.
_COMPILED, _PER_ACTION, _LOOPED, _NODE, _NETWORK = 0.2, 0.01, 60, 8, 4
# A step of a batch, however small, allowing for the longest game being longer than most.
_WAIT = 110


@dataclass(frozen=True, eq=False)
class Entrant:
    """A policy with its POLICY `name`.

    At each choice it plays `playouts` random games and `playouts_per_action` more for each legal
    action, and asks what `lookups` positions are worth for each legal action.
    """

    name: str
    label: str
    kind: Kind
    policy: Policy
    playouts: int = 0
    playouts_per_action: int = 0
    lookups: float = 0
    most_games: float = inf


@dataclass(frozen=True)
class Rung:
    """`elo` is 0 for random play. `against_best` is a share of `games` against the best play.

    After `games_to_show` games it is ahead of the rung before it 95% of the time. That is None
    where it was not shown to be the stronger.
    """

    policy: str
    label: str
    kind: Kind
    elo: Figure
    against_best: Figure | None
    games: int
    games_to_show: Figure | None


@dataclass(frozen=True)
class Depth:
    """The ladder by thinking budget, and then the designer's own players.

    `levels` is its span in steps of 75% to 25%. It is `at_least` that if some gap was too wide to
    measure. The beginner's figures are None if it would have taken too long to play.
    """

    ladder: list[Rung]
    levels: Figure
    at_least: bool
    beginner: Figure | None
    levels_above_beginner: Figure | None
    games_for_skill: Figure | None

    @property
    def best(self) -> Rung:
        return next(rung for rung in self.ladder if rung.kind == "best")

    @property
    def better(self) -> list[Rung]:
        """Those that clearly beat the best play, which then is not perfect."""
        rated = ((rung, rung.against_best) for rung in self.ladder)
        return [rung for rung, share in rated if share and share.low > _CLEARLY_BETTER]


@dataclass(frozen=True)
class Field:
    """Who may stand on a ladder. The first of `thinkers` is the beginner, and `top` ends with the
    best play. `diluted` players stand in where no thinker can be afforded.
    """

    thinkers: Sequence[Entrant]
    diluted: Sequence[Entrant]
    top: Sequence[Entrant]
    own: Sequence[Entrant]


_RANDOM = Entrant("random", "Random moves", "random", random_policy)


def measure_depth(
    engine: Engine, play: PlayStatistics, field: Field, effort: float, seed: int
) -> Depth:
    """Each rung plays the one below it and the best. Thinkers join until one is as good as that."""
    referee, best = _Referee(engine, play, effort, seed), field.top[-1]
    thinkers: list[Entrant] = []
    with progress("Climbing the ladder", len(field.thinkers) + 1) as advance:
        for thinker in filter(referee.can_afford, field.thinkers):
            thinkers.append(thinker)
            advance(1)
            if referee.rate(thinker, best).high >= 0.5:
                break
        rungs = [_RANDOM, *(thinkers or field.diluted), *field.top]
        pairs = dict.fromkeys([*pairwise(rungs), *((rung, best) for rung in rungs[:-1])])
        fit = fit_ratings(referee.match(*pair) for pair in pairs)
        beginner = field.thinkers[0] if field.thinkers[0] in thinkers else None
        elos = {rung: _gap(fit, rung, _RANDOM) for rung in rungs}
        rivals = {rung: elos[rung] for rung in (_RANDOM, beginner, best) if rung}
        elos |= {own: _place(referee, own, rivals) for own in field.own}
    needed = {upper: referee.games_to_show(lower, upper) for lower, upper in pairwise(rungs)}
    ladder = [referee.rung(one, elo, best, needed.get(one)) for one, elo in elos.items()]
    # A search may prove stronger than what training found, and the ladder then reaches that far.
    stronger = (one for one in thinkers if not play.solved and _gap(fit, one, best).low > 0)
    summit = max(stronger, key=lambda one: elos[one].value, default=best)
    return Depth(
        ladder,
        _levels(elos[summit]),
        at_least=bool(fit.notes),
        beginner=referee.rate(beginner, best) if beginner else None,
        levels_above_beginner=_levels(_gap(fit, summit, beginner)) if beginner else None,
        games_for_skill=referee.games_to_show(beginner, best) if beginner else None,
    )


def _key(entrant: Entrant) -> str:
    """A designer may enter a player that is on the ladder already."""
    return f"{entrant.kind} {entrant.label}"


def _gap(fit: Ratings, one: Entrant, other: Entrant) -> Figure:
    gap = fit.difference(_key(one), _key(other))
    assert gap
    return gap


def _levels(gap: Figure) -> Figure:
    value, low, high = (max(elo, 0) / ELO_PER_LEVEL for elo in (gap.value, gap.low, gap.high))
    return Figure(value, low, high, "fitted")


def _place(referee: "_Referee", own: Entrant, rivals: dict[Entrant, Figure]) -> Figure:
    """An Elo from the most even of a player's matches, so that it moves no other rung."""
    nearest = min(rivals, key=lambda rival: abs(referee.rate(own, rival).value - 0.5))
    base, gap = rivals[nearest], _gap(fit_ratings([referee.match(own, nearest)]), own, nearest)
    value, error = base.value + gap.value, hypot(base.high - base.value, gap.high - gap.value)
    return Figure(value, value - error, value + error, "fitted")


class _Referee:
    """Plays each match once, with as many games as its work allows."""

    def __init__(self, engine: Engine, play: PlayStatistics, effort: float, seed: int) -> None:
        self._engine, self._seed, self._effort = engine, seed, min(effort, _MOST_EFFORT)
        self._scale, self._sides = scale_of(engine.game), np.array([s.side for s in play.seats])
        self._played: dict[tuple[Entrant, Entrant], tuple[Match, int]] = {}
        self._scores: dict[Entrant, Floats] = {}

        table = Table(engine, move_limit(engine.game), generator(seed, "ladder"))
        pilot = table.watch(random_policy, _PILOT_GAMES)
        self._random_moves = float(pilot.lengths.mean())
        self._moves = max(self._random_moves, play.moves.mean.value)
        self._choices = max(float(pilot.choices.mean()), play.choices.mean.value)
        self._actions = pilot.offers / max(int(pilot.choices.sum()), 1)
        self._longest = min(play.longest, move_limit(engine.game, self._moves))

    def can_afford(self, entrant: Entrant) -> bool:
        """Each rung costs several times the last, so the last may overspend on its fewest games."""
        allowed = _OVERSPEND * _WORK_PER_MATCH * self._effort
        # However few the games, a search waits for the longest playout of each of its waves.
        waits = _WAIT * self._moves * self._random_moves * isqrt(entrant.playouts)
        is_beginner = entrant.playouts_per_action > 0
        games = self._affordable(entrant)[1] * (_OVERSPEND if is_beginner else 1)
        return games >= _FEWEST_GAMES and waits + _FEWEST_GAMES * self._work(entrant) <= allowed

    def match(self, a: Entrant, b: Entrant) -> Match:
        return self._result(a, b)[0]

    def rate(self, a: Entrant, b: Entrant) -> Figure:
        """The first's share of their match."""
        match = self.match(a, b)
        return win_rate(match.wins_a, match.wins_a + match.wins_b)

    def rung(self, entrant: Entrant, elo: Figure, best: Entrant, needed: Figure | None) -> Rung:
        against = None if entrant is best else self.rate(entrant, best)
        games = 0 if entrant is best else self._result(entrant, best)[1]
        return Rung(entrant.name, entrant.label, entrant.kind, elo, against, games, needed)

    def games_to_show(self, weaker: Entrant, stronger: Entrant) -> Figure | None:
        """None unless their match showed that the second is the stronger."""
        if (rate := self.rate(weaker, stronger)).high >= _CLEARLY_WEAKER:
            return None
        shares = (rate.value, rate.low, rate.high)
        usual, fewest, most = (games_to_be_ahead(1 - one, self._scale.in_points) for one in shares)
        return Figure(usual, fewest, most, "sampled")

    def _playouts(self, entrant: Entrant) -> float:
        """At each choice. Where something is hidden, they are recalled and not played."""
        playouts = entrant.playouts + entrant.playouts_per_action * self._actions
        return playouts * self._engine.game.perfect_information

    def _work(self, entrant: Entrant) -> float:
        """In one game, of which it plays half."""
        engine = self._engine
        move = _COMPILED + _PER_ACTION * engine.game.num_actions if engine.compiled else _LOOPED
        playing = self._playouts(entrant) * move * self._random_moves / 2
        recalls = entrant.playouts_per_action > 0 and not engine.game.perfect_information
        looking = (entrant.lookups + recalls) * self._actions * (move + _NETWORK)
        thinking = playing + _NODE * entrant.playouts + looking
        return (self._moves * move + self._choices * thinking) / 2

    def _affordable(self, *entrants: Entrant) -> tuple[float, float]:
        """How many games, by their work and by their playouts. That keeps a small game quick."""
        by_work = _WORK_PER_MATCH / max(sum(map(self._work, entrants)), 1)
        by_playouts = _PLAYOUTS_PER_CHOICE / max(sum(map(self._playouts, entrants)), 1)
        return by_work * self._effort, min(by_playouts, _MOST_GAMES) * self._effort

    def _games(self, a: Entrant, b: Entrant) -> int:
        games = min(*self._affordable(a, b), decisions_at_once(self._engine.game))
        return max(round(min(games, a.most_games, b.most_games)), _FEWEST_GAMES)

    def _result(self, a: Entrant, b: Entrant) -> tuple[Match, int]:
        if (a, b) not in self._played:
            table = Table(self._engine, self._longest, generator(self._seed, _key(a), _key(b)))
            meet = self._at_one_table if self._sides.any() else self._side_by_side
            gaps, weight, games = meet(table, a, b, self._games(a, b))
            share, count = self._share(gaps), weight * len(gaps)
            match = Match(_key(a), _key(b), share * count, (1 - share) * count)
            self._played[a, b] = match, games
        return self._played[a, b]

    def _at_one_table(
        self, table: Table, a: Entrant, b: Entrant, games: int
    ) -> tuple[Floats, float, int]:
        tables = seatings(self._sides)
        seated = np.tile(tables, (ceil(games / len(tables)), 1))
        outcomes = table.mixed(b.policy, a.policy, seated)
        return *leads(outcomes, seated, self._sides, self._scale), len(seated)

    def _side_by_side(
        self, table: Table, a: Entrant, b: Entrant, games: int
    ) -> tuple[Floats, float, int]:
        """A lone side has no rival, so each plays games of its own, and they are compared."""
        return self._alone(table, a, games) - self._alone(table, b, games), 1, games

    def _alone(self, table: Table, entrant: Entrant, games: int) -> Floats:
        """The best player is in most matches. If it cannot afford them, it plays once for all."""
        is_dear = entrant.kind == "best" and min(self._affordable(entrant)) < games == _FEWEST_GAMES
        if not is_dear or entrant not in self._scores:
            self._scores[entrant] = table.watch(entrant.policy, games).outcomes[:, 0]
        return self._scores[entrant]

    def _share(self, gaps: Floats) -> float:
        """In points, margins count: the chance to be ahead if they were normally distributed.

        Who is ahead more often may not be who scores more, as a poker player who never folds shows.
        """
        if self._scale.in_points and gaps.std() > ROUNDING:
            return float(ndtr(gaps.mean() / gaps.std()))
        return float((np.sign(gaps).mean() + 1) / 2)


def games_to_be_ahead(chance: float, in_points: bool = False) -> int:
    """After how many games one who wins each with this chance is ahead 95% of the time.

    That is in games won, of an odd number, or else in total points.
    """
    if in_points:
        return max(ceil(min((ndtri(_SURE) / ndtri(chance)) ** 2, _LONGEST_SERIES)), 1)
    odd = range(1, _LONGEST_SERIES, 2)
    return 1 + 2 * bisect_left(odd, True, key=lambda n: bdtr(n // 2, n, chance) <= 1 - _SURE)
