"""The regret of every filter on one sample of positions.

Three things make that cheap. Positions whose moves the principles rank alike are one *pattern*.
A filter's *behaviour*, the moves that it keeps in each pattern, follows from its prefix's in one
look-up. And filters with the same behaviour stay alike whatever is added to them.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

import numpy as np
from numpy.typing import NDArray

from ludometer.agents.ur.evolution.genomes import Genome, all_genomes
from ludometer.agents.ur.principles import PRINCIPLES, move_scores
from ludometer.batch import Batch
from ludometer.envs.ur.rules import MAX_PIECES
from ludometer.game import OVER
from ludometer.oracle.base import Oracle
from ludometer.policy import Decisions, Policy, choose, combine, has_choice, substitute
from ludometer.support.arrays import Floats, Ints

# A set of a pattern's moves, as bits. There is at most one move for each piece.
MoveSets = NDArray[np.uint8]

_SETS: Final = 1 << MAX_PIECES
_MOVE_BITS: Final = (1 << np.arange(MAX_PIECES)).astype(np.uint8)
# Sets × moves: whether the set holds the move.
_MEMBERS: Final = np.arange(_SETS)[:, None] & _MOVE_BITS != 0
_RANK_BITS: Final = MAX_PIECES.bit_length()
_RANK_SHIFTS: Final = _RANK_BITS * np.arange(len(PRINCIPLES), dtype=np.int32)


@dataclass(frozen=True)
class Behaviour:
    """Filters that keep the same moves in every sampled position, shortest first."""

    genomes: list[Genome]
    # The win rate given away per sampled game.
    regret: float


def sample_positions(
    oracle: Oracle, policy: Policy, games: int, rng: np.random.Generator
) -> Iterator[Decisions]:
    """The choices that `policy` meets against perfect play, in `games` games in each seat."""
    for seat in range(2):
        both = combine(substitute([oracle, oracle], seat, policy))
        batch = Batch(oracle.engine, games, rng)
        while len(rows := np.flatnonzero(batch.movers != OVER)):
            decisions = batch.decisions(rows)
            yield decisions[(decisions.players == seat) & has_choice(decisions.masks)]
            batch.step(rows, choose(both, decisions, rng))


def screen(oracle: Oracle, positions: Iterator[Decisions], games: int) -> list[Behaviour]:
    """Every filter, grouped by behaviour, the least regret first. `games` gave the positions."""
    patterns, losses = _patterns(oracle, positions)
    successors, regrets = _explore(patterns, losses / games)
    reached: dict[Genome, int] = {(): 0}
    members: dict[int, list[Genome]] = {}
    for genome in all_genomes():
        reached[genome] = successors[reached[genome[:-1]]][genome[-1]]
        members.setdefault(reached[genome], []).append(genome)
    behaviours = [Behaviour(genomes, regrets[number]) for number, genomes in members.items()]
    return sorted(behaviours, key=lambda behaviour: behaviour.regret)


def _patterns(oracle: Oracle, positions: Iterator[Decisions]) -> tuple[NDArray[np.int32], Floats]:
    """The distinct patterns, and what each of their moves loses in all. Both patterns × moves."""
    parts = [_ranked_moves(oracle, decisions) for decisions in positions]
    moves, losses = map(np.concatenate, zip(*parts, strict=True))
    # As one value a row, which sorts many times faster than rows do.
    rows = moves.view(f"V{moves.strides[0]}").ravel()
    _, firsts, pattern_of = np.unique(rows, return_index=True, return_inverse=True)
    return moves[firsts], np.column_stack([np.bincount(pattern_of, loss) for loss in losses.T])


def _ranked_moves(oracle: Oracle, decisions: Decisions) -> tuple[NDArray[np.int32], Floats]:
    """Each move's ranks under all the principles, packed, and its loss. 0 pads both.

    The moves are sorted by their ranks, so that which piece makes a move does not matter.
    """
    actions = np.argsort(~decisions.masks, axis=1, kind="stable")[:, :MAX_PIECES]
    legal = np.take_along_axis(decisions.masks, actions, axis=1)
    scores = np.take_along_axis(move_scores(decisions), actions[:, None], axis=2)
    ranks = np.zeros(scores.shape, np.int8)
    for move in range(MAX_PIECES):
        ranks += (scores >= scores[:, :, move, None]) & legal[:, move, None, None]
    moves = (ranks << _RANK_SHIFTS[:, None]).sum(axis=1, dtype=np.int32)

    values = np.take_along_axis(oracle.action_values(decisions), actions, axis=1)
    losses = np.where(legal, values.max(axis=1, keepdims=True) - values, 0)
    order = np.argsort(moves, axis=1)
    return np.take_along_axis(moves, order, axis=1), np.take_along_axis(losses, order, axis=1)


def _kept_by(ranks: NDArray[np.int8]) -> MoveSets:
    """Patterns × sets, flat: what one principle keeps of each set."""
    offered = ranks[:, None] * _MEMBERS
    best = (offered == offered.max(axis=2, keepdims=True)) & _MEMBERS
    kept: MoveSets = np.packbits(best, axis=2, bitorder="little").ravel()
    return kept


def _explore(
    patterns: NDArray[np.int32], losses: Floats
) -> tuple[list[dict[str, int]], list[float]]:
    """Per behaviour: the one that each principle turns it into, and its regret. 0 is random's."""
    kept_by = {
        principle: _kept_by((patterns >> shift & (1 << _RANK_BITS) - 1).astype(np.int8))
        for principle, shift in zip(PRINCIPLES, _RANK_SHIFTS, strict=True)
    }
    mean_loss = (losses @ _MEMBERS.T / _MEMBERS.sum(axis=1).clip(min=1)).ravel()
    starts: Ints = np.arange(len(patterns)) * _SETS
    numbers: dict[bytes, int] = {}
    successors: list[dict[str, int]] = []
    regrets: list[float] = []

    def visit(kept: MoveSets, unused: frozenset[str]) -> int:
        key = hashlib.sha256(kept.data).digest()
        if key not in numbers:
            number = numbers[key] = len(numbers)
            cells = starts + kept
            regrets.append(float(mean_loss.take(cells).sum()))
            # What a principle has kept is tied under it for good, so a second use changes nothing.
            successors.append(dict.fromkeys(PRINCIPLES, number))
            for principle in sorted(unused):
                narrowed = kept_by[principle].take(cells)
                successors[number][principle] = visit(narrowed, unused - {principle})
        return numbers[key]

    visit(((patterns > 0) @ _MOVE_BITS).astype(np.uint8), frozenset(PRINCIPLES))
    return successors, regrets
