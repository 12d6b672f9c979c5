"""Dice games scored in points, on which no default was tuned."""

from itertools import combinations

from ludometer import CHANCE, OVER


class ShutTheBox:
    """Roll two dice and shut tiles that add up to them, until you cannot. Shut tiles score."""

    roles = ("player",)
    perfect_information = True

    def __init__(self, tiles=9):
        self.tiles = range(1, tiles + 1)
        subsets = (s for size in range(1, 5) for s in combinations(self.tiles, size))
        self.moves = [frozenset(subset) for subset in subsets if 2 <= sum(subset) <= 12]
        self.num_actions, self.outcome_bounds = len(self.moves), (0, sum(self.tiles))

    def start(self):
        return frozenset(), 0

    def mover(self, state):
        return CHANCE if not state[1] else 0 if self.actions(state) else OVER

    def chances(self, state):
        return [(roll, (6 - abs(roll - 7)) / 36) for roll in range(2, 13)]

    def actions(self, state):
        shut, roll = state
        return [n for n, move in enumerate(self.moves) if sum(move) == roll and not move & shut]

    def step(self, state, move):
        shut, roll = state
        return (shut | self.moves[move], 0) if roll else (shut, move)

    def outcome(self, state):
        return [sum(state[0])]

    def observe(self, state, player):
        return [*(tile in state[0] for tile in self.tiles), state[1] / 12]


class SoloPig:
    """A few turns of Pig, for the most points. A state is (turns left, banked, stake, rolling)."""

    roles = ("player",)
    num_actions = 2
    perfect_information = True

    def __init__(self, turns=3, most=200):
        self.turns, self.most, self.outcome_bounds = turns, most, (0, most)

    def start(self):
        return self.turns, 0, 0, True

    def mover(self, state):
        turns, banked, stake, rolling = state
        return OVER if not turns or banked + stake >= self.most else CHANCE if rolling else 0

    def chances(self, state):
        return [(face, 1 / 6) for face in range(1, 7)]

    def actions(self, state):
        return 0, 1

    def step(self, state, move):
        turns, banked, stake, rolling = state
        if rolling and move > 1:
            return turns, banked, stake + move, False
        if rolling:
            return turns - 1, banked, 0, True
        return (turns, banked, stake, True) if move else (turns - 1, banked + stake, 0, True)

    def outcome(self, state):
        return [min(state[1] + state[2], self.most)]

    def observe(self, state, player):
        turns, banked, stake, _ = state
        return [turns / self.turns, banked / 50, stake / 50]
