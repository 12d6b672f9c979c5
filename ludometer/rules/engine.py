"""The engine of compiled `Rules`: a state is its row."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ludometer.engine import Engine
from ludometer.game import State
from ludometer.rules import machine
from ludometer.rules.declarations import MOVER
from ludometer.rules.game import RulesGame, rows_of, scratch
from ludometer.scale import scale_of
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations


class RulesEngine(Engine):
    game: RulesGame

    def encode(self, states: Sequence[State]) -> Codes:
        return rows_of(states) if states else np.empty((0, self.game.width), np.int32)

    def decode(self, codes: Codes) -> list[State]:
        return [row.tobytes() for row in codes]

    def numbering(self) -> Callable[[Codes], Ints]:
        """By a 64-bit digest, which two of a million states share once in ten million times."""
        factors = np.random.default_rng(0).integers(2**64, size=self.game.width, dtype=np.uint64)

        def digests(codes: Codes) -> Ints:
            sums = np.zeros(len(codes), np.uint64)
            _add_products(np.ascontiguousarray(codes), factors, sums)
            return sums.view(np.int64)

        return digests

    def movers(self, codes: Codes) -> Ints:
        return codes[:, MOVER].astype(np.int64)

    def masks(self, codes: Codes) -> Bools:
        masks = np.zeros((len(codes), self.game.num_actions), np.bool_)
        machine.fill_masks(self.game.machine, np.ascontiguousarray(codes), masks)
        if counter := self.game.machine.counter:
            masks[codes[:, counter] >= self.game.machine.max_moves] = False
        return masks

    def step(self, codes: Codes, actions: Ints) -> Codes:
        return self.step_over(codes.copy(), actions)

    def step_over(self, codes: Codes, actions: Ints) -> Codes:
        game, rows, moves = self.game, np.ascontiguousarray(codes), np.ascontiguousarray(actions)
        game.require_no_fault(rows, *machine.step_rows(game.machine, rows, moves, scratch()))
        return rows

    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        game, rows = self.game, codes.copy()
        game.require_no_fault(rows, *machine.settle_rows(game.machine, rows, rng, scratch()))
        return rows

    def branch(self, codes: Codes, limits: Ints) -> tuple[Ints, Floats, Codes]:
        origins, moves, chances = self.game.moves(np.ascontiguousarray(codes))
        kept = (np.bincount(origins, minlength=len(codes)) <= limits)[origins]
        return origins[kept], chances[kept], self.step_over(codes[origins[kept]], moves[kept])

    def outcomes(self, codes: Codes) -> Floats:
        game, scale = self.game, scale_of(self.game)
        shares, rows = np.zeros((len(codes), len(game.roles))), np.ascontiguousarray(codes)
        machine.fill_outcomes(game.machine, rows, float(scale.low), float(scale.span), shares)
        return shares

    def observe(self, codes: Codes, players: Ints) -> Observations:
        return self.game.observations(np.ascontiguousarray(codes), np.ascontiguousarray(players))


@machine.kernel
def _add_products(
    rows: machine.Rows, factors: NDArray[np.uint64], sums: NDArray[np.uint64]
) -> None:
    for at in range(len(rows)):
        total = np.uint64(0)
        for column in range(len(factors)):
            # Folding the high bits down keeps a difference in those alone from losing its weight.
            word = np.uint64(np.uint32(rows[at, column]))
            total += (word ^ word >> np.uint64(16)) * factors[column]
        sums[at] = total
