"""Which actions the best players take, and which are ever worth taking."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from ludometer.arrays import Bools, Floats, Ints
from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure
from ludometer.game import describe
from ludometer.measure.intervals import win_rate
from ludometer.measure.play_statistics.distributions import share
from ludometer.measure.play_statistics.records import Action
from ludometer.measure.play_statistics.watching import Choices, Guide
from ludometer.policy import decisions_at

# One number may mean "pass" and "fold". With more names than this, they describe the position.
_MOST_MEANINGS = 3
_CHOICES_PER_CALL = 2048


@dataclass(frozen=True)
class Judged:
    """Choices, with what the guide says of each action. Values within `margin` are alike.

    `trusted`: the best players made them, so what they played counts as worth playing.
    """

    choices: Choices
    values: Floats
    margin: float
    trusted: bool

    @property
    def legal(self) -> Bools:
        return np.isfinite(self.values)

    @property
    def best(self) -> Bools:
        best: Bools = self.values >= self.values.max(axis=1, keepdims=True) - self.margin
        return best


def judge(guide: Guide, choices: Choices, margin: float, trusted: bool) -> Judged:
    values = np.zeros((len(choices), guide.engine.game.num_actions))
    for first in range(0, len(choices), _CHOICES_PER_CALL):
        some = slice(first, first + _CHOICES_PER_CALL)
        values[some] = guide.action_values(decisions_at(guide.engine, choices.codes[some]))
    return Judged(choices, values, margin, trusted)


@dataclass(frozen=True)
class Offers:
    """A row for each legal action of some choices: the choice's row, the action and its name."""

    rows: Ints
    actions: Ints
    names: list[str]

    @classmethod
    def at(cls, engine: Engine, choices: Choices) -> "Offers":
        masks = engine.masks(choices.codes)
        named = ask_each(
            engine,
            choices.codes,
            lambda row, state: [
                describe(engine.game, state, action) for action in masks[row].nonzero()[0].tolist()
            ],
        )
        rows, actions = masks.nonzero()
        return cls(rows, actions, [name for names in named for name in names])


def action_statistics(
    engine: Engine, played: Choices, judged: list[Judged], solved: bool
) -> list[Action]:
    """Every action on offer in the `played` choices, in the order of their numbers."""
    offers = [Offers.at(engine, c) for c in (played, *(some.choices for some in judged))]
    names, (own, *others) = _kinds(offers)
    verdicts = [_verdicts(*each) for each in zip(judged, offers[1:], others, strict=True)]
    # With hidden information, an action that only ties may be a bluff that has to be made.
    comparable = solved and engine.game.perfect_information
    betters = _betters(judged, offers[1:], others, len(names)) if comparable else {}
    rows, taken = offers[0].rows, played.actions[offers[0].rows] == offers[0].actions
    found = []
    for kind, places in _places(own).items():
        # Several actions of one choice may share a name.
        choices, used = _any_by(rows[places], taken[places])
        right = np.concatenate([by_kind.get(kind, np.empty(0)) for by_kind in verdicts])
        use = _share_of_choices(played.games[choices], used)
        better = names[betters[kind]] if kind in betters else None
        worth = share(right * (better is None)) if len(right) else None
        found.append(Action(names[kind], len(choices), use, len(right), worth, better))
    return found


def _kinds(all_offers: list[Offers]) -> tuple[list[str], list[Ints]]:
    """The names under which actions are counted, and the number of each offer's."""
    pairs = [list(zip(offers.actions.tolist(), offers.names, strict=True)) for offers in all_offers]
    meanings: dict[int, list[str]] = defaultdict(list)
    for (action, name), _ in Counter(pair for some in pairs for pair in some).most_common():
        meanings[action].append(name)
    numbers: dict[str, int] = {}
    kinds = {}
    for action, names in sorted(meanings.items()):
        for name in names:
            label = name if len(names) <= _MOST_MEANINGS else f"{names[0]}, and the like"
            kinds[action, name] = numbers.setdefault(label, len(numbers))
    return list(numbers), [np.array([kinds[pair] for pair in some], np.int64) for some in pairs]


def _verdicts(judged: Judged, offers: Offers, kinds: Ints) -> dict[int, Bools]:
    """By kind, and by game in which it was offered at a choice that mattered: was it ever right?"""
    best, rows = judged.best, offers.rows
    mattered = (best != judged.legal).any(axis=1)[rows]
    played = judged.choices.actions[rows] == offers.actions
    right = (best[rows, offers.actions] | (played & judged.trusted))[mattered]
    games = judged.choices.games[rows[mattered]]
    return {
        kind: _any_by(games[places], right[places])[1]
        for kind, places in _places(kinds[mattered]).items()
    }


def _betters(
    judged: list[Judged], all_offers: list[Offers], all_kinds: list[Ints], count: int
) -> dict[int, int]:
    """By kind, any other that was on offer wherever it was, never worse, and sometimes better.

    Such an action still ties for best where a game is safely won, which is no reason to take it.
    """
    matching: dict[int, set[int]] = {}
    beating: dict[int, set[int]] = defaultdict(set)
    for some, offers, kinds in zip(judged, all_offers, all_kinds, strict=True):
        rows, values = offers.rows, some.values[offers.rows, offers.actions]
        for kind, places in _places(kinds).items():
            own = np.full(len(some.choices), -np.inf)
            np.maximum.at(own, rows[places], values[places])
            offered = np.isfinite(own)
            there = np.flatnonzero(offered[rows])
            leads = values[there] - own[rows[there]]
            level = there[leads >= -some.margin]
            matches = np.bincount(np.unique(rows[level] * count + kinds[level]) % count)
            always = set(np.flatnonzero(matches == offered.sum()).tolist())
            matching[kind] = matching.get(kind, always) & always
            beating[kind] |= always & set(kinds[there[leads > some.margin]].tolist())
    return {kind: min(both) for kind, own in matching.items() if (both := own & beating[kind])}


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
