"""Grouping a game's actions by what `describe` calls them, and those into choices."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ludometer.engine import Engine
from ludometer.envs.validation.commentary import ask_each
from ludometer.game import State, describe
from ludometer.measure.play_statistics.judging import in_parts
from ludometer.support.arrays import Bools, Codes, Ints

# One number may mean "pass" and "fold". More names than this may only describe the position.
_MOST_MEANINGS = 3
# Or they name things, such as the cards that may lie in a market, of which there are few.
_MOST_THINGS = 40
# `Rules` describe an action as its choice, this, and its option.
_SEPARATOR = ": "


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


@dataclass(frozen=True)
class Kinds:
    """Actions are counted by kind. Each kind has a name, action numbers, and a choice."""

    names: list[str]
    numbers: list[tuple[int, ...]]
    choices: list[str]
    # For each of the `Offers` that these came from, the kind of each row.
    of_offers: list[Ints]

    @classmethod
    def of(cls, all_offers: list[Offers]) -> "Kinds":
        labels = _labels(all_offers)
        numbers: dict[str, set[int]] = defaultdict(set)
        for (action, _), label in labels.items():
            numbers[label].add(action)
        places = {label: place for place, label in enumerate(numbers)}
        kinds = [
            np.array([places[labels[one]] for one in offers.meanings], np.int64)[offers.meant]
            for offers in all_offers
        ]
        choices = _choices(list(numbers), all_offers, kinds)
        return cls(list(numbers), [tuple(sorted(own)) for own in numbers.values()], choices, kinds)


def option_name(action: str, choice: str) -> str:
    """`Dragon`, for `buy: Dragon`."""
    return action.removeprefix(choice + _SEPARATOR)


def _labels(all_offers: list[Offers]) -> dict[tuple[int, str], str]:
    """The name under which each meaning is counted, in the order of the actions."""
    counts: Counter[tuple[int, str]] = Counter()
    for offers in all_offers:
        counts.update(dict(zip(offers.meanings, np.bincount(offers.meant).tolist(), strict=True)))
    meanings: dict[int, list[str]] = defaultdict(list)
    for (action, name), _ in counts.most_common():
        meanings[action].append(name)
    merged = _positional(meanings)
    return {
        (action, name): f"{names[0]}, and the like" if action in merged else name
        for action, names in sorted(meanings.items())
        for name in names
    }


def _positional(meanings: dict[int, list[str]]) -> set[int]:
    """The actions whose many names describe the position, as in `hold with 12`."""
    uses = Counter(name for names in meanings.values() for name in names)
    wordy = {action for action, names in meanings.items() if len(names) > _MOST_MEANINGS}

    def names_things(names: list[str]) -> bool:
        is_shared = 2 * sum(uses[name] > 1 for name in names) > len(names)
        return is_shared or len({re.sub(r"\d+", "", name) for name in names}) == len(names)

    naming = {action for action in wordy if names_things(meanings[action])}
    things = {name for action in naming for name in meanings[action]}
    return wordy - naming if len(things) <= _MOST_THINGS else wordy


def _choices(names: list[str], all_offers: list[Offers], kinds: list[Ints]) -> list[str]:
    """Each kind's choice. Kinds that are ever on offer together belong to one."""
    pairs = []
    for offers, own in zip(all_offers, kinds, strict=True):
        together = offers.rows[1:] == offers.rows[:-1]
        pairs.append(np.stack([own[1:][together], own[:-1][together]]))
    links = np.hstack(pairs)
    graph = coo_array((np.ones(links.shape[1]), tuple(links)), (len(names), len(names)))
    groups = connected_components(graph, directed=False)[1].tolist()
    members: dict[int, list[str]] = defaultdict(list)
    for group, name in zip(groups, names, strict=True):
        members[group].append(name)
    titles, used = {}, Counter[str]()
    for group, own_names in members.items():
        if not (title := _declared_choice(own_names)):
            used[title := _common_verb(own_names)] += 1
            title += f" ({used[title]})" * (used[title] > 1)
        titles[group] = title
    return [titles[group] for group in groups]


def _declared_choice(names: list[str]) -> str:
    heads = {name.partition(_SEPARATOR)[0] if _SEPARATOR in name else "" for name in names}
    return heads.pop() if len(heads) == 1 else ""


def _common_verb(names: list[str]) -> str:
    verb, count = Counter(name.partition(" ")[0] for name in names).most_common(1)[0]
    return verb if verb and 2 * count > len(names) else "move"
