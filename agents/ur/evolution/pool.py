"""Evolution: a pool of genomes in which a child may take the weakest member's place."""

from collections.abc import Callable
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ludometer.agents.ur.evolution.genomes import Genome, mutate, random_genome

# Plays fresh games, and returns the share that the first genome wins.
Contest = Callable[[Genome, Genome], float]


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
