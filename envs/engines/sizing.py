"""How many states a game has at the least, from how seldom random walks through it meet.

This is Chao's bound on the number of species (Biometrics 43, 1987), with walks as the samples: if
`once` states are met by one walk and `twice` by two, at least `once² / (2 twice)` are met by none.
It counts states rather than paths, so transpositions and cycles cannot inflate it, and uneven
sampling only lowers it.
"""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, MutableSequence, Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np

from ludometer.envs.engines.expansion import Expander, Key
from ludometer.envs.validation.contract import FAULTS, checked_step, rules_error
from ludometer.envs.validation.mutation import can_change
from ludometer.game import CHANCE
from ludometer.support.arrays import Bools, Ints

LONGEST_WALK = 400
_REPLAYS = 24
# Walks meet most near their starts, which hides how wide the game grows. So the bound is also
# taken with these many first moves left out.
_SKIPS = (0, 2, 4, 8, 16, 32, 64, 128)


class Size(NamedTuple):
    """What walks have shown of a game's states."""

    # The game is all but sure to have this many.
    fewest: int
    # More walks are unlikely to prove more than this.
    provable: int


class Walks(ABC):
    """Random walks, each from one of the nodes `starts`."""

    _most_steps = 2**20

    def __init__(self, starts: range) -> None:
        self._starts = starts
        self._rng = random.Random(0)
        self._walks: list[Walk] = []
        self._steps = 0

    def fewest_states(self, steps: int, limit: int) -> int:
        """A bound from `steps`, and from more for as long as they might prove it past `limit`."""
        while (
            size := self.size(steps)
        ).fewest <= limit < size.provable and steps < self._most_steps:
            steps *= 2
        return size.fewest

    def size(self, steps: int) -> Size:
        """Walk on until there have been `steps` in all."""
        walks = self._walks
        while self._steps < steps:
            walks.append(self._walk(self._rng.choice(self._starts)))
            self._steps += len(walks[-1].hashes)
        hashes = np.concatenate([walk.hashes for walk in walks])
        owners = np.arange(len(walks)).repeat([len(walk.hashes) for walk in walks])
        depths = np.arange(len(owners)) - owners.searchsorted(owners)
        order = np.lexsort((owners, hashes))

        tallies = []
        for skip in _SKIPS:
            rows = order[depths[order] >= skip]
            # A row for each walk that met each state. A collision of hashes only lowers the bound.
            rows = rows[_changes(hashes[rows]) | _changes(owners[rows])]
            firsts = np.flatnonzero(_changes(hashes[rows]))
            meetings = np.diff(firsts, append=len(rows))
            tallies.append(_Tally(len(firsts), rows[firsts[meetings == 1]], (meetings == 2).sum()))
        tally = max(tallies, key=lambda tally: tally.fewest(clump=1))
        if not len(tally.lone):
            return Size(tally.seen, tally.seen)
        replayed = self._rng.choices(tally.lone.tolist(), k=_REPLAYS)
        clump = 2 * float(np.mean([self._overlap(walks[owners[r]], depths[r]) for r in replayed]))
        telling = [other for other in tallies if 3 * len(other.lone) >= len(tally.lone)]
        return Size(tally.fewest(clump), max(other.provable(clump) for other in telling))

    def _overlap(self, walk: "Walk", depth: int) -> int:
        """How many states another walk shares with this one, if they meet at `depth`."""
        other = self._walk(walk.start, walk.moves[:depth])
        return len(set(walk.hashes[depth:]).intersection(other.hashes[depth:]))

    @abstractmethod
    def _walk(self, start: int, opening: Sequence[int] = ()) -> "Walk":
        """Play the opening and then at random. All chance moves are alike, to reach more states."""


class Survey(Walks):
    """Walks by a game's own methods."""

    def __init__(
        self,
        expander: Expander,
        starts: range,
        key_of: Callable[[int], Key],
        route_to: Callable[[int], list[int]],
    ) -> None:
        super().__init__(starts)
        self._expander, self._key_of, self._route_to = expander, key_of, route_to

    def share_among(self, listed: Container[Key], steps: int) -> float:
        """Of the distinct states that walks of `steps` in all meet, the share that is `listed`."""
        met: set[Key] = set()
        while steps > 0:
            steps -= len(self._walk(self._rng.choice(self._starts), visit=met.add).hashes)
        return sum(key in listed for key in met) / len(met)

    def _walk(
        self, start: int, opening: Sequence[int] = (), visit: Callable[[Key], None] | None = None
    ) -> "Walk":
        game, cap, walk = self._expander.game, self._expander.cap, Walk(start, [], [])
        state, made = self._key_of(start) if cap else (self._key_of(start), 0)
        # The first state belongs to the listing, which must not be left to find it changed.
        guarded, menu_of, chance = can_change(state), self._expander.menu, self._rng.random
        try:
            for depth in range(LONGEST_WALK):
                walk.hashes.append(hash((state, made)))
                if visit:
                    visit((state, made) if cap else state)
                mover = game.mover(state)
                if not (moves := menu_of(state, mover, made).moves):
                    break
                move = opening[depth] if depth < len(opening) else moves[int(chance() * len(moves))]
                state = checked_step(game, state, move) if guarded else game.step(state, move)
                made += bool(cap) and mover != CHANCE
                walk.moves.append(move)
        except FAULTS as error:
            raise rules_error(error, state, self._route_to(start) + walk.moves) from error
        return walk


class Walk(NamedTuple):
    start: int
    moves: list[int]
    hashes: MutableSequence[int]


class _Tally(NamedTuple):
    """Walks that meet share `clump` states, so `twice` is that much less sure than a count."""

    seen: int
    # A row for each state that one walk met.
    lone: Ints
    twice: int

    def fewest(self, clump: float) -> int:
        return self._chao(self.twice + 4 * sqrt(self.twice * clump) + 10 * clump)

    def provable(self, clump: float) -> int:
        return self._chao(max(self.twice - sqrt(self.twice * clump), 1e-3))

    def _chao(self, twice: float) -> int:
        return int(self.seen + len(self.lone) ** 2 / (2 * twice))


def _changes(values: Ints) -> Bools:
    return np.diff(values, prepend=values[:1] - 1).astype(np.bool_)
