import copy

import numpy as np
import pytest

from ludometer import CHANCE, InputError
from ludometer.envs.engines.loop import LoopEngine, draw_chance


class Counter:
    """A state counts the moves so far."""

    roles, num_actions, perfect_information = ("player",), 2, True

    def __init__(self, odds=(), seen=(0,)):
        self.odds, self.seen = odds, seen

    def start(self):
        return 0

    def mover(self, state):
        return CHANCE if self.odds else 0

    def chances(self, state):
        return self.odds

    def step(self, state, move):
        return state + 1

    def observe(self, state, player):
        return self.seen


@pytest.mark.parametrize("pair", [tuple, list])
def test_chances_that_are_changed_in_place_are_read_and_checked_again(pair):
    game, rng = Counter([pair([0, 1.0]), pair([1, 0.0])]), np.random.default_rng(0)

    def set_odds(*chances):
        for move, chance in enumerate(chances):
            if pair is list:
                game.odds[move][1] = chance
            else:
                game.odds[move] = (move, chance)

    assert draw_chance(game, 0, rng) == 0
    set_odds(0.0, 1.0)
    assert draw_chance(game, 0, rng) == 1
    set_odds(0.5, 1.0)
    engine = LoopEngine(game)
    with pytest.raises(InputError, match=r"sum to 1\.5"):
        engine.settle(engine.start(1), rng)


def test_a_chance_move_is_where_one_uniform_number_falls_in_the_list():
    game, rng = Counter([(7, 0.25), (5, 0), (3, 0.5), (9, 0.25)]), np.random.default_rng(0)
    wanted = [[7, 3, 3, 9][int(4 * number)] for number in np.random.default_rng(0).random(100)]
    assert [draw_chance(game, 0, rng) for _ in wanted] == wanted


def test_a_long_route_is_copied_and_packed_whole():
    engine, moves = LoopEngine(Counter()), np.random.default_rng(0).integers(2, size=(3000, 1))
    codes = engine.start(1)
    for move in moves:
        codes = engine.step(codes, move)
    packed = engine.pack(copy.deepcopy(codes))
    assert (packed["moves"].tolist(), packed["ends"].tolist()) == (moves.ravel().tolist(), [3000])
    assert engine.decode(engine.unpack(packed)) == [3000]


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_an_observation_is_read_as_numpy_would_read_it(kind):
    seen = kind([True, 3, 0.1, np.float32(0.3), np.bool_(True), 2**40 + 1])
    engine = LoopEngine(Counter(seen=seen))
    found = engine.observe(engine.start(2), np.zeros(2, np.int64))
    assert np.array_equal(found, np.array([seen, seen], np.float32))
