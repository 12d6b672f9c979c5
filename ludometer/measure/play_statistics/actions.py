"""Which actions the best players take, and which are ever worth taking."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure, exact
from ludometer.game import State, describe
from ludometer.measure.intervals import win_rate
from ludometer.measure.play_statistics.distributions import share
from ludometer.measure.play_statistics.judging import Judged, in_parts
from ludometer.measure.play_statistics.records import Action
from ludometer.measure.play_statistics.watching import MoveSample
from ludometer.support.arrays import Bools, Codes, Ints

# One number may mean "pass" and "fold". With more names than this, they describe the position.
_MOST_MEANINGS = 3
_RARELY_RIGHT = 0.03

# Who judged which choices: a value network those of some games, an oracle those or all there are.
Basis = Literal["fitted", "some states", "all states"]


@dataclass(frozen=True)
class Offers:
    """A row for each legal action of some choices: the choice's row, the action and its meaning.

    A meaning is an action with a name, given by its place in `meanings`.
    """

    rows: Ints
    actions: Ints
    meant: Ints
    meanings: list[tuple[int, str]]

    @classmethod
    def at(cls, engine: Engine, codes: Codes) -> "Offers":
        places: dict[tuple[int, str], int] = {}

        def named(part: slice, legal: Bools) -> tuple[Ints, Ints, Ints]:
            def name(row: int, state: State) -> list[int]:
                return [
                    places.setdefault((action, describe(engine.game, state, action)), len(places))
                    for action in legal[row].nonzero()[0].tolist()
                ]

            rows, actions = legal.nonzero()
            meant = [place for own in ask_each(engine, codes[part], name) for place in own]
            return part.start + rows, actions, np.array(meant, np.int64)

        nobody = np.empty(0, np.int64)
        parts = [named(part, decisions.masks) for part, decisions in in_parts(engine, codes)]
        rows, actions, meant = map(np.concatenate, zip((nobody,) * 3, *parts, strict=True))
        return cls(rows, actions, meant, list(places))


def action_statistics(
    engine: Engine, played: MoveSample, judged: Judged, basis: Basis
) -> list[Action]:
    """Every action on offer in the `played` or `judged` choices, in the order of their numbers."""
    offers = Offers.at(engine, played.codes)
    names, (own, kinds) = _kinds([offers, Offers.at(engine, judged.choices.codes)])
    verdicts, offered = _verdicts(judged, kinds, basis), _places(own)
    # With hidden information, an action that only ties may be a bluff that has to be made.
    comparable = basis != "fitted" and engine.game.perfect_information
    matched = _matches(judged, kinds) if comparable else {}
    taken = played.actions[offers.rows] == offers.actions
    found = []
    for kind, name in enumerate(names):
        places = offered.get(kind, np.empty(0, np.int64))
        # Several actions of one choice may share a name.
        choices, used = _any_by(offers.rows[places], taken[places])
        use = _share_of_choices(played.games[choices], used) if len(choices) else None
        right, rivals = verdicts.get(kind, np.empty(0, np.bool_)), matched.get(kind, {})
        worth = share(right) if len(right) else None
        dead = better = None
        if basis == "all states":
            better = next((names[other] for other, beats in rivals.items() if beats), None)
            worth = worth and exact(worth.value * (better is None))
            dead = worth is not None and worth.value == 0
        elif basis == "some states":
            # One position proves an action's worth, and only all of them that it has none.
            dead = False if right.any() and not rivals else None
        elif worth and not worth.low <= _RARELY_RIGHT <= worth.high:
            dead = worth.high < _RARELY_RIGHT
        found.append(Action(name, len(choices), use, len(right), worth, better, dead))
    return found


def _kinds(all_offers: list[Offers]) -> tuple[list[str], list[Ints]]:
    """The names under which actions are counted, and the number of each offer's."""
    counts: Counter[tuple[int, str]] = Counter()
    for offers in all_offers:
        counts.update(dict(zip(offers.meanings, np.bincount(offers.meant).tolist(), strict=True)))
    meanings: dict[int, list[str]] = defaultdict(list)
    for (action, name), _ in counts.most_common():
        meanings[action].append(name)
    numbers: dict[str, int] = {}
    kinds = {}
    for action, names in sorted(meanings.items()):
        for name in names:
            label = name if len(names) <= _MOST_MEANINGS else f"{names[0]}, and the like"
            kinds[action, name] = numbers.setdefault(label, len(numbers))
    return list(numbers), [
        np.array([kinds[meaning] for meaning in offers.meanings], np.int64)[offers.meant]
        for offers in all_offers
    ]


def _verdicts(judged: Judged, kinds: Ints, basis: Basis) -> dict[int, Bools]:
    """By kind, and by game in which it was offered at a choice that mattered: was it ever right?

    A value network errs, so there what the best players took counts as right too.
    """
    rows = judged.rows
    mattered = (np.bincount(rows, ~judged.best) > 0)[rows]
    right = (judged.best | (judged.played & (basis == "fitted")))[mattered]
    games = judged.choices.games[rows[mattered]]
    return {
        kind: _any_by(games[places], right[places])[1]
        for kind, places in _places(kinds[mattered]).items()
    }


def _matches(judged: Judged, kinds: Ints) -> dict[int, dict[int, bool]]:
    """By kind, the others that were on offer wherever it was and never worse: are they ever better?

    An action with such a better still ties for best where a game is safely won, which is no reason
    to take it.
    """
    rows, values, best, starts = judged.rows, judged.values, judged.best, judged.starts
    alone_best = set(kinds[best & (np.bincount(rows, best) == 1)[rows]].tolist())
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
