"""Ban costs from games: every option is screened, and the few that stand out are trained for.

A game with a ban runs as one without it until the option is first chosen. So screening plays games
once, and then again from each such moment. An option that is seldom chosen costs few moves.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.figure import Z95, Figure
from ludometer.game import may_need_mixing
from ludometer.interests import Kind, has_constant_sum, kind_of
from ludometer.measure.balance.bans import BannedEngine, Menu, ask_without, obeying
from ludometer.measure.matches import play_batch
from ludometer.policy import Decisions, Policy, codes_in, has_choice, random_policy
from ludometer.support.arrays import Bools, Codes, Floats, Ints
from ludometer.support.seeding import generator

# Trains the players on, on an engine, for a share of a run's steps, from a seed.
Adapt = Callable[[Engine, float, int], Policy]
_Ends = tuple[float, float, float]

_RANDOM_GAMES, _CONTEST_GAMES = 100, 400
_FEWEST_REPLAYS = 10
# Without the only way to score all games are drawn, and keep under this much of their spread.
_LEAST_CONTEST = 0.5
# What an interval allows for players who are not perfect: a share of the outcomes' spread, and
# shares of the cost, below it and above it, before they have adapted and after.
_LEAST_DOUBT = 0.05
_UNADAPTED, _ADAPTED = (0.8, 0.6), (0.12, 0.12)
# And this share of what adapting changed, as more of it might change more.
_STILL_TO_ADAPT = 0.5
# With secrets, rivals who know of a ban can read the player. For an option that is chosen in every
# game, that may be worth this share of the spread. This share of it may outlast training.
_EXPOSURE, _STILL_EXPOSED = 0.6, 0.3


@dataclass(frozen=True)
class Players:
    """Who plays, and where. Their results may be off those of perfect play by `doubt`.

    `spread` is the size of a typical difference in outcome. Both are on outcomes from 0 to 1.
    """

    engine: Engine
    policy: Policy
    longest: int
    spread: float
    doubt: float
    seed: int


class Mean(NamedTuple):
    value: float
    variance: float

    @classmethod
    def of(cls, samples: Floats) -> "Mean":
        return cls(float(samples.mean()), float(samples.var() / len(samples)))

    def less(self, other: "Mean") -> "Mean":
        return Mean(self.value - other.value, self.variance + other.variance)


@dataclass(frozen=True)
class Screening:
    """Each seat's result with no ban, and by option what each seat that is offered it loses."""

    results: list[Mean]
    losses: list[dict[int, Mean]]
    # By option, how much more it may cost once the rivals take advantage of the ban.
    exposures: Floats
    kind: Kind
    # The most that seats can lose on average, if all are offered an option.
    stake: float = 1

    def cost(self, option: int) -> float:
        return _mean_of(self.losses[option]).value

    def promise(self, option: int) -> float:
        return self.cost(option) + float(self.exposures[option])


class _Uses(NamedTuple):
    """A row for the first time in a game that a seat chose an option."""

    games: Ints
    seats: Ints
    options: Ints
    moves: Ints
    codes: Codes


def screen(players: Players, menu: Menu, games: int, replays: int) -> Screening:
    """What each ban costs players who do not adapt: they take the next best action, and play on."""
    rng = generator(players.seed, "screening")
    outcomes, uses, offered = _watch(players, menu, games, rng)
    offered |= _watch(replace(players, policy=random_policy), menu, _RANDOM_GAMES, rng)[2]
    pairs = uses.options * outcomes.shape[1] + uses.seats
    # By game, so that which are replayed does not depend on how early the option was chosen.
    order = np.lexsort((uses.games, pairs))
    distinct, firsts = np.unique(pairs[order], return_index=True)
    groups = np.split(order, firsts)[1:]
    counts = _share_out(replays, np.array(list(map(len, groups)), np.int64))
    again = np.concatenate([order[:0], *(own[:n] for own, n in zip(groups, counts, strict=True))])
    before, after = outcomes[uses.games, uses.seats], np.zeros(len(pairs))
    after[again] = _replay(players, menu, _Uses(*(column[again] for column in uses)), rng)

    losses = [dict.fromkeys(np.flatnonzero(seats).tolist(), Mean(0, 0)) for seats in offered]
    for pair, own, count in zip(distinct.tolist(), groups, counts, strict=True):
        option, seat = divmod(pair, outcomes.shape[1])
        losses[option][seat] = _loss(before[own], after[own[:count]], games, players.spread)
    use = np.bincount(uses.options, minlength=len(menu)) / games / offered.sum(axis=1).clip(min=1)
    exposures = use * _EXPOSURE * players.spread * may_need_mixing(players.engine.game)
    kind = kind_of(outcomes)
    stake = float(outcomes.mean()) if kind != "team" and has_constant_sum(outcomes) else 1
    return Screening(list(map(Mean.of, outcomes.T)), losses, exposures, kind, stake)


def _watch(
    players: Players, menu: Menu, games: int, rng: np.random.Generator
) -> tuple[Floats, _Uses, Bools]:
    """The games' outcomes, the first uses in them, and what was on offer: options × seats."""
    engine, seats = players.engine, len(players.engine.game.roles)
    batch, nobody = Batch(engine, games, rng, players.longest), np.empty(0, np.int64)
    legal = np.zeros((seats, engine.game.num_actions), np.bool_)
    used = np.zeros((games, seats, len(menu)), np.bool_)
    parts = [_Uses(nobody, nobody, nobody, nobody, engine.start(1)[:0])]

    def record(rows: Ints, decisions: Decisions, actions: Ints) -> None:
        codes, movers = codes_in(engine, decisions), decisions.players
        for seat in range(seats):
            legal[seat] |= decisions.masks[movers == seat].any(axis=0)
        options = menu.options(engine, codes, np.arange(len(rows)), actions)
        new = has_choice(decisions.masks) & (options >= 0) & ~used[rows, movers, options]
        parts.append(_Uses(*(x[new] for x in (rows, movers, options, batch.lengths[rows], codes))))
        used[rows[new], movers[new], options[new]] = True

    outcomes = play_batch(batch, players.policy, rng, record).outcomes
    offered = np.array([legal[:, numbers].any(axis=1) for numbers in menu.numbers])
    return outcomes, _Uses(*map(np.concatenate, zip(*parts, strict=True))), offered


def _share_out(total: int, wanted: Ints) -> Ints:
    """Equal shares of a total, but that none gets more than it wants. The least may get none."""
    shares, left = np.zeros_like(wanted), total
    greatest = np.argsort(-wanted, kind="stable")[: max(total // _FEWEST_REPLAYS, 1)]
    for served, place in enumerate(greatest[::-1]):
        shares[place] = min(wanted[place], left // (len(greatest) - served))
        left -= shares[place]
    return shares


def _replay(players: Players, menu: Menu, uses: _Uses, rng: np.random.Generator) -> Floats:
    """What each use's seat gets, if the game goes on from there under the ban."""
    if not (count := len(uses.games)):
        return np.empty(0)
    batch = Batch(players.engine, count, rng, players.longest, uses.codes, uses.moves)
    policy = obeying(players.policy, players.engine, menu, uses.seats, uses.options)
    return play_batch(batch, policy, rng).outcomes[np.arange(count), uses.seats]


def _loss(before: Floats, after: Floats, games: int, spread: float) -> Mean:
    """From the games that used an option, the first of which were played again without it."""
    use, count = len(before) / games, len(after)
    if count < 2:
        return Mean(0, (use * spread) ** 2)
    covariance = np.mean((before[:count] - before[:count].mean()) * after)
    variance = max(after.var() / count + (before.var() - 2 * covariance) / len(before), 0)
    # A few replays that happen to agree do not prove that all would.
    variance += (2 * spread / count) ** 2
    gap = float(before.mean() - after.mean())
    return Mean(use * gap, use**2 * variance + gap**2 * use * (1 - use) / games)


def cost_alone(players: Players, menu: Menu, games: int, option: int, other: int) -> Figure | None:
    """An option's screened cost once nobody may take the `other`. None if no contest is left."""

    def without_other(decisions: Decisions) -> ArrayLike:
        banned = np.full(len(decisions), other)
        return ask_without(players.policy, players.engine, menu, decisions, banned)

    restricted = replace(players, policy=without_other)
    screening = screen(restricted, menu, games, 2 * games)
    cost = _mean_of(screening.losses[option])
    error = hypot(Z95 * sqrt(cost.variance), _LEAST_DOUBT * players.spread)
    ends = cost.value, cost.value - error, cost.value + error
    return if_contested(restricted, Figure(*_possible(ends, screening, option), "sampled"))


def if_contested(players: Players, cost: Figure) -> Figure | None:
    """A ban's cost to these players, unless it is small and their games nearly all end alike."""
    rng = generator(players.seed, "contest")
    batch = Batch(players.engine, _CONTEST_GAMES, rng, players.longest)
    deviation = play_batch(batch, players.policy, rng).outcomes[:, 0].std()
    return cost if max(deviation, cost.value) >= _LEAST_CONTEST * players.spread else None


def adapted_result(
    players: Players, adapt: Adapt, share: float, games: int, menu: Menu, seat: int, option: int
) -> Mean:
    """The banned seat's result, once all have trained under the ban for a `share` of a run."""
    rng = generator(players.seed, "ban", seat, option)
    engine = BannedEngine(players.engine, menu, seat, option)
    policy = adapt(engine, share, int(rng.integers(2**31)))
    played = play_batch(Batch(engine, games, rng, players.longest), policy, rng)
    return Mean.of(played.outcomes[:, seat])


def training_harmed(screening: Screening, adapted: dict[int, dict[int, Mean]]) -> bool:
    """With no rival to take advantage, adapting to a ban can only help.

    If it did not, the short training has unsettled the network, and that is no cost of the ban.
    """
    rises = {
        option: _adapted_cost(screening, own).less(_mean_of(screening.losses[option]))
        for option, own in adapted.items()
    }
    rise = _mean_of(rises)
    return screening.kind == "team" and rise.value > Z95 * sqrt(rise.variance)


def _adapted_cost(screening: Screening, adapted: dict[int, Mean]) -> Mean:
    return _mean_of({seat: screening.results[seat].less(own) for seat, own in adapted.items()})


def ban_cost(
    players: Players, screening: Screening, option: int, adapted: dict[int, Mean] | None
) -> Figure:
    """From the screening, or from each seat's `adapted` result if there are such."""
    cost = screened = _mean_of(screening.losses[option])
    shares, unfinished, exposure = _UNADAPTED, 0.0, screening.exposures[option]
    if adapted:
        cost = _adapted_cost(screening, adapted)
        shares, unfinished = _ADAPTED, _STILL_TO_ADAPT * abs(cost.value - screened.value)
        exposure *= _STILL_EXPOSED
    doubt = hypot(_LEAST_DOUBT * players.spread, players.doubt)
    below, above = (
        hypot(Z95 * sqrt(cost.variance), doubt, unfinished, share * cost.value) for share in shares
    )
    ends = cost.value, cost.value - below, max(cost.value, 0) + hypot(above, exposure)
    return Figure(*_possible(ends, screening, option), "estimated")


def _possible(ends: _Ends, screening: Screening, option: int) -> _Ends:
    """A cost, and the ends of its interval, kept within what a player has to lose."""
    most = screening.stake if len(screening.losses[option]) == len(screening.results) else 1
    # Fewer options can never help in a duel or a team, though they may elsewhere.
    value, low, high = np.clip(ends, -1 if screening.kind == "other" else 0, most).tolist()
    return value, low, high


def _mean_of(losses: dict[int, Mean]) -> Mean:
    count = max(len(losses), 1)
    total, variance = (sum(column) for column in zip(Mean(0, 0), *losses.values(), strict=True))
    return Mean(total / count, variance / count**2)
