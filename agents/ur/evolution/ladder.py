"""A whole evolution: its champion, and a rated ladder of the players that it left behind."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final

import numpy as np
from pydantic import Field
from scipy.special import logit

from ludometer.agents.ur.evolution.genomes import HELED_CHAMPION, Genome, Pool, name_of
from ludometer.agents.ur.principles import Filter
from ludometer.envs.prepared import PreparedGame
from ludometer.figure import Figure
from ludometer.measure.logits import ELO_PER_LOGIT
from ludometer.measure.matches import GAME_LIMIT
from ludometer.measure.tournament import Standings, play_match, run_tournament
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings
from ludometer.support.terminal import progress

# Closer players would be hard to tell apart, in 1,000 games or across a table.
_SMALLEST_STEP_ELO: Final = 35


class LadderSettings(Settings):
    rungs: int = Field(ge=1, le=38)
    games: int = Field(ge=2, le=GAME_LIMIT)


class EvolutionSettings(Settings):
    seed: int = Field(ge=0)
    generations: int = Field(ge=1, le=100_000)
    pool: int = Field(ge=2, le=40)
    games: int = Field(ge=2, le=GAME_LIMIT)
    ladder: LadderSettings


@dataclass(frozen=True)
class Leaver:
    """A player that lost its place in the pool."""

    player: str
    generation: int
    vs_champion: Figure


@dataclass(frozen=True)
class Evolution:
    champion: str
    vs_heled: Figure
    pool: list[str]
    leavers: list[Leaver]
    ladder: Standings


def evolve(prepared: PreparedGame, settings: EvolutionSettings) -> Evolution:
    """Evolve a pool. Every figure comes from games that played no part in choosing its player."""
    dice = generator(settings.seed, "evolution", "dice")

    def win_rate(genome: Genome, other: Genome, games: int = settings.games) -> Figure:
        return play_match(prepared, Filter(genome), Filter(other), games, dice).win_rate

    def round_robin(genomes: Iterable[Genome]) -> Standings:
        players = {name_of(genome): Filter(genome) for genome in genomes}
        return run_tournament(prepared, players, settings.ladder.games, int(dice.integers(2**63)))

    genes = generator(settings.seed, "evolution", "genes")
    with progress("Evolving", settings.generations) as advance:
        pool = Pool(settings.pool, lambda genome, other: win_rate(genome, other).value, genes)
        for _ in range(settings.generations):
            pool.breed()
            advance(1)

    # The pool's own results flatter those who were lucky enough to enter it.
    finalists = list(round_robin(pool.members).ratings)
    champion = next(genome for genome in pool.members if name_of(genome) == finalists[0])
    departed = dict.fromkeys(genome for _, genome in pool.departures)
    rates = {genome: win_rate(genome, champion) for genome in departed}
    candidates = {genome: rate for genome, rate in rates.items() if genome != champion}
    return Evolution(
        champion=finalists[0],
        vs_heled=win_rate(champion, HELED_CHAMPION, settings.ladder.games),
        pool=finalists,
        leavers=[Leaver(name_of(genome), when, rates[genome]) for when, genome in pool.departures],
        ladder=round_robin([(), *choose_rungs(candidates, settings.ladder.rungs), champion]),
    )


def choose_rungs(vs_champion: dict[Genome, Figure], rungs: int) -> list[Genome]:
    """Up to `rungs` genomes: each time, the furthest in Elo from the champion and those chosen."""
    # The middle of the interval is never 0 or 1, whose log-odds are infinite.
    middles = [(rate.low + rate.high) / 2 for rate in vs_champion.values()]
    genomes, deficits = list(vs_champion), -ELO_PER_LOGIT * logit(middles)
    chosen: list[Genome] = []
    gaps = deficits
    while len(chosen) < rungs and gaps.max(initial=0) >= _SMALLEST_STEP_ELO:
        furthest = gaps.argmax()
        chosen.append(genomes[furthest])
        gaps = np.minimum(gaps, np.abs(deficits - deficits[furthest]))
    return chosen
