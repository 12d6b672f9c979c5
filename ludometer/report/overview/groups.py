"""Grouping runs that differ only in their seed, and naming groups by what tells them apart."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

from ludometer.measure.aggregates import Summary, summarise_role
from ludometer.measure.runs import Run
from ludometer.scale import Scale
from ludometer.storage.runs import PLACEMENT_KEYS, PLAYER_VERSIONS

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
# Settings under dotted keys, with their values as they would be typed.
Typed = dict[str, str]

_NOT_GROUPED_BY = ("seed", *PLACEMENT_KEYS)
_PLAYER_KEYS = ("agent.name", "policy")
_RULES_KEY = "game.rules_version"
# Far above what two solutions of one game differ by, as a share of its range of outcomes.
_SAME_VALUE = 1e-6


@dataclass(frozen=True, eq=False)
class Group:
    """Finished `runs` that share all settings but the seed, and those `lacking` a result."""

    game: str
    label: str
    runs: list[Run]
    lacking: list[Run]

    @property
    def command(self) -> str:
        return self.runs[0].record.command

    @property
    def settings(self) -> dict[str, Any]:
        return self.runs[0].settings

    @property
    def scale(self) -> Scale:
        return self.runs[0].record.outcome_bounds

    @cached_property
    def roles(self) -> dict[str, dict[str, Summary | None]]:
        """Each role's figures over the runs. None is a figure that no run defines."""
        roles = dict.fromkeys(role for run in self.runs for role in run.record.roles)
        return {role: summarise_role(self.runs, role) for role in roles}

    @property
    def learner(self) -> str:
        return _learner_of(typed_settings(self.runs[0]))


def gather(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """The items by key, in order of first appearance."""
    gathered: dict[Key, list[Item]] = {}
    for item in items:
        gathered.setdefault(key(item), []).append(item)
    return gathered


def as_typed(value: Any) -> str:
    """A setting's value as on a command line."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def typed_settings(run: Run) -> Typed:
    """The settings that make a run's group."""
    # Runs from before `start_from` lack it, and belong with those that do not use it.
    ignored = (*_NOT_GROUPED_BY, *(() if run.settings.get("start_from") else ("start_from",)))
    return {key: as_typed(v) for key, v in run.settings.items() if key not in ignored}


def differing(all_settings: Sequence[Mapping[str, str]]) -> list[str]:
    """The keys whose values are not the same in all of these."""
    keys = dict.fromkeys(key for settings in all_settings for key in settings)
    return [key for key in keys if len({settings.get(key) for settings in all_settings}) > 1]


def group_runs(runs: Sequence[Run]) -> tuple[list[Group], list[Run]]:
    """The groups that have a result, and all the runs, with repeats of one seed marked."""
    told_apart = [run for same in _alike(runs) for run in _with_rules_told_apart(same)]
    members = [_mark_repeats(same) for same in _alike(told_apart)]
    marked = {run.name: run for same in members for run in same}
    members = [same for same in members if any(run.status == "finished" for run in same)]

    games = _game_labels([typed_settings(same[0]) for same in members])
    groups = []
    for (game, _), rivals in gather(
        zip(games, members, strict=True), lambda pair: (pair[0], pair[1][0].record.command)
    ).items():
        labels = _group_labels([same[0] for _, same in rivals])
        for label, (_, same) in zip(labels, rivals, strict=True):
            finished = [run for run in same if run.status == "finished"]
            seeds = set(map(_seed, finished))
            lacking = [run for run in same if _seed(run) not in seeds]
            groups.append(Group(game, label, finished, lacking))
    return groups, [marked[run.name] for run in runs]


def _alike(runs: Sequence[Run]) -> Iterable[list[Run]]:
    alike = gather(runs, lambda run: (run.record.command, *sorted(typed_settings(run).items())))
    return alike.values()


def _with_rules_told_apart(runs: list[Run]) -> Iterator[Run]:
    """Runs that were solved to other values are of other games, whatever digest they record.

    Releases up to 45dd1de recorded a digest of one file, which an edited table leaves as it is.
    """
    versions: list[Run] = []
    for run in runs:
        if isinstance(digest := run.settings.get(_RULES_KEY), str):
            if not any(_agree(run, first) for first in versions):
                versions.append(run)
            if number := next(n for n, first in enumerate(versions) if _agree(run, first)):
                run = replace(run, settings=run.settings | {_RULES_KEY: f"{digest}-{number + 1}"})
        yield run


def _agree(one: Run, other: Run) -> bool:
    pairs = (
        (figures.get(name), other.record.roles.get(role, {}).get(name))
        for role, figures in one.record.roles.items()
        for name in ("optimal", "random")
    )
    return not any(
        abs(a.value - b.value) > _SAME_VALUE * one.record.outcome_bounds.span
        for a, b in pairs
        if a and b and a.method == b.method == "exact"
    )


def _seed(run: Run) -> str:
    return as_typed(run.settings.get("seed"))


def _mark_repeats(runs: list[Run]) -> list[Run]:
    """A seed counted twice would make the seeds seem to agree more than they do."""
    first: dict[str, Run] = {}
    marked = []
    for run in runs:
        if run.status == "finished" and (original := first.setdefault(_seed(run), run)) is not run:
            problem = f"It has the settings and seed of {original.name}, which is counted."
            run = replace(run, status="duplicate", problem=problem)
        marked.append(run)
    return marked


def game_of(settings: Mapping[str, str]) -> tuple[str, Typed]:
    """A game's title and its own settings. A game from outside goes by its class or its id."""
    own = {
        key.removeprefix("game.").removeprefix("args."): value
        for key, value in settings.items()
        if key.startswith("game.") and key != "game.name"
    }
    outside = settings.get("game.id") or settings.get("game.path", "").rpartition(":")[2]
    return outside or settings.get("game.name", "unknown game"), own


def telling_keys(versions: Sequence[Typed]) -> list[str]:
    """The settings that tell versions of a game apart.

    A digest of the rules changes with their arguments, so it is named only where those cannot tell.
    """
    keys = differing(versions)
    chosen = [key for key in keys if f"game.{key}" != _RULES_KEY]
    by_all, by_chosen = ({tuple(map(own.get, k)) for own in versions} for k in (keys, chosen))
    numbered = all(own.get("rules_version", "").isdigit() for own in versions)
    return keys if numbered or len(by_chosen) < len(by_all) else chosen


def _game_labels(all_settings: Sequence[Typed]) -> list[str]:
    games = [game_of(settings) for settings in all_settings]
    telling = {
        title: telling_keys([own for _, own in namesakes])
        for title, namesakes in gather(games, lambda game: game[0]).items()
    }
    labels = []
    for title, own in games:
        details = ", ".join(f"{key}={own[key]}" for key in telling[title] if key in own)
        labels.append(f"{title} ({details})" if details else title)
    return labels


def _learner_of(settings: Typed) -> str:
    """A user's own learner goes by its class."""
    return settings.get("agent.path", settings.get("agent.name", "")).rpartition(":")[2]


def _group_labels(examples: Sequence[Run]) -> list[str]:
    """Labels for groups of one game and command. Learners' own settings compare only in kind."""
    all_settings = [typed_settings(run) for run in examples]
    named = [
        {key: value for key, value in own.items() if not key.startswith(f"{PLAYER_VERSIONS}.")}
        for own in all_settings
    ]
    shared = [key for key in differing(named) if not key.startswith("agent.")]
    within = {
        learner: [key for key in differing(kind) if key.startswith("agent.")]
        for learner, kind in gather(all_settings, _learner_of).items()
    }
    labels = []
    for run, own, name in zip(examples, all_settings, named, strict=True):
        player = _learner_of(own) or own.get("policy", run.record.command)
        # A player's digest is shown only where nothing else tells two groups apart.
        namesakes = [each for each, its in zip(all_settings, named, strict=True) if its == name]
        keys = [*within[_learner_of(own)], *shared, *differing(namesakes)]
        details = [f"{key}={own[key]}" for key in keys if key in own and key not in _PLAYER_KEYS]
        labels.append(" ".join([player, *details]))
    return labels
