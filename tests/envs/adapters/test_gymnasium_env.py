import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

from ludometer import InputError, make_game
from ludometer.envs import aec_env, gym_env, gym_vector_env


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_argument_is_a_type_error_and_still_bad_input(make):
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'rnaks'.*'ranks'") as caught:
        make("ludometer/Blackjack-v0", rnaks=5)
    assert isinstance(caught.value, InputError)
    with pytest.raises(InputError) as caught:
        make_game("blackjack", ranks=0)
    assert not isinstance(caught.value, TypeError)


def test_a_game_won_before_the_first_choice_is_paid_whatever_the_action():
    env = gym_vector_env("blackjack2", 200, role="dealer")
    env.reset(seed=0)
    player_is_bust = ~env.action_masks()[:, 1]
    assert player_is_bust.any()
    assert env.step(np.ones(200, int))[1][player_is_bust].all()


def peer(size):
    """Gymnasium's own vector env, over single envs."""
    return gymnasium.vector.SyncVectorEnv([lambda: gym_env("blackjack2", role="dealer")] * size)


def test_a_list_of_seeds_deals_as_gymnasiums_own_vector_env_does():
    seeds = [5, 3, 5, *range(20, 37)]
    ours, _ = gym_vector_env("blackjack2", 20, role="dealer").reset(seed=seeds)
    assert np.array_equal(ours, peer(20).reset(seed=seeds)[0])


def test_a_list_of_seeds_fixes_the_whole_of_play():
    def rewards(seeds):
        env = gym_vector_env("blackjack2", 3)
        env.reset(seed=seeds)
        return [env.step(np.zeros(3, int))[1].tolist() for _ in range(40)]

    assert rewards([1, None, 3]) == rewards([1, None, 3]) != rewards([1, None, 4])


@pytest.mark.parametrize("seed", [7, list(range(100, 120))])
def test_a_reset_mask_deals_only_its_games(seed):
    env, other = gym_vector_env("blackjack2", 20, role="dealer"), peer(20)
    before, _ = env.reset(seed=0)
    other.reset(seed=0)
    mask = np.arange(20) % 2 == 0
    after, _ = env.reset(seed=seed, options={"reset_mask": mask})
    expected, _ = other.reset(seed=seed, options={"reset_mask": mask})
    assert np.array_equal(after[~mask], before[~mask])
    assert np.array_equal(after[mask], expected[mask])


def test_a_game_reset_by_mask_is_played_on_the_next_step():
    env, stay = gym_vector_env("blackjack", 8), np.zeros(8, int)
    env.reset(seed=0)
    assert env.step(stay)[2].all()
    mask = np.arange(8) < 3
    env.reset(options={"reset_mask": mask})
    assert np.array_equal(env.step(stay)[2], mask)


@pytest.mark.parametrize(
    "arguments",
    [{"seed": [1, 2]}, {"seed": -1}, {"seed": 0.5}, {"options": {"reset_mask": [0, 1, 2]}}],
)
def test_bad_seeds_and_masks_are_refused(arguments):
    with pytest.raises(InputError):
        gym_vector_env("blackjack", 3).reset(**arguments)


@pytest.mark.parametrize(
    "use",
    [
        lambda env: env.step(0),
        lambda env: env.last(),
        lambda env: env.observe("player_0"),
        lambda env: env.render(),
        lambda env: next(iter(env.agent_iter())),
    ],
)
def test_an_aec_env_asks_to_be_reset(use):
    env = aec_env("blackjack2")
    assert not hasattr(env, "agents")
    with pytest.raises(ResetNeeded, match=r"call reset\(\)"):
        use(env)
