"""Genomes, each a filter's principles in order with no repeats, and a pool that evolves them."""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations
from typing import Final, NamedTuple

import numpy as np

from ludometer.agents.ur.principles import PRINCIPLES

Genome = tuple[str, ...]

# The best player that Joseph Heled's evolution found.
HELED_CHAMPION: Final = ("hit", "safe", "extra", "bear", "frank", "donkey")

# Plays fresh games, and returns the share that the first genome wins.
Contest = Callable[[Genome, Genome], float]


def name_of(genome: Genome) -> str:
    """The genome as a POLICY. With no principles it plays at random."""
    return "+".join(genome) or "random"


def all_genomes() -> Iterator[Genome]:
    """Every genome, shortest first."""
    for length in range(1, len(PRINCIPLES) + 1):
        yield from permutations(PRINCIPLES, length)


def random_genome(rng: np.random.Generator) -> Genome:
    """A genome whose length is uniform too."""
    length = rng.integers(1, len(PRINCIPLES) + 1)
    return tuple(PRINCIPLES[gene] for gene in rng.permutation(len(PRINCIPLES))[:length])


def mutate(genome: Genome, rng: np.random.Generator) -> Genome:
    """The genome with one gene added, removed or changed, each kind as likely as the others."""
    kinds = [kind for kind in (_added(genome), _removed(genome), _changed(genome)) if kind]
    children = kinds[rng.integers(len(kinds))]
    return children[rng.integers(len(children))]


def _added(genome: Genome) -> list[Genome]:
    return [
        (*genome[:place], gene, *genome[place:])
        for place in range(len(genome) + 1)
        for gene in PRINCIPLES
        if gene not in genome
    ]


def _removed(genome: Genome) -> list[Genome]:
    places = range(len(genome)) if len(genome) > 1 else ()
    return [genome[:place] + genome[place + 1 :] for place in places]


def _changed(genome: Genome) -> list[Genome]:
    """If the new gene is in the genome already, the two change places."""
    return [
        tuple({old: new, new: old}.get(gene, gene) for gene in genome)
        for old in genome
        for new in PRINCIPLES
        if new != old
    ]


class Departure(NamedTuple):
    generation: int
    genome: Genome


class Pool:
    """Distinct genomes, with the result of a match between every two of them."""

    def __init__(self, size: int, contest: Contest, rng: np.random.Generator) -> None:
        self._contest, self._rng = contest, rng
        self.generation = 0
        self.departures: list[Departure] = []
        self.members: list[Genome] = []
        while len(self.members) < size:
            if (genome := random_genome(rng)) not in self.members:
                self.members.append(genome)
        # The row's win rate less a half, so that a row's sum is its member's fitness.
        self._margins = np.zeros((size, size))
        for one, other in combinations(range(size), 2):
            margin = contest(self.members[one], self.members[other]) - 0.5
            self._margins[one, other], self._margins[other, one] = margin, -margin

    def breed(self) -> None:
        """One generation. The child and the weakest are judged on each other and on the rest."""
        self.generation += 1
        fitness = self._margins.sum(axis=1)
        child, weakest = self._child(), int(fitness.argmin())
        margins = np.array([self._contest(child, member) - 0.5 for member in self.members])
        if margins.sum() > fitness[weakest] - margins[weakest]:
            self.departures.append(Departure(self.generation, self.members[weakest]))
            self.members[weakest], margins[weakest] = child, 0
            self._margins[weakest], self._margins[:, weakest] = margins, -margins

    def _child(self) -> Genome:
        while True:
            child = mutate(self.members[self._rng.integers(len(self.members))], self._rng)
            if child not in self.members:
                return child
