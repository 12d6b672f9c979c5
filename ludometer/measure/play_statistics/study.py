"""Playing a game at the best level, at random and with a weaker seat, and summing that up."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ludometer.batch import SAFETY_CAP, move_limit
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.validation.commentary import checked_stats
from ludometer.figure import Figure, exact
from ludometer.game import move_cap
from ludometer.interests import sides_of
from ludometer.measure.intervals import Rate
from ludometer.measure.play_statistics.actions import action_statistics, clearly_needed
from ludometer.measure.play_statistics.census import Census
from ludometer.measure.play_statistics.distributions import distribution, share, summary
from ludometer.measure.play_statistics.findings import DECIDED, EARLY
from ludometer.measure.play_statistics.judging import SHOWN, Judged, costliest, judge
from ludometer.measure.play_statistics.records import (
    Action,
    Distribution,
    LeadPoint,
    PlayStatistics,
    Seat,
    Suspense,
    Upset,
)
from ludometer.measure.play_statistics.standings import (
    Sides,
    estimated_seats,
    first_place,
    seat_names,
    suspense,
)
from ludometer.measure.play_statistics.watching import (
    ACCURACIES,
    SIDE_SHARE,
    USUAL_SOLVED_MOVES,
    Budget,
    Games,
    Table,
    ValueFunction,
    make_budget,
)
from ludometer.measure.scores import difference
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy, random_policy, with_noise
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator
from ludometer.support.terminal import progress

_PILOT_GAMES, _FEWEST_REPLAYS, _MOST_REPLAYS = 16, 20, 1000
# In deciding when to stop a game, a usual one is taken to have at least this many moves.
_USUAL_MOVES = 50
# Naming actions is plain Python. A listed game's are all named if they are few, and up to the
# larger number if the games watched leave an action's worth in doubt.
_FEW_OFFERS, _MOST_OFFERS = 200_000, 5_000_000
# A sampled rate this far below a threshold needs no exact one.
_WELL_BELOW = 0.05


def play_statistics(
    value_function: ValueFunction,
    best: Policy,
    optimal: Mapping[str, Figure | None],
    effort: float,
    seed: int,
) -> PlayStatistics:
    """`optimal` has each role's estimated result, on outcomes from 0 to 1, if it has no oracle."""
    budget = make_budget(value_function, effort)
    with progress("Playing at the best level", budget.all_moves) as advance:
        return _Study(value_function, best, budget, generator(seed, "play"), advance).sum_up(
            optimal
        )


class _Study:
    def __init__(
        self,
        value_function: ValueFunction,
        best: Policy,
        budget: Budget,
        rng: np.random.Generator,
        advance: Callable[[float], None],
    ) -> None:
        self._value_function, self._best, self._budget, self._rng = (
            value_function,
            best,
            budget,
            rng,
        )
        self._oracle = value_function if isinstance(value_function, Oracle) else None
        self._game, self._scale = value_function.engine.game, scale_of(value_function.engine.game)

        engine, census = value_function.engine, None
        if self._oracle and isinstance(engine, GraphEngine):
            census = Census(self._oracle, engine.graph)
        self._census = census
        self._length = census.moves() if census else None

        table = Table(engine, move_cap(self._game) or SAFETY_CAP, rng, advance)
        self._random = self._watch(table, random_policy, None, 0)
        length = self._length.value if self._length else 0
        least = USUAL_SOLVED_MOVES if self._oracle else _USUAL_MOVES
        usual = max(least, self._random.lengths.mean(), length)
        self._table = replace(table, longest=move_limit(self._game, usual))
        self._games = self._watch(self._table, best, value_function, length)

        count = min(budget.games_of(self._games.lengths.mean(), SIDE_SHARE), len(self._games))
        # Each seat is the weak one equally often, or an unfair seat would tilt the rates.
        players = len(self._game.roles)
        self._weak_seats = np.arange(max(count - count % players, players)) % players
        self._handicapped = [
            self._table.handicap(best, with_noise(best, 1 - accuracy), self._weak_seats)
            for accuracy in ACCURACIES
        ]
        outcomes, in_points = self._games.outcomes, self._scale.in_points
        seen = np.vstack([outcomes, self._random.outcomes, *self._handicapped])
        par = (self._oracle.optimal() if self._oracle else outcomes).mean()
        sides = sides_of(census.endings if census else seen, self._scale.rounding)
        self._sides = Sides(sides, par if in_points else None)
        self._spread = 0.5
        if in_points:
            self._spread = census.spread() if census else float(max(outcomes.std(), seen.std()))

    def _watch(
        self, table: Table, policy: Policy, value_function: ValueFunction | None, length: float
    ) -> Games:
        """`length` is the least that the games' mean is known to be. A pilot may miss long ones."""
        pilot = table.watch(policy, _PILOT_GAMES)
        games = self._budget.games_of(max(pilot.lengths.mean(), length))
        keep = self._budget.named / max(pilot.offers * games / len(pilot), 1)
        return table.watch(policy, games, keep=keep, value_function=value_function)

    def sum_up(self, optimal: Mapping[str, Figure | None]) -> PlayStatistics:
        games, engine, census = self._games, self._value_function.engine, self._census
        judged, drawn = self._judge(games), self._sides.draws(games.outcomes, ~games.capped)
        draws = None if drawn is None else share(drawn)
        price = partial(_exact_price if self._oracle else self._replayed_price, judged)
        stats = checked_stats(engine, games.endings)
        return PlayStatistics(
            solved=self._oracle is not None,
            hidden=not self._game.perfect_information,
            games=len(games),
            longest=(census and move_cap(self._game)) or self._table.longest,
            spread=self._scale.number(self._spread, "difference"),
            seats=self._seats(optimal),
            moves=_around(self._length, games.lengths),
            choices=_around(census.choices() if census else None, games.choices),
            draws=census.draws(self._sides) if census else draws,
            capped=census.capped() if census else share(games.capped),
            upsets=list(map(Upset, ACCURACIES, map(self._upset_rate, self._handicapped))),
            even=self._even(),
            actions=self._actions(judged),
            mistakes=costliest(engine, judged, seat_names(self._game), price),
            suspense=self._suspense(),
            stats={name: summary(values) for name, values in stats.items()},
        )

    def _seats(self, optimal: Mapping[str, Figure | None]) -> list[Seat]:
        roles, oracle, scale, games = self._game.roles, self._oracle, self._scale, self._games
        at_random = oracle.win_rates([random_policy] * len(roles)) if oracle else None
        sides = self._sides.of_player
        if oracle:
            results = list(map(oracle.ceiling, range(len(roles))))
        else:
            results = estimated_seats(self._game, games, sides, optimal)
        seats = []
        for player, (name, role) in enumerate(zip(seat_names(self._game), roles, strict=True)):
            sampled = self._mean(self._random.outcomes[:, player]).figure
            random = sampled if at_random is None else exact(at_random[player])
            best, random = (scale.figure(one, "level") or one for one in (results[player], random))
            points = games.outcomes[:, player] * scale.span + scale.low
            mean = best if best.method == "exact" else None
            scores = _around(mean, points) if scale.in_points else None
            seats.append(Seat(name, role, int(sides[player]), best, random, scores))
        return seats

    def _suspense(self) -> Suspense | None:
        """The stages that a finding may rest on are made exact, where that can be done."""
        found, census = suspense(self._games, self._sides, self._spread, self._scale), self._census
        if not (found and census):
            return found

        def proven(stage: LeadPoint) -> LeadPoint:
            sampled = stage.leader_wins
            if stage.played not in (0, EARLY) or sampled.high < DECIDED - _WELL_BELOW:
                return stage
            known = census.leader_wins(self._sides, self._spread, stage.played)
            return LeadPoint(stage.played, min(known, sampled, key=lambda one: one.high - one.low))

        return replace(found, stages=list(map(proven, found.stages)))

    def _mean(self, outcomes: Floats) -> Rate:
        return Rate.counted(outcomes, self._scale)

    def _upset_rate(self, outcomes: Floats) -> Figure:
        """A lone side is compared with the best players in a game of their own."""
        sides, games = self._sides, np.arange(len(outcomes))
        if sides.contested:
            rate = share(sides.winners(outcomes)[games, sides.of_player[self._weak_seats]])
        else:
            both = np.column_stack([outcomes[:, 0], self._games.outcomes[games, 0]])
            rate = share(first_place(both)[:, 0])
        # Perfect play ends, so a game that was too long to watch might have gone either way.
        stopped = float(self._games.stopped.mean())
        if not (self._oracle and stopped > rate.high - rate.low):
            return rate
        low, high = max(rate.low - stopped, 0), min(rate.high + stopped, 1)
        return Figure(rate.value, low, high, "estimated")

    def _even(self) -> Figure:
        """The upset rate of a player who is no weaker. Among equal sides that needs no games."""
        sides = self._sides
        if np.ptp(sizes := np.bincount(sides.of_player)) == 0:
            return exact(1 / max(len(sizes), 2))
        return share(sides.winners(self._games.outcomes)[:, sides.of_player].mean(axis=1))

    def _judge(self, games: Games) -> Judged:
        sample = games.sample
        if not self._oracle:
            offers = len(sample) * games.offers / max(float(games.choices.sum()), 1)
            chance = self._budget.judged / max(offers, 1)
            sample = sample[np.flatnonzero(self._rng.random(len(sample)) < chance)]
        return judge(self._value_function, sample, self._spread)

    def _actions(self, judged: Judged) -> list[Action]:
        played, census = self._games.sample, self._census
        statistics = partial(action_statistics, self._value_function.engine, played)
        if not self._oracle:
            return self._spared(statistics(judged, "fitted"))
        if not census or len(census.offers) > _FEW_OFFERS:
            # An action may be needed only to punish a mistake, so random play is judged too.
            judged = judge(
                self._value_function, played.followed_by(self._random.sample), self._spread
            )
            found = statistics(judged, "some states")
            if census and not np.isin(census.offers, judged.actions).all():
                found = [replace(action, dead=None) for action in found]
            sure = found and all(action.dead is False for action in found)
            if sure or not census or len(census.offers) > _MOST_OFFERS:
                return found
        return statistics(
            judge(self._value_function, census.every_choice, self._spread), "all states"
        )

    def _spared(self, actions: list[Action]) -> list[Action]:
        """Of two equal cards a network has a favourite, and never meets the positions that call
        for the other. Random play does, though with secrets it would mislead the network's beliefs.
        """
        if not (self._game.perfect_information and any(action.dead for action in actions)):
            return actions
        needed = clearly_needed(self._value_function.engine, self._judge(self._random))
        return [
            replace(one, dead=None) if one.dead and one.name in needed else one for one in actions
        ]

    def _replayed_price(self, judged: Judged, row: int, right: int, wrong: int) -> Figure:
        """The largest of many noisy gaps is mostly noise, so both actions are played out afresh."""
        engine, choice = self._value_function.engine, judged.choices[np.array([row])]
        affordable = SIDE_SHARE * len(self._games) / SHOWN
        count = round(np.clip(affordable, _FEWEST_REPLAYS, _MOST_REPLAYS))

        def after(action: int) -> Rate:
            codes = engine.step(choice.codes, np.array([action])).repeat(count, axis=0)
            outcomes = self._table.replay(self._best, codes, int(choice.moves[0]) + 1)
            return self._mean(outcomes[:, engine.movers(choice.codes)[0]])

        return difference(after(right), after(wrong))


def _exact_price(judged: Judged, row: int, right: int, wrong: int) -> Figure:
    return exact(judged.value_of(row, right) - judged.value_of(row, wrong))


def _around(mean: Figure | None, values: ArrayLike) -> Distribution:
    """The values' distribution, with their exact mean if that is known."""
    found = distribution(values)
    return replace(found, mean=mean or found.mean)
