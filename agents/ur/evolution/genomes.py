"""A genome is a filter's principles: an ordered list with no repeats."""

from collections.abc import Iterator
from itertools import permutations
from typing import Final

import numpy as np

from ludometer.agents.ur.principles import PRINCIPLES

Genome = tuple[str, ...]

# The best player that Joseph Heled's evolution found.
HELED_CHAMPION: Final = ("hit", "safe", "extra", "bear", "frank", "donkey")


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
