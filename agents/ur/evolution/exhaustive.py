"""Ranking every filter by its win rate against perfect play: a screen, then a race."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np
from pydantic import Field
from scipy.special import stdtrit

from ludometer.agents.ur.evolution.genomes import HELED_CHAMPION, name_of
from ludometer.agents.ur.evolution.screen import Behaviour, sample_positions, screen
from ludometer.agents.ur.evolution.trials import adjusted_scores
from ludometer.agents.ur.principles import Filter
from ludometer.figure import Figure
from ludometer.measure.intervals import mean
from ludometer.oracle.base import Oracle
from ludometer.policy import Policy
from ludometer.support.arrays import Floats, Ints
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings
from ludometer.support.terminal import progress

# `(entrants, trials) -> scores`, trials × entrants. Those in one trial may share their luck.
Trials = Callable[[Ints, int], Floats]

_ROUNDS: Final = 10
# The chance that the truly best entrant is ever dropped.
_RISK: Final = 0.05
# With fewer trials, a mean is too far from normal for the test.
_FEWEST_TRIALS: Final = 50

# Afterwards the best and Heled's champion each play this share of the race's games.
_REMATCH_SHARE: Final = 0.05


@dataclass(frozen=True)
class Race:
    """Who could not be told from the leader, best first, and each entrant's score per trial."""

    survivors: list[int]
    scores: list[Floats]


def run_race(trials: Trials, entrants: int, budget: int, pacer: int) -> Race:
    """Share about `budget` scores among those still in the race. `pacer` is scored to the end."""
    alive = np.arange(entrants)
    scores = [np.empty(0)] * entrants
    with progress("Playing the leaders", _ROUNDS) as advance:
        for _ in range(_ROUNDS):
            playing = np.union1d(alive, pacer)
            fresh = trials(playing, max(budget // (_ROUNDS * len(playing)), _FEWEST_TRIALS))
            for entrant, column in zip(playing, fresh.T, strict=True):
                scores[entrant] = np.concatenate([scores[entrant], column])
            alive = alive[_contenders(np.array([scores[entrant] for entrant in alive]))]
            advance(1)
            if len(alive) == 1:
                break
    return Race(alive.tolist(), scores)


def _contenders(scores: Floats) -> Ints:
    """The rows that a paired t-test does not put behind the leading row, best first."""
    entrants, trials = scores.shape
    best_first = np.argsort(-scores.mean(axis=1), kind="stable")
    deficits = scores[best_first[0]] - scores[best_first]
    # Any rival in any round might be the one that drops the best, so they all share the risk.
    threshold = stdtrit(trials - 1, 1 - _RISK / (_ROUNDS * max(entrants - 1, 1)))
    errors = deficits.std(axis=1, ddof=1) / np.sqrt(trials)
    contenders: Ints = best_first[deficits.mean(axis=1) <= threshold * errors]
    return contenders


class SearchSettings(Settings):
    screen_games: int = Field(ge=100, le=100_000)
    leaders: int = Field(ge=2, le=20_000)
    race_games: int = Field(ge=4000, le=100_000_000)


@dataclass(frozen=True)
class Contender:
    """Filters that behave alike, named by the shortest, with their figures from the race."""

    player: str
    alike: list[str]
    screen_rank: int
    games: int
    win_rate: Figure
    behind_best: Figure


@dataclass(frozen=True)
class Best:
    player: str
    win_rate: Figure


@dataclass(frozen=True)
class Champion:
    """Where Heled's champion stands. A rank is 1 plus the number of better filters."""

    player: str
    win_rate: Figure
    behind_best: Figure
    rank: Figure
    screen_rank: int


@dataclass(frozen=True)
class Search:
    filters: int
    behaviours: int
    best: Best
    contenders: list[Contender]
    heled: Champion
    notes: list[str]


def search(oracle: Oracle, settings: SearchSettings, seed: int) -> Search:
    """Screen all the filters, race the leaders, and measure the winner on fresh games."""
    rng = generator(seed, "exhaustive")
    behaviours = _screen_twice(oracle, settings.screen_games, rng)
    sizes = np.array([len(behaviour.genomes) for behaviour in behaviours])
    screen_ranks = (1 + sizes.cumsum() - sizes).tolist()
    heled = next(n for n, behaviour in enumerate(behaviours) if HELED_CHAMPION in behaviour.genomes)
    leaders = sorted({*range(min(settings.leaders, len(behaviours))), heled})

    def trials(entrants: Ints, pairs: int) -> Floats:
        genomes = [behaviours[leaders[entrant]].genomes[0] for entrant in entrants]
        return adjusted_scores(oracle, genomes, pairs, rng)

    pacer = leaders.index(heled)
    race = run_race(trials, len(leaders), settings.race_games // 2, pacer)
    winner = race.survivors[0]
    contenders = [
        Contender(
            name_of(behaviours[leaders[entrant]].genomes[0]),
            alike=[name_of(genome) for genome in behaviours[leaders[entrant]].genomes[1:]],
            screen_rank=screen_ranks[leaders[entrant]],
            games=2 * len(race.scores[entrant]),
            win_rate=_adjusted(race.scores[entrant]),
            behind_best=_adjusted(race.scores[winner] - race.scores[entrant]),
        )
        for entrant in race.survivors
    ]
    # The race's winner has had more than its share of luck, so its figure needs games of its own.
    pairs = int(_REMATCH_SHARE * settings.race_games / 2)
    best, champion = trials(np.array([winner, pacer]), pairs).T
    unraced_ahead = int(sizes[settings.leaders : heled].sum())
    return Search(
        filters=int(sizes.sum()),
        behaviours=len(behaviours),
        best=Best(contenders[0].player, _adjusted(best)),
        contenders=contenders,
        heled=Champion(
            name_of(HELED_CHAMPION),
            win_rate=_adjusted(champion),
            behind_best=_adjusted(best - champion),
            rank=rank_of(pacer, race, sizes[leaders], unraced_ahead),
            screen_rank=screen_ranks[heled],
        ),
        notes=_caveats(race, settings.leaders, len(behaviours), unraced_ahead),
    )


def _screen_twice(oracle: Oracle, games: int, rng: np.random.Generator) -> list[Behaviour]:
    """A filter's true regret is on its own positions. The first screen's best comes close."""

    def screen_on(policy: Policy) -> list[Behaviour]:
        return screen(oracle, sample_positions(oracle, policy, games // 2, rng), games // 2 * 2)

    return screen_on(Filter(screen_on(oracle)[0].genomes[0]))


def _adjusted(scores: Floats) -> Figure:
    return mean(scores, "oracle-adjusted")


def rank_of(pacer: int, race: Race, sizes: Ints, unraced_ahead: int) -> Figure:
    """The pacer's rank, from counting only those clearly ahead to all those not clearly behind."""
    leads = [_adjusted(scores - race.scores[pacer][: len(scores)]) for scores in race.scores]
    ahead = np.array([(lead.value, lead.low, lead.high) for lead in leads]) > 0
    value, low, high = 1 + unraced_ahead + sizes @ ahead
    return Figure(value, low, high, "oracle-adjusted")


def _caveats(race: Race, leaders: int, behaviours: int, unraced_ahead: int) -> list[str]:
    notes = []
    if leaders < behaviours and max(race.survivors) >= leaders / 2:
        notes.append(
            "A contender came from the lower half of the screen's leaders, so one may have been "
            "left out. Raise search.leaders."
        )
    if unraced_ahead:
        notes.append(
            f"The rank of Heled's champion counts {unraced_ahead:,} filters that only the screen "
            "put ahead of it, and its interval takes no account of the screen's errors."
        )
    return notes
