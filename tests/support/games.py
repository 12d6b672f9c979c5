"""Small games whose values can be worked out by hand, and the built-in ones at test size."""

from pathlib import Path

from ludometer import CHANCE, OVER, make_game, prepare
from ludometer.envs.registry import GAMES

ROOT = Path(__file__).parents[2]
# Examples written again as a `Game`. They test that form, and need no compiling.
FORMS = Path(__file__).parent / "game_forms"
PIG = f"{FORMS}/pig.py:Pig"
REINFORCE = f"{ROOT / 'examples' / 'own_learner.py'}:Reinforce"

# Settings that keep every registered game quick.
SMALL = {name: {} for name in GAMES} | {
    "ur": {"pieces": 2},
    "ur_blitz": {"pieces": 2},
    "ur_masters": {"pieces": 2},
    "custom": {"path": PIG, "args": {"goal": 10}},
    "openspiel": {"id": "kuhn_poker"},
    "suite": {"id": "nim"},
}


def small_game(name):
    return make_game(name, **SMALL[name])


def example(path, **args):
    """Always as a `Game`, wherever that form of it is kept."""
    folder = FORMS if (FORMS / path.partition(":")[0]).exists() else ROOT / "examples"
    return make_game("custom", path=f"{folder}/{path}", args=args)


def engine_of(game):
    return prepare(game).engine


def oracle_of(game):
    return prepare(game).require_oracle()


class Drawn:
    """A game given as its graph: a state maps to a mover and successors, or to an outcome.

    Chance successors are `(state, probability)` pairs. The start is the first state.
    """

    perfect_information = True
    num_actions = 4

    def __init__(self, graph, roles=("first", "second"), **attributes):
        self.graph, self.roles = graph, roles
        vars(self).update(attributes)

    def start(self):
        return next(iter(self.graph))

    def mover(self, state):
        return self.graph[state][0]

    def chances(self, state):
        return [(move, chance) for move, (_, chance) in enumerate(self.graph[state][1])]

    def actions(self, state):
        return range(len(self.graph[state][1]))

    def step(self, state, move):
        mover, successors = self.graph[state]
        return successors[move][0] if mover == CHANCE else successors[move]

    def outcome(self, state):
        return self.graph[state][1]

    def observe(self, state, player):
        return [float(state == other) for other in self.graph]


DUEL_ENDS = {"first wins": (OVER, (1, 0)), "second wins": (OVER, (0, 1))}


def coin_toss():
    return Drawn({"toss": (CHANCE, [("first wins", 0.5), ("second wins", 0.5)]), **DUEL_ENDS})


def shootout(**attributes):
    """Each in turn fires well (hitting 1 in 2) or badly (1 in 4). The first wins 2/3 at best."""
    graph = {}
    for player, (me, other) in enumerate([("first", "second"), ("second", "first")]):
        graph[me] = (player, [f"{me} well", f"{me} badly"])
        graph[f"{me} well"] = (CHANCE, [(f"{me} wins", 1 / 2), (other, 1 / 2)])
        graph[f"{me} badly"] = (CHANCE, [(f"{me} wins", 1 / 4), (other, 3 / 4)])
    return Drawn(graph | DUEL_ENDS, **attributes)
