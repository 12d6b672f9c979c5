import numpy as np
import pytest

from ludometer import make_game, sb3_vec_env
from ludometer.envs import aec_env, gym_env, gym_vector_env, make_batch
from ludometer.envs.adapters.canvas import Canvas
from ludometer.envs.bang import picture as bang
from ludometer.envs.bang.kernels import table_of
from ludometer.envs.bang.table import HAND
from support.games import FORMS

PIG = make_game("custom", path=f"{FORMS}/pig.py:Pig", args={"goal": 10})


@pytest.mark.parametrize("game", ["blackjack", "blackjack2", "ur", "ur_masters", "bang", PIG])
def test_frames_have_one_size_and_follow_the_game(game):
    env = gym_env(game, render_mode="rgb_array")
    _, info = env.reset(seed=1)
    first = env.render()
    env.step(np.flatnonzero(info["action_mask"])[-1])
    assert (first.shape, first.dtype) == (env.render().shape, np.uint8) == ((480, 640, 3), np.uint8)
    assert not np.array_equal(first, env.render())


def test_every_adapter_draws_the_same_deal():
    single = gym_env("blackjack", render_mode="rgb_array")
    vector = gym_vector_env("blackjack", 1, render_mode="rgb_array")
    aec = aec_env("blackjack", render_mode="rgb_array")
    sb3 = sb3_vec_env("blackjack", 1, render_mode="rgb_array")
    for env in (single, vector, aec):
        env.reset(seed=3)
    sb3.seed(3)
    sb3.reset()
    for frame in (vector.render()[0], aec.render(), sb3.render()):
        assert np.array_equal(frame, single.render())


def test_bangs_picture_shows_a_hand_to_its_holder_alone():
    game = make_game("bang")
    dealt = make_batch(game, 1, seed=0).state(0)
    swapped = table_of(dealt).copy()
    mine, theirs = (np.flatnonzero(swapped.place == HAND + seat) for seat in swapped.seat_of[1:3])
    count = min(len(mine), len(theirs))
    mine, theirs = mine[:count], theirs[:count]
    swapped.place[mine], swapped.place[theirs] = swapped.place[theirs], swapped.place[mine]

    def frame(state, player):
        bang.draw(canvas := Canvas(), game, state, player)
        return canvas.frame()

    assert np.array_equal(frame(dealt, 0), frame(swapped.tobytes(), 0))
    assert not np.array_equal(frame(dealt, 1), frame(swapped.tobytes(), 1))


@pytest.mark.parametrize("text", ["", "\x1b[2J\t碁", "word " * 5000, "line\n" * 500])
def test_any_text_can_be_drawn(text):
    canvas = Canvas()
    canvas.page(text)
    assert np.array_equal(canvas.frame(), Canvas().frame()) == (not text)
