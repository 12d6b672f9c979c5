"""Which actions the best players take, and which are ever worth taking."""

from typing import Literal, NamedTuple

import numpy as np

from ludometer.engine import Engine
from ludometer.figure import Figure, exact
from ludometer.measure.intervals import win_rate
from ludometer.measure.play_statistics.distributions import share
from ludometer.measure.play_statistics.judging import Judged
from ludometer.measure.play_statistics.naming import Kinds, Offers
from ludometer.measure.play_statistics.records import Action
from ludometer.measure.play_statistics.watching import MoveSample
from ludometer.support.arrays import Bools, Ints

_RARELY_RIGHT = 0.03
# One action outclasses another if it looks as good at all but this share of the other's choices,
# and better on average by this share of a value network's noise.
_EXCEPTIONS, _FAIR_LEAD = 0.1, 0.25
# Actions that differ by less than this share of that noise are all alike, as in a decided game.
_CLOSE_CALL = 0.2

# Who judged which choices: a value network those of some games, an oracle those or all there are.
Basis = Literal["fitted", "some states", "all states"]


def action_statistics(
    engine: Engine, played: MoveSample, judged: Judged, basis: Basis
) -> list[Action]:
    """Every action on offer in the `played` or `judged` choices, in the order of their numbers."""
    offers = Offers.at(engine, played.codes)
    kinds = Kinds.of([offers, Offers.at(engine, judged.choices.codes)])
    own, judged_kinds = kinds.of_offers
    offered, taken = _places(own), played.actions[offers.rows] == offers.actions
    worths = (
        _fitted_worths(judged, judged_kinds)
        if basis == "fitted"
        else _exact_worths(judged, judged_kinds, basis, engine.game.perfect_information)
    )
    found = []
    for kind, name in enumerate(kinds.names):
        places = offered.get(kind, np.empty(0, np.int64))
        # Several actions of one choice may share a name.
        choices, used = _any_by(offers.rows[places], taken[places])
        use = _share_of_choices(played.games[choices], used) if len(choices) else None
        count, right, better, dead = worths.get(kind, _unjudged(basis))
        rival = None if better is None else kinds.names[better]
        where = kinds.choices[kind], kinds.numbers[kind]
        found.append(Action(name, len(choices), use, count, right, rival, dead, *where))
    return found


def clearly_needed(engine: Engine, judged: Judged) -> set[str]:
    """The names of the actions that are not rarely the only good one of a choice."""
    kinds = Kinds.of([Offers.at(engine, judged.choices.codes)])
    games = _by_game(judged, kinds.of_offers[0], _mattered(judged), _alone_best(judged))
    return {kinds.names[kind] for kind, own in games.items() if own.mean() > _RARELY_RIGHT}


class _Worth(NamedTuple):
    """As an `Action` has them, but that `better` is a kind."""

    judged: int
    right: Figure | None
    better: int | None
    dead: bool | None


def _unjudged(basis: Basis) -> _Worth:
    """For an action that was on offer at no choice that mattered."""
    return _Worth(0, None, None, False if basis == "all states" else None)


def _exact_worths(judged: Judged, kinds: Ints, basis: Basis, sees_all: bool) -> dict[int, _Worth]:
    # With hidden information, an action that only ties may be a bluff that has to be made.
    matched = _matches(judged, kinds) if sees_all else {}
    found = {}
    for kind, right in _by_game(judged, kinds, _mattered(judged), judged.best).items():
        rivals = matched.get(kind, {})
        if basis == "all states":
            better = next((other for other, beats in rivals.items() if beats), None)
            worth = float(right.mean()) * (better is None)
            found[kind] = _Worth(len(right), exact(worth), better, worth == 0)
        else:
            # One position proves an action's worth, and only all of them that it has none.
            alive = right.any() and not rivals
            found[kind] = _Worth(len(right), share(right), None, False if alive else None)
    return found


def _fitted_worths(judged: Judged, kinds: Ints) -> dict[int, _Worth]:
    """A value network errs, so what the best players took counts as right too.

    To look nearly best saves an action from being called dead, unless one other outclasses it.
    Only to be taken, or to look the very best, shows it alive.
    """
    tops, bottoms = (
        end.reduceat(judged.values, judged.starts[:-1])[judged.rows]
        for end in (np.maximum, np.minimum)
    )
    # Close calls count here, as they are where a middling action is at its best.
    mattered = _mattered(judged)
    live = mattered | (tops - bottoms > _CLOSE_CALL * judged.margins[judged.rows])
    taken = _by_game(judged, kinds, live, judged.played)
    foremost = _by_game(judged, kinds, live, judged.played | (judged.values >= tops))
    found = {}
    for kind, right in _by_game(judged, kinds, mattered, judged.played | judged.best).items():
        worth, is_rare = share(right), share(taken[kind]).high < _RARELY_RIGHT
        better = _outclassing(judged, kinds, live & (kinds == kind)) if is_rare else None
        dead: bool | None = None
        if is_rare and (worth.high < _RARELY_RIGHT or better is not None):
            dead = True
        elif share(foremost[kind]).low > _RARELY_RIGHT:
            dead = False
        # Which of two moves that nobody makes is the better, a network cannot be trusted to say.
        found[kind] = _Worth(len(right), worth, None, dead)
    return found


def _outclassing(judged: Judged, kinds: Ints, own: Bools) -> int | None:
    """A kind that is nearly always beside the `own` offers and looks better, by a fair amount."""
    rows, values = judged.rows, np.full(len(judged.choices), -np.inf)
    np.maximum.at(values, rows[own], judged.values[own])
    choices, leads = np.unique(rows[own]), judged.values - values[rows]
    # Where a game is safely won or lost they tie, which is no reason to take the worse.
    ahead = np.isfinite(leads) & (leads >= 0) & ~own
    # The nearest such rival is the likeliest to be the same thing, only better.
    rivals = []
    for other in np.flatnonzero(2 * np.bincount(kinds[ahead]) > len(choices)).tolist():
        beside = ahead & (kinds == other)
        missed = _share_of_choices(judged.choices.games[choices], ~np.isin(choices, rows[beside]))
        lead = float(np.mean(leads[beside] / judged.margins[rows[beside]]))
        if missed.high < _EXCEPTIONS and lead > _FAIR_LEAD:
            rivals.append((lead, other))
    return min(rivals)[1] if rivals else None


def _mattered(judged: Judged) -> Bools:
    """The offers of the choices in which some action is worse than another."""
    mattered: Bools = (np.bincount(judged.rows, ~judged.best) > 0)[judged.rows]
    return mattered


def _alone_best(judged: Judged) -> Bools:
    alone: Bools = judged.best & (np.bincount(judged.rows, judged.best) == 1)[judged.rows]
    return alone


def _by_game(judged: Judged, kinds: Ints, among: Bools, flags: Bools) -> dict[int, Bools]:
    """By kind, and by game in which it was `among` the offers: was one of those flagged?"""
    games, flags = judged.choices.games[judged.rows[among]], flags[among]
    return {
        kind: _any_by(games[places], flags[places])[1]
        for kind, places in _places(kinds[among]).items()
    }


def _matches(judged: Judged, kinds: Ints) -> dict[int, dict[int, bool]]:
    """By kind, the others that were on offer wherever it was and never worse: are they ever better?

    An action with such a better still ties for best where a game is safely won, which is no reason
    to take it.
    """
    rows, values, best, starts = judged.rows, judged.values, judged.best, judged.starts
    alone_best = set(kinds[_alone_best(judged)].tolist())
    found = {}
    for kind, places in _places(kinds).items():
        if kind in alone_best:
            continue
        choices, firsts = np.unique(rows[places], return_index=True)
        sizes = starts[choices + 1] - starts[choices]
        whose = np.arange(len(choices)).repeat(sizes)
        beside = np.arange(len(whose)) + (starts[choices + 1] - sizes.cumsum())[whose]
        leads = values[beside] - np.maximum.reduceat(values[places], firsts)[whose]
        own_best, margins = np.logical_or.reduceat(best[places], firsts), judged.margins[choices]
        level = best[beside] | (~own_best[whose] & (leads >= -margins[whose]))
        ahead = ~own_best[whose] & (best[beside] | (leads > margins[whose]))
        pairs = np.unique(kinds[beside[level]] * len(choices) + whose[level])
        always = np.flatnonzero(np.bincount(pairs // len(choices)) == len(choices))
        beating = set(np.unique(kinds[beside[ahead]]).tolist())
        found[kind] = {other: other in beating for other in always.tolist() if other != kind}
    return found


def _places(kinds: Ints) -> dict[int, Ints]:
    order = kinds.argsort(kind="stable")
    distinct, firsts = np.unique(kinds[order], return_index=True)
    return dict(zip(distinct.tolist(), np.split(order, firsts)[1:], strict=True))


def _any_by(groups: Ints, flags: Bools) -> tuple[Ints, Bools]:
    distinct, places = np.unique(groups, return_inverse=True)
    return distinct, np.bincount(places, flags) > 0


def _share_of_choices(games: Ints, taken: Bools) -> Figure:
    """Choices in one game are alike, so they count as fewer: Korn and Graubard's effective size."""
    _, places = np.unique(games, return_inverse=True)
    value, size = float(taken.mean()), float(places.max() + 1)
    if (scatter := float((np.bincount(places, taken - value) ** 2).sum())) > 0:
        size = float(np.clip(value * (1 - value) * len(taken) ** 2 / scatter, size, len(taken)))
    found = win_rate(value * round(size), round(size))
    return Figure(value, min(found.low, value), max(found.high, value), "sampled")
