import random

import gymnasium
import numpy as np
import pettingzoo
import pytest

from ludometer import CHANCE, OVER, InputError, check_game, make_game, solve
from ludometer.batch import Batch
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.engines.tabulation import tabulate
from support.games import DUEL_ENDS, PIG, Drawn, shootout


class Count:
    """Count to 6 in ones and twos. Each subclass breaks one rule, from 3 on."""

    roles, num_actions, perfect_information = ("player",), 2, True

    def start(self):
        return 0

    def mover(self, state):
        return OVER if state >= 6 else 0

    def actions(self, state):
        return [0, 1]

    def step(self, state, move):
        return state + move + 1

    def outcome(self, state):
        return [state == 6]

    def observe(self, state, player):
        return [state]


def broken(**methods):
    def from_three(name, wrong):
        right = getattr(Count, name)
        return lambda self, state, *rest: wrong() if state >= 3 else right(self, state, *rest)

    return type("Broken", (Count,), {name: from_three(name, f) for name, f in methods.items()})()


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (broken(actions=list), "no legal action"),
        (broken(actions=lambda: [0, 2]), "from 0 to 1"),
        (broken(actions=lambda: [0, 0]), "each once"),
        (broken(mover=lambda: 5), "not a player's index"),
        (broken(mover=lambda: None), "not a player's index"),
        (broken(step=list), "unhashable"),
        (broken(step=random.random), "unequal states"),
        (broken(step=lambda: 1 / 0), r"ZeroDivisionError.*test_checks\.py"),
        (broken(observe=lambda: [1, 2]), "2 numbers here, and had 1"),
        (broken(observe=lambda: [float("nan")]), "finite"),
    ],
)
def test_a_bug_is_named_with_the_moves_that_reach_it(game, message):
    with pytest.raises(InputError, match=rf"after the moves \[0, 1\], in state 3: .*{message}"):
        check_game(game)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (broken(outcome=lambda: [-1]), "from 0 to 1"),
        (broken(outcome=lambda: {0: 1}), "a list with a number for each player"),
        (broken(outcome=lambda: 1), "a list with a number for each player"),
        (shootout(chances=lambda _: {0: 0.5, 1: 0.5}), r"\(move, probability\) pairs"),
        (Drawn({0: (CHANCE, [("first wins", 0.5), ("second wins", 0.4)])} | DUEL_ENDS), "0.9, not"),
        (Drawn({0: (0, ["first wins", 1]), 1: (1, [1])} | DUEL_ENDS), r"\[1\].*can never end"),
        (shootout(roles="first"), "a tuple"),
        (shootout(max_moves=0), "max_moves is 0"),
        (object(), "not a game.*actions are numbers.*Rules"),
        (broken(actions=lambda: ["hit", "stand"]), "'hit' is not a whole number.*numbers.*Rules"),
        (broken(actions=lambda: [[0, 1]]), r"\[0, 1\] is not a whole number.*Rules"),
        (gymnasium.make("FrozenLake-v1"), "but a Gymnasium environment.*Rules"),
        (pettingzoo.AECEnv(), "but a PettingZoo environment.*Rules"),
        (Count, r"Give an object of it: Count\(\)"),
    ],
)
def test_a_game_is_checked_on_first_use(game, message):
    with pytest.raises(InputError, match=message):
        solve(game)


def test_a_mutated_state_is_caught():
    class Box:
        total = 0

        def __eq__(self, other):
            return self.total == other.total

        def __hash__(self):
            return 0

    class Mutating(Count):
        def start(self):
            return Box()

        def mover(self, state):
            return super().mover(state.total)

        def step(self, state, move):
            state.total += 1
            return state

        def observe(self, state, player):
            return [state.total]

    with pytest.raises(InputError, match=r"at the start.*mutated"):
        check_game(Mutating())


def test_a_game_that_counts_for_ever_is_caught():
    endless = type("Endless", (Count,), {"mover": lambda self, state: 0})()
    with pytest.raises(InputError, match="random play has not ended"):
        check_game(endless)


def test_tabulation_names_a_deep_bug_too():
    with pytest.raises(InputError, match=r"after the moves \[0, 1\], in state 3: player 0 has no"):
        tabulate(broken(actions=list))


def reach_three(engine):
    batch, row = Batch(engine, 1, np.random.default_rng(0)), np.arange(1)
    for action in (0, 1):
        batch.step(row, [action])
    batch.observe(row, row)
    batch.outcomes(row)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (broken(actions=list), "no legal action"),
        (broken(actions=lambda: [-1]), "from 0 to 1"),
        (broken(mover=lambda: OVER, outcome=lambda: [-1]), "from 0 to 1"),
        (broken(mover=lambda: 1 / 0), "ZeroDivisionError"),
    ],
)
def test_a_game_too_large_to_list_is_checked_as_it_is_played(game, message):
    with pytest.raises(InputError, match=rf"after the moves \[0, 1\], in state 3: .*{message}"):
        reach_three(LoopEngine(game))


@pytest.mark.parametrize("engine", [LoopEngine, lambda game: GraphEngine(game, tabulate(game))])
@pytest.mark.parametrize(
    ("observe", "message"),
    [(lambda: [1, 2], "2 numbers"), (lambda: [np.inf], "finite"), (lambda: 1 / 0, "Division")],
)
def test_every_observation_is_checked_when_it_is_read(engine, observe, message):
    with pytest.raises(InputError, match=rf"after the moves \[0, 1\], in state 3: .*{message}"):
        reach_three(engine(broken(observe=observe)))


def test_tabulation_stops_at_its_limit():
    with pytest.raises(InputError, match="more than 5 states"):
        tabulate(Count(), limit=5)


@pytest.mark.filterwarnings("error")
def test_an_observation_that_merges_unlike_states_gets_a_warning():
    check_game(Count())
    check_game("blackjack")
    check_game(make_game("custom", path=PIG, args={"goal": 12}))
    graph = {
        "fork": (0, ["left", "right"]),
        "left": (0, ["first wins", "second wins"]),
        "right": (0, ["second wins", "first wins"]),
    }
    check_game(Drawn(graph | DUEL_ENDS))
    with pytest.warns(
        UserWarning, match="merges states whose best actions differ, such as 'left' and 'right'"
    ):
        check_game(Drawn(graph | DUEL_ENDS, observe=lambda state, player: [state == "fork"]))


def test_the_warning_says_when_it_is_the_cap_that_is_hidden():
    graph = {
        "choose": (0, ["walk", "gamble"]),
        "walk": (0, ["win", "choose"]),
        "gamble": (CHANCE, [("win", 0.5), ("loss", 0.5)]),
        "win": (OVER, [1]),
        "loss": (OVER, [0]),
    }
    with pytest.warns(UserWarning, match="state 'choose' depend on how many of max_moves"):
        check_game(Drawn(graph, roles=("solo",), max_moves=3))
