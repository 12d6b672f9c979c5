"""Playing a game at the best level, at random and with a weaker seat, and summing that up."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ludometer.arrays import Floats
from ludometer.batch import SAFETY_CAP
from ludometer.envs.validation.commentary import checked_stats
from ludometer.figure import Figure, exact
from ludometer.game import Game, move_cap, player_of
from ludometer.measure.estimates import with_doubt_of
from ludometer.measure.intervals import Rate
from ludometer.measure.play_statistics import mistakes
from ludometer.measure.play_statistics.actions import Judged, action_statistics, judge
from ludometer.measure.play_statistics.budget import ACCURACIES, SIDE_SHARE, Budget, make_budget
from ludometer.measure.play_statistics.distributions import distribution, share
from ludometer.measure.play_statistics.records import PlayStatistics, Seat, Upset
from ludometer.measure.play_statistics.standings import Sides, first_place, suspense
from ludometer.measure.play_statistics.watching import Choices, Games, Guide, Table
from ludometer.measure.scores import difference
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy, random_policy, with_noise
from ludometer.scale import scale_of
from ludometer.seeding import generator
from ludometer.terminal import progress

_PILOT_GAMES, _FEWEST_REPLAYS, _MOST_REPLAYS = 16, 20, 1000
# Short of any cap of its own, a game is stopped after this many moves, or this many random games'.
_PATIENCE, _RANDOM_GAMES_TO_STOP = 1000, 20
# A fitted guide's values are alike within this share of the spread of outcomes.
_NOISE = 0.1
_GAPS_OF_ALLOWANCE = 10


def seat_names(game: Game) -> list[str]:
    """A role's name, numbered where several players share it."""
    roles = list(game.roles)
    return [
        f"{role} {roles[: player + 1].count(role)}" if roles.count(role) > 1 else role
        for player, role in enumerate(roles)
    ]


def play_statistics(
    guide: Guide, best: Policy, optimal: Mapping[str, Figure | None], effort: float, seed: int
) -> PlayStatistics:
    """`optimal` has each role's estimated result, on outcomes from 0 to 1, if it has no oracle."""
    budget = make_budget(guide, best, effort)
    with progress("Playing at the best level", budget.all_moves) as advance:
        return _Study(guide, best, budget, generator(seed, "play"), advance).sum_up(optimal)


class _Study:
    def __init__(
        self,
        guide: Guide,
        best: Policy,
        budget: Budget,
        rng: np.random.Generator,
        advance: Callable[[float], None],
    ) -> None:
        self._guide, self._best, self._budget, self._rng = guide, best, budget, rng
        self._oracle = guide if isinstance(guide, Oracle) else None
        self._game, self._scale = guide.engine.game, scale_of(guide.engine.game)

        table = Table(guide.engine, move_cap(self._game) or SAFETY_CAP, rng, advance)
        self._random = self._watch(table, random_policy, None)
        patience = _PATIENCE * (_RANDOM_GAMES_TO_STOP if self._oracle else 1)
        usual = max(patience, round(_RANDOM_GAMES_TO_STOP * self._random.lengths.mean()))
        self._table = replace(table, longest=min(table.longest, usual))
        self._games = self._watch(self._table, best, guide)

        count = budget.games_like(self._games, SIDE_SHARE)
        self._weak_seats = np.arange(count) % len(self._game.roles)
        self._handicapped = [
            self._table.handicap(best, with_noise(best, 1 - accuracy), self._weak_seats)
            for accuracy in ACCURACIES
        ]
        outcomes, in_points = self._games.outcomes, self._scale.in_points
        seen = np.vstack([outcomes, self._random.outcomes, *self._handicapped])
        self._sides = Sides.seen_in(seen, float(outcomes.mean()) if in_points else None)
        self._spread = float(max(outcomes.std(), seen.std())) if in_points else 0.5

    def _watch(self, table: Table, policy: Policy, guide: Guide | None) -> Games:
        pilot = table.watch(policy, _PILOT_GAMES)
        games = self._budget.games_like(pilot)
        keep = self._budget.named / max(pilot.offers * games / len(pilot), 1)
        return table.watch(policy, games, keep=keep, guide=guide)

    def sum_up(self, optimal: Mapping[str, Figure | None]) -> PlayStatistics:
        games, engine, judged = self._games, self._guide.engine, self._judge()
        draws = self._sides.draws(games)
        price = partial(_exact_price if self._oracle else self._replayed_price, judged[0])
        stats = checked_stats(engine, games.endings)
        return PlayStatistics(
            solved=self._oracle is not None,
            hidden=not self._game.perfect_information,
            games=len(games),
            longest=self._table.longest,
            spread=self._scale.number(self._spread, "difference"),
            seats=self._seats(optimal),
            moves=distribution(games.lengths),
            choices=distribution(games.choices),
            draws=None if draws is None else share(draws),
            capped=share(games.capped),
            upsets=list(map(Upset, ACCURACIES, map(self._upset_rate, self._handicapped))),
            even=self._even(),
            actions=action_statistics(engine, games.sample, judged, self._oracle is not None),
            mistakes=mistakes.costliest(engine, judged[0], seat_names(self._game), price),
            suspense=suspense(games, self._sides, self._spread, self._scale),
            stats={name: distribution(values) for name, values in stats.items()},
        )

    def _seats(self, optimal: Mapping[str, Figure | None]) -> list[Seat]:
        roles, oracle, scale = self._game.roles, self._oracle, self._scale
        at_random = oracle.win_rates([random_policy] * len(roles)) if oracle else None
        seats = []
        for player, (name, role) in enumerate(zip(seat_names(self._game), roles, strict=True)):
            outcomes = self._games.outcomes[:, player]
            best = oracle.ceiling(player) if oracle else self._mean(outcomes).figure
            side, first_side = self._sides.of_player[[player, player_of(self._game, role)]].tolist()
            if estimate := optimal.get(role):
                # It is for the role's first player, and a rival's seat may be better or worse.
                best = estimate if side == first_side else with_doubt_of(estimate, best)
            sampled = self._mean(self._random.outcomes[:, player]).figure
            random = sampled if at_random is None else exact(at_random[player])
            levels = [scale.figure(figure, "level") or figure for figure in (best, random)]
            scores = distribution(outcomes * scale.span + scale.low) if scale.in_points else None
            seats.append(Seat(name, role, side, levels[0], levels[1], scores))
        return seats

    def _mean(self, outcomes: Floats) -> Rate:
        return Rate.counted(outcomes, self._scale)

    def _upset_rate(self, outcomes: Floats) -> Figure:
        """A lone side is compared with the best players in a game of their own."""
        sides, games = self._sides, np.arange(len(outcomes))
        if not sides.contested:
            both = np.column_stack([outcomes[:, 0], self._games.outcomes[games, 0]])
            return share(first_place(both)[:, 0])
        places = first_place(sides.standings(outcomes))
        return share(places[games, sides.of_player[self._weak_seats]])

    def _even(self) -> Figure:
        """The upset rate of a player who is no weaker. Among equal sides that needs no games."""
        sides = self._sides
        if np.ptp(sizes := np.bincount(sides.of_player)) == 0:
            return exact(1 / max(len(sizes), 2))
        places = first_place(sides.standings(self._games.outcomes))
        return share(places[:, sides.of_player].mean(axis=1))

    def _judge(self) -> list[Judged]:
        """An oracle also judges random play, where an action may be needed to punish a mistake."""
        sample, guide = self._games.sample, self._guide
        if oracle := self._oracle:
            margin = oracle.tolerance + _GAPS_OF_ALLOWANCE * oracle.residual
            off_path = judge(guide, self._random.sample, margin, trusted=False)
            return [judge(guide, sample, margin, trusted=True), off_path]
        some = self._rng.random(len(sample)) < self._budget.judged / max(self._offers(sample), 1)
        return [judge(guide, sample[np.flatnonzero(some)], _NOISE * self._spread, trusted=True)]

    def _offers(self, choices: Choices) -> float:
        return len(choices) * self._games.offers / max(float(self._games.choices.sum()), 1)

    def _replayed_price(self, judged: Judged, row: int, right: int, wrong: int) -> Figure:
        """The largest of many noisy gaps is mostly noise, so both actions are played out afresh."""
        engine, choice = self._guide.engine, judged.choices[np.array([row])]
        affordable = SIDE_SHARE * len(self._games) / mistakes.SHOWN
        count = round(np.clip(affordable, _FEWEST_REPLAYS, _MOST_REPLAYS))

        def after(action: int) -> Rate:
            codes = engine.step(choice.codes, np.array([action])).repeat(count, axis=0)
            outcomes = self._table.replay(self._best, codes, int(choice.moves[0]) + 1)
            return self._mean(outcomes[:, engine.movers(choice.codes)[0]])

        return difference(after(right), after(wrong))


def _exact_price(judged: Judged, row: int, right: int, wrong: int) -> Figure:
    return exact(judged.values[row, right] - judged.values[row, wrong])
