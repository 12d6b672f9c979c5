import numpy as np
import pytest

from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.ur.engine import UrEngine
from ludometer.envs.ur.game import Ur, UrBlitz, UrMasters
from support.ur import label, random_states


@pytest.mark.parametrize("game", [Ur(), UrBlitz(), UrMasters(pieces=3)], ids=label)
def test_the_engine_agrees_with_a_loop_over_the_game(game):
    engine, loop = UrEngine(game), LoopEngine(game)
    codes = random_states(game, games=3, seed=2)
    untouched, looped = codes.copy(), loop.encode(engine.decode(codes))
    players = np.arange(len(codes)) // 2 % 2

    for method in ("movers", "masks", "outcomes"):
        assert np.array_equal(getattr(engine, method)(codes), getattr(loop, method)(looped))
    assert np.array_equal(engine.observe(codes, players), loop.observe(looped, players))

    settled = engine.settle(codes, np.random.default_rng(3))
    assert engine.decode(settled) == loop.decode(loop.settle(looped, np.random.default_rng(3)))

    rows, actions = np.nonzero(engine.masks(codes))
    after = engine.step(codes[rows], actions)
    assert engine.decode(after) == loop.decode(loop.step(looped[rows], actions))
    assert np.array_equal(codes, untouched)


def test_no_states_give_empty_answers():
    engine = UrEngine(Ur())
    codes = engine.start(0)
    assert engine.masks(engine.settle(codes, np.random.default_rng(0))).shape == (0, 16)
    assert engine.observe(codes, codes).shape == (0, engine.observation_size)
