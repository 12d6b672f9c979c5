"""Games that test a searcher, and positions to ask it about."""

import numpy as np

from ludometer import CHANCE, OVER, make_game
from ludometer.batch import Batch
from ludometer.playout import following, turns
from ludometer.policy import Decisions, random_policy
from support.games import PIG


def pig(goal):
    return make_game("custom", path=PIG, args={"goal": goal})


class Race:
    """Three players race to `goal`: walk one step, roll for 0 or 3, or push the next one back."""

    roles = ("first", "second", "third")
    num_actions = 3
    perfect_information = True

    def __init__(self, goal=4, rounds=4):
        self.goal, self.turns = goal, 3 * rounds

    def start(self):
        return (0, (0, 0, 0), False)

    def mover(self, state):
        turn, places, rolling = state
        if max(places) >= self.goal or turn == self.turns:
            return OVER
        return CHANCE if rolling else turn % 3

    def chances(self, state):
        return [(0, 0.6), (3, 0.4)]

    def actions(self, state):
        turn, places, _ = state
        return (0, 1, 2) if places[(turn + 1) % 3] else (0, 1)

    def step(self, state, move):
        turn, places, rolling = state
        if not rolling and move == 1:
            return (turn, places, True)
        who, steps = (turn, move) if rolling else (turn, 1) if move == 0 else (turn + 1, -1)
        moved = tuple(place + steps * (p == who % 3) for p, place in enumerate(places))
        return (turn + 1, moved, False)

    def outcome(self, state):
        leaders = [place == max(state[1]) for place in state[1]]
        return [leads / sum(leaders) for leads in leaders]

    def observe(self, state, player):
        return [state[0], *state[1], state[2], player]


class Lottery:
    """Take a sure `prize`, or throw `dice` dice, one at a time, for their share of the most."""

    roles = ("player",)
    num_actions = 2
    perfect_information = True

    def __init__(self, dice, sides, prize=0.25):
        self.dice, self.sides, self.prize = dice, sides, prize

    def start(self):
        return "choose"

    def mover(self, state):
        if state == "choose":
            return 0
        return OVER if state == "sure" or state[0] == self.dice else CHANCE

    def chances(self, state):
        return [(face, 1 / self.sides) for face in range(self.sides)]

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        return ("sure", (0, 0))[move] if state == "choose" else (state[0] + 1, state[1] + move)

    def outcome(self, state):
        return [self.prize if state == "sure" else state[1] / self.dice / (self.sides - 1)]

    def observe(self, state, player):
        return [state == "choose"]


class DrawnLottery(Lottery):
    chances = None

    def draw(self, state, rng):
        return int(rng.integers(self.sides))


def choices(engine, games, seed=0):
    """Every decision with a choice in some games of random play."""
    rng = np.random.default_rng(seed)
    batch, met = Batch(engine, games, rng), []

    def decide(rows):
        met.append(batch.decisions(rows[batch.masks[rows].sum(axis=1) > 1])._codes)
        return following(random_policy, batch, rng)(rows)

    list(turns(batch, decide))
    return at(engine, np.concatenate(met), rng)


def at(engine, codes, rng=None):
    rng = rng or np.random.default_rng(0)
    return Decisions(engine, codes, engine.movers(codes), engine.masks(codes), rng)
