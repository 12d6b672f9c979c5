"""A sound game with a switch for each kind of flaw, and its analysis by brute force."""

from functools import cache

from ludometer import CHANCE, OVER

RACE = f"{__file__}:Race"
WALK, LEAP, STUMBLE = range(3)


class Race:
    """Walk one step, or leap none or two. Reach the goal first, or lead when the moves run out.

    A toss says who starts. A state is (whose turn, moves left, positions, what chance decides).
    """

    perfect_information = True
    num_actions = 3

    def __init__(
        self,
        goal=6,
        moves=10,
        head_start=0,
        stumble=False,
        windfall=0,
        draw_within=0,
        max_moves=None,
        points=False,
        roles=("red", "blue"),
        words=("walk", "leap", "stumble", "steps"),
    ):
        vars(self).update(locals())
        self.roles = tuple(roles)
        self.outcome_bounds = (-2 * goal, 2 * goal) if points else (0, 1)

    def start(self):
        return 0, self.moves, (self.head_start, 0), "toss"

    def mover(self, state):
        turn, left, places, pending = state
        return CHANCE if pending else OVER if not left or max(places) >= self.goal else turn

    def chances(self, state):
        return [(0, 0.5), (1, 0.5)]

    def actions(self, state):
        if state[2][state[0]] == self.goal - 1:
            return [WALK]
        return [WALK, LEAP, STUMBLE] if self.stumble else [WALK, LEAP]

    def step(self, state, move):
        turn, left, places, pending = state
        if pending == "toss":
            return move, left, self._moved(places, move, self.windfall), None
        if not pending and move == LEAP:
            return turn, left, places, "leap"
        steps = 2 * move if pending else move == WALK
        return 1 - turn, left - 1, self._moved(places, turn, steps), None

    def outcome(self, state):
        margin = state[2][0] - state[2][1]
        if self.points:
            return margin, -margin
        return (0.5, 0.5) if abs(margin) <= self.draw_within else (margin > 0, margin < 0)

    def observe(self, state, player):
        turn, left, places, pending = state
        own, other = places[player] / self.goal, places[1 - player] / self.goal
        return [turn == player, left / self.moves, own, other, pending == "leap"]

    def describe(self, state, move):
        return f"chance {move}" if state[3] else self.words[move]

    def render(self, state, player):
        return f"{self.roles[player]}: {state[2]}, {state[1]} moves left"

    def stats(self, state):
        return {self.words[3]: sum(state[2])}

    def _moved(self, places, player, steps):
        return tuple(place + steps * (own == player) for own, place in enumerate(places))


class BruteForce:
    """Expectimax for a duel without cycles, which shares no code with the oracle."""

    def __init__(self, game):
        self.game, self.value = game, cache(self._value)

    def _value(self, state):
        """To the first player."""
        game, mover = self.game, self.game.mover(state)
        if mover == OVER:
            return game.outcome(state)[0]
        if mover == CHANCE:
            return sum(p * self.value(game.step(state, move)) for move, p in game.chances(state))
        return (min if mover else max)(self.value(game.step(state, a)) for a in game.actions(state))

    def best(self, state):
        value, game = self.value(state), self.game
        return [a for a in game.actions(state) if self.value(game.step(state, a)) == value]

    def games(self, accuracies=(1, 1), state=None):
        """Every game as (probability, [(state, action), ...], last state)."""
        game, state = self.game, state or self.game.start()
        if (mover := game.mover(state)) == OVER:
            yield 1, [], state
            return
        if mover == CHANCE:
            moves = game.chances(state)
        else:
            best, legal, accuracy = self.best(state), game.actions(state), accuracies[mover]
            moves = [
                (a, accuracy * (a in best) / len(best) + (1 - accuracy) / len(legal)) for a in legal
            ]
        for move, chance in moves:
            for p, rest, end in self.games(accuracies, game.step(state, move)) if chance else ():
                yield chance * p, [(state, move)] * (mover != CHANCE) + rest, end


class Blindfolded:
    """An oracle's values, without its being known for one."""

    def __init__(self, oracle):
        self.engine, self.values = oracle.engine, oracle.values
        self.action_values = oracle.action_values
