"""The options and the deals of a game, exact where its oracle allows and otherwise from games."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations, starmap
from math import hypot, sqrt
from typing import Any, NamedTuple

import numpy as np

from ludometer.batch import Batch, move_limit
from ludometer.engine import Engine
from ludometer.envs.engines.limits import UnprovenError
from ludometer.figure import Figure
from ludometer.game import player_of
from ludometer.measure.balance.bans import Menu
from ludometer.measure.balance.deals import Pilot, played_deals, solved_deals
from ludometer.measure.balance.findings import FEWEST_OPTIONS
from ludometer.measure.balance.played import (
    Adapt,
    Mean,
    Players,
    Screening,
    adapted_result,
    ban_cost,
    cost_alone,
    if_contested,
    screen,
    training_harmed,
)
from ludometer.measure.balance.solved import RestrictedGames
from ludometer.measure.intervals import estimated
from ludometer.measure.matches import play_batch
from ludometer.measure.play_statistics.naming import option_name
from ludometer.measure.play_statistics.records import Deal, Option, PlayStatistics
from ludometer.measure.play_statistics.verdicts import even_share
from ludometer.measure.play_statistics.watching import ValueFunction, make_budget
from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, Policy, codes_in, decisions_at, uniform
from ludometer.scale import Scale, scale_of
from ludometer.support.arrays import Floats
from ludometer.support.pool import Advance, Pool, Task
from ludometer.support.seeding import generator
from ludometer.support.terminal import notify

# At effort 1, or at any less: restricted games are solved for about this long.
_SECONDS_TO_SOLVE, _SECONDS_WORTH_A_NOTICE = 60, 10
# As shares of the games that the play statistics may watch. A solved game's are many more.
_TRIED, _WATCHED, _REPLAYED, _DEALT, _AFTER_ADAPTING, _IF_SOLVED = 0.1, 0.4, 0.8, 0.6, 1.6, 0.5
# As shares of a run of training: for one seat's ban at the most, and for all.
_ADAPTING_EACH, _ADAPTING_IN_ALL = 0.08, 0.7
_MOST_BANS, _FEWEST_TRAINED = 12, 2
# These are shares of the spread of outcomes. A ban that costs less is not trained for.
_STANDS_OUT = 0.06
# Two bans that each cost this much of an even share are too near a total loss to be compared.
_TANGLED = 0.6
# The players' error is taken from the estimate, within these limits.
_LEAST_DOUBT, _MOST_DOUBT = 0.03, 0.16
# With no luck and no secrets, perfect play turns any edge into a win, and trained players do not.
_DOUBT_WITHOUT_LUCK = 0.5


class Balance(NamedTuple):
    options: list[Option]
    deals: list[Deal]


def solved_balance(oracle: Oracle, play: PlayStatistics, effort: float, seed: int) -> Balance:
    """What is too large to solve again is measured in games, of players who do not adapt."""
    game = oracle.engine.game
    pilot, games = Pilot.of(game), _games(oracle, play, effort) * _IF_SOLVED
    players = _players(oracle.engine, _WithinMasks(oracle), play, seed)
    deals = solved_deals(oracle, pilot) if _lists_deals(players) else []
    if deals is None:
        dealt = round(_DEALT * games)
        deals = played_deals(players, pilot, dealt, perfect=play.perfect)
    try:
        options = _solved_options(oracle, _wary(players, play, pilot), play, games, effort)
    except UnprovenError:  # a ban led to positions that an oracle which searches cannot afford
        options = _options(play, [estimated(0, 0, 1)] * len(play.actions), scale_of(game), {})
    return Balance(options, deals)


def estimated_balance(
    values: ValueFunction,
    policy: Policy,
    adapt: Adapt,
    optimal: Mapping[str, Figure | None],
    play: PlayStatistics,
    effort: float,
    seed: int,
    pool: Pool,
) -> Balance:
    """`adapt` trains `policy` on. `optimal` has the roles' estimates, from 0 to 1."""
    game, menu = values.engine.game, Menu(play.actions, values.engine.game.num_actions)
    pilot, games = Pilot.of(game), _games(values, play, effort)
    players = _players(values.engine, policy, play, seed)
    error = max(((one.high - one.low) / 2 for one in optimal.values() if one), default=1)
    doubt = np.clip(error, _LEAST_DOUBT * players.spread, _MOST_DOUBT * players.spread)
    shortfall = _shortfall(players, max(round(_TRIED * games), 2), optimal)
    players = _wary(replace(players, doubt=hypot(doubt, shortfall)), play, pilot)
    dealt = round(_DEALT * games) * _lists_deals(players)
    # A ban's cost is a difference, so errors cancel. A deal's result is as unsure as `optimal`.
    unsure = replace(players, doubt=max(players.doubt, error * (not play.hidden) + shortfall))
    tasks: list[Task[Any]] = [
        partial(_task, _screen, players, menu, games),
        partial(_task, partial(played_deals, perfect=False), unsure, pilot, dealt),
    ]
    screening, deals = pool.run_all("Screening options and deals", tasks, len(tasks))
    adapted = _adapt(players, adapt, menu, screening, games, pool)
    costs = [ban_cost(players, screening, one, adapted.get(one)) for one in range(len(menu))]
    pairs, each = _tangled(play, costs, scale_of(game)), round(_WATCHED * games)
    tasks = [partial(_task, cost_alone, players, menu, each, *pair) for pair in pairs]
    alone = pool.run_all("Trying two strong options apart", tasks, len(tasks)) if tasks else []
    return Balance(_options(play, costs, scale_of(game), _in_pairs(pairs, alone)), deals)


def _shortfall(players: Players, games: int, optimal: Mapping[str, Figure | None]) -> float:
    """How far these players' results are from the estimate, which may be of stronger ones."""
    rng, gaps = generator(players.seed, "shortfall"), [0.0]
    played = play_batch(Batch(players.engine, games, rng, players.longest), players.policy, rng)
    for role, figure in optimal.items():
        if figure:
            result, variance = Mean.of(played.outcomes[:, player_of(players.engine.game, role)])
            gaps.append(max(figure.low - result, result - figure.high) - sqrt(variance))
    return max(gaps)


def _tangled(play: PlayStatistics, costs: list[Figure], scale: Scale) -> list[tuple[int, int]]:
    """A card may be vital only because another pays for it, so each is to be tried without the
    other. These are such pairs of options, both ways round.
    """
    if scale.in_points or not play.contested:
        return []
    choices: dict[str, list[int]] = defaultdict(list)
    for option in sorted(range(len(costs)), key=lambda option: -costs[option].value):
        choices[play.actions[option].choice].append(option)
    return [
        pair
        for own in choices.values()
        if len(own) >= FEWEST_OPTIONS and costs[own[1]].value >= _TANGLED * even_share(play, scale)
        for pair in permutations(own[:2], 2)
    ]


def _in_pairs(pairs: list[tuple[int, int]], costs: Iterable[Figure | None]) -> dict[int, Figure]:
    """The cost of each option alone, where the other of its pair has one too."""
    found = {option: cost for (option, _), cost in zip(pairs, costs, strict=True) if cost}
    return {option: found[option] for option, other in pairs if {option, other} <= found.keys()}


def _solved_options(
    oracle: Oracle, players: Players, play: PlayStatistics, games: float, effort: float
) -> list[Option]:
    menu, scale = Menu(play.actions, oracle.engine.game.num_actions), scale_of(oracle.engine.game)
    seconds = _SECONDS_TO_SOLVE * max(effort, 1)
    restricted = RestrictedGames.within(seconds, oracle, menu)
    costs = _solved_costs(restricted, players, menu, games, seconds)

    def alone(option: int, other: int) -> Figure | None:
        if not restricted or restricted.seconds[[option, other]].sum() > seconds:
            return cost_alone(players, menu, round(_WATCHED * games), option, other)
        if not ((rest := restricted.without(other)) and (cost := rest.cost(option))):
            return None
        return if_contested(replace(players, engine=rest.oracle.engine, policy=rest.oracle), cost)

    pairs = _tangled(play, costs, scale)
    return _options(play, costs, scale, _in_pairs(pairs, starmap(alone, pairs)))


def _solved_costs(
    restricted: RestrictedGames | None, players: Players, menu: Menu, games: float, seconds: float
) -> list[Figure]:
    screening, chosen = None, list(range(len(menu)))
    if not restricted or restricted.seconds.sum() > seconds:
        screening = _screen(players, menu, games)
        chosen.sort(key=screening.promise, reverse=True)
    found: dict[int, Figure | None] = {}
    if restricted:
        chosen = chosen[: restricted.seconds[chosen].cumsum().searchsorted(seconds, "right")]
        if restricted.seconds[chosen].sum() > _SECONDS_WORTH_A_NOTICE:
            notify("Solving the game again, without each option in turn.")
        found = {option: restricted.cost(option) for option in chosen}
    costs = []
    for option in range(len(menu)):
        if not (cost := found.get(option)):
            screening = screening or _screen(players, menu, games)
            cost = ban_cost(players, screening, option, None)
        costs.append(cost)
    return costs


def _screen(players: Players, menu: Menu, games: float) -> Screening:
    if not len(menu):
        return Screening([], [], np.empty(0), "other")
    return screen(players, menu, round(_WATCHED * games), round(_REPLAYED * games))


def _adapt(
    players: Players, adapt: Adapt, menu: Menu, screening: Screening, games: float, pool: Pool
) -> dict[int, dict[int, Mean]]:
    """For the options that stand out most, each seat's result after training under its ban."""
    bans: list[tuple[int, int]] = []
    for rank, option in enumerate(sorted(range(len(menu)), key=screening.promise, reverse=True)):
        more = [(seat, option) for seat in screening.losses[option]]
        is_full = rank >= _FEWEST_TRAINED and len(bans) + len(more) > _MOST_BANS
        if is_full or screening.promise(option) <= _STANDS_OUT * players.spread:
            break
        bans += more
    if not bans:
        return {}
    share = min(_ADAPTING_EACH, _ADAPTING_IN_ALL / len(bans))
    each = max(round(games * min(_WATCHED, _AFTER_ADAPTING / len(bans))), 2)
    tasks = [
        partial(_task, adapted_result, players, adapt, share, each, menu, *ban) for ban in bans
    ]
    results = pool.run_all("Training players without each strong option", tasks, len(tasks))
    adapted: dict[int, dict[int, Mean]] = {}
    for (seat, option), result in zip(bans, results, strict=True):
        adapted.setdefault(option, {})[seat] = result
    return {} if training_harmed(screening, adapted) else adapted


def _task(function: Any, *arguments: Any) -> Any:
    """A call as the pool makes it, with an `Advance` after the function's own arguments."""
    advance: Advance = arguments[-1]
    answer = function(*arguments[:-1])
    advance(1)
    return answer


def _options(
    play: PlayStatistics, costs: Iterable[Figure], scale: Scale, alone: Mapping[int, Figure]
) -> list[Option]:
    options = [
        Option(
            action.choice,
            option_name(action.name, action.choice),
            action.offers,
            action.use,
            scale.figure(cost, "difference") or cost,
            action.name,
            alone.get(place),
        )
        for place, (action, cost) in enumerate(zip(play.actions, costs, strict=True))
    ]
    choices = list(dict.fromkeys(option.choice for option in options))
    return sorted(options, key=lambda option: choices.index(option.choice))


def _games(values: ValueFunction, play: PlayStatistics, effort: float) -> float:
    return make_budget(values, effort).games_of(play.moves.mean.value)


def _players(engine: Engine, policy: Policy, play: PlayStatistics, seed: int) -> Players:
    # A ban may leave a player no way to finish, and then very many games run to the limit.
    longest = min(play.longest, move_limit(engine.game, play.moves.usual[1]))
    return Players(engine, policy, longest, play.spread / scale_of(engine.game).span, 0, seed)


def _lists_deals(players: Players) -> bool:
    return not hasattr(players.engine.game, "draw")


def _wary(players: Players, play: PlayStatistics, pilot: Pilot) -> Players:
    if play.hidden or pilot.later or not play.contested:
        return players
    return replace(players, doubt=hypot(players.doubt, _DOUBT_WITHOUT_LUCK * players.spread))


@dataclass(frozen=True)
class _WithinMasks:
    """An oracle goes by the game's own masks. If shown fewer actions, this takes the best left."""

    oracle: Oracle

    def __call__(self, decisions: Decisions) -> Floats:
        oracle, allowed = self.oracle, decisions.masks
        whole = decisions_at(oracle.engine, codes_in(oracle.engine, decisions))
        shares = oracle(whole) * allowed
        if (lost := shares.sum(axis=1) == 0).any():
            values = np.where(allowed[lost], oracle.action_values(whole[lost]), -np.inf)
            shares[lost] = uniform(values == values.max(axis=1, keepdims=True))
        normalised: Floats = shares / shares.sum(axis=1, keepdims=True)
        return normalised
