"""Learners compared across games. A comparison has only those that finished all of its games."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ludometer.measure.across_games import interquartile_mean, probability_of_improvement
from ludometer.measure.runs import Run
from ludometer.measure.trials import Baseline, Trials, stored_baselines, trials_of
from ludometer.report.overview.games import by_game
from ludometer.report.overview.groups import Group, Typed, differing, gather, typed_settings
from ludometer.support.arrays import Floats

MOST_COMPARISONS = 4
MOST_DRAWN = 8

# Unlike a learning rate, these make another learner even where they differ only between games.
_NEVER_TUNED = ("agent.path", "agent.version", "opponents")


@dataclass(frozen=True, eq=False)
class Entrant:
    """A learner at one choice of settings, with its trials by game. `lacking` runs did not end."""

    label: str
    learner: str
    trials: dict[str, Trials]
    stored: Baseline | None = None
    lacking: int = 0


@dataclass(frozen=True, eq=False)
class Entry:
    """An entrant in some games, with as many seeds of each as it has of all: games weigh alike."""

    entrant: Entrant
    games: Sequence[str]

    @cached_property
    def seeds(self) -> int:
        return min(len(self.entrant.trials[game].regret) for game in self.games)

    @cached_property
    def scores(self) -> Floats:
        """The share of the edge that is closed at the end, seeds × games."""
        return self._stacked([trials.shares for trials in self._trials])[..., -1]

    @cached_property
    def score(self) -> Floats:
        return interquartile_mean(self.scores)

    @cached_property
    def curve(self) -> Floats:
        """The interquartile mean at the same shares of each game's budget."""
        return interquartile_mean(self._stacked([trials.shares for trials in self._trials]))

    @cached_property
    def steps(self) -> Floats:
        """The mean over games, at each point of the `curve`."""
        steps: Floats = self._stacked([[trials.steps] for trials in self._trials]).mean(axis=(0, 1))
        return steps

    @cached_property
    def cpu_seconds(self) -> Floats | None:
        """The mean over runs, likewise."""
        timed = [trials.cpu_seconds for trials in self._trials if trials.cpu_seconds]
        return self._stacked(timed).mean(axis=(0, 1)) if len(timed) == len(self.games) else None

    def improvement_on(self, rival: "Entry") -> Floats:
        return probability_of_improvement(self.scores, rival.scores)

    @property
    def _trials(self) -> list[Trials]:
        return [self.entrant.trials[game] for game in self.games]

    def _stacked(self, curves: Sequence[Floats | Sequence[Sequence[float]]]) -> Floats:
        """Seeds × games × points, which are evenly spaced through each game's steps."""
        points = max(len(trials.steps) for trials in self._trials)
        games = [
            [
                np.interp(np.linspace(own.steps[0], own.steps[-1], points), own.steps, curve)
                for curve in seeds[: self.seeds]
            ]
            for own, seeds in zip(self._trials, curves, strict=True)
        ]
        return np.array(games).swapaxes(0, 1)


@dataclass(frozen=True)
class Comparison:
    """The `entries` are best first. The entrants `left_out` lack some of the games."""

    games: list[str]
    entries: list[Entry]
    left_out: list[Entrant]

    @property
    def subject(self) -> Entry:
        """The best of the user's own."""
        return next(entry for entry in self.entries if not entry.entrant.stored)

    @property
    def drawn(self) -> list[Entry]:
        return self.entries[:MOST_DRAWN]


@dataclass(frozen=True)
class Study:
    """All that is compared. The `unscored` games were trained on, and have no score."""

    games: list[str]
    entrants: list[Entrant]
    comparisons: list[Comparison]
    unscored: list[str]


def study_of(groups: Sequence[Group]) -> Study | None:
    """None unless there is training on several solved games, or on one of the suite's."""
    trained = by_game([group for group in groups if group.command == "train"])
    in_suite = {name: own[0] for name, own in trained.items() if _is_in_suite(own[0])}
    if len(trained) < 2 and not in_suite:
        return None
    entrants = list(_own_entrants([group for own in trained.values() for group in own]))
    games = [game for game in trained if any(game in own.trials for own in entrants)]
    stored = list(_stored_entrants(in_suite, games)) if in_suite else []
    if len(games) < 2 and not stored:
        return None
    entrants += stored
    unscored = [game for game in trained if game not in games]
    return Study(games, entrants, _comparisons(entrants, games), unscored)


def _is_in_suite(group: Group) -> bool:
    return group.settings.get("game.name") == "suite"


def _own_entrants(groups: Sequence[Group]) -> Iterator[Entrant]:
    """Settings that differ only from game to game are tuning, and leave a learner the same."""
    for learner, own in gather(groups, lambda group: group.learner).items():
        keys = _telling_keys(own)
        for values, same in gather(own, lambda g: _values(g, keys)).items():  # noqa: B023
            details = (f"{k}={v}" for k, v in zip(keys, values, strict=True) if v != "null")
            trials = {group.game: found for group in same if (found := trials_of(_by_seed(group)))}
            lacking = sum(len(group.lacking) for group in same)
            if trials:
                yield Entrant(" ".join([learner, *details]), learner, trials, lacking=lacking)


def _telling_keys(groups: Sequence[Group]) -> list[str]:
    """The settings by which one learner's groups are other entrants."""

    def settings(some: Sequence[Group]) -> list[Typed]:
        return [typed_settings(group.runs[0]) for group in some]

    within = (differing(settings(rivals)) for rivals in by_game(groups).values())
    between = (key for key in differing(settings(groups)) if key in _NEVER_TUNED)
    # Training against a given player is always said, as that may be the oracle.
    return list(dict.fromkeys([*(key for keys in within for key in keys), *between, "opponents"]))


def _values(group: Group, keys: Sequence[str]) -> tuple[str, ...]:
    settings = typed_settings(group.runs[0])
    return tuple(settings.get(key, "null") for key in keys)


def _by_seed(group: Group) -> list[Run]:
    return sorted(group.runs, key=lambda run: run.settings.get("seed", 0))


def _stored_entrants(in_suite: dict[str, Group], games: Sequence[str]) -> Iterator[Entrant]:
    """On the games that the runs share with this version of the suite."""
    baselines = stored_baselines()
    ids = {
        game: group.settings.get("game.id")
        for game, group in in_suite.items()
        if game in games and group.settings.get("game.rules_version") == baselines.suite_version
    }
    for learner, own in baselines.learners.items():
        if trials := {game: own.games[name] for game, name in ids.items() if name in own.games}:
            yield Entrant(f"{learner} (stored)", learner, trials, own)


def _comparisons(entrants: Sequence[Entrant], games: Sequence[str]) -> list[Comparison]:
    """One for each set of games that is just what some entrant has finished, the largest first."""
    finished = dict.fromkeys(
        tuple(game for game in games if game in own.trials) for own in entrants
    )
    found = []
    for shared in sorted(finished, key=len, reverse=True):
        able = [own for own in entrants if own.trials.keys() >= set(shared)]
        if all(own.stored for own in able):
            continue
        entries = sorted((Entry(own, shared) for own in able), key=lambda entry: -entry.score[0])
        found.append(Comparison(list(shared), entries, [e for e in entrants if e not in able]))
        if len(found) == MOST_COMPARISONS:
            break
    return found
