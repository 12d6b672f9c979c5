"""One suite over the whole registry: every adapter, for every game."""

import warnings
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from ludometer import CHANCE, OVER, Batch, InputError, sb3_vec_env
from ludometer.envs import aec_env, gym_env, gym_vector_env, make_batch
from ludometer.envs.engines.loop import LoopEngine, draw_chance
from ludometer.envs.registry import GAMES
from ludometer.envs.validation.checks import check_rules
from ludometer.game import describe, role_names
from ludometer.policy import choose, random_policy
from support.games import SMALL, coin_toss, engine_of, shootout, small_game

ROW = np.array([0])

# The checkers play illegal actions, and advise on style.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module", params=GAMES)
def game(request):
    return small_game(request.param)


def test_the_rules_keep_the_contract(game):
    check_rules(game)
    assert engine_of(game).decode(engine_of(game).start(1)) == [game.start()]


def test_gymnasium_and_sb3_accept_every_role(game):
    for role in role_names(game):
        check_env(gym_env(game, role=role, render_mode="ansi"), skip_close_check=True)
        sb3_check_env(gym_env(game, role=role))


@pytest.mark.parametrize("name", [name for name, entry in GAMES.items() if entry.gym_id])
def test_gym_make(name):
    env_id = f"ludometer/{GAMES[name].gym_id}"
    check_env(gymnasium.make(env_id, **SMALL[name]).unwrapped)
    observations, _ = gymnasium.make_vec(env_id, 3, **SMALL[name]).reset(seed=0)
    assert len(observations) == 3


def test_pettingzoo_accepts(game):
    api_test(aec_env(game), num_cycles=200)
    seed_test(partial(aec_env, game), num_cycles=50)


def pick(observation, mask):
    """A varied but fixed choice, so that no generator is shared with chance."""
    legal = np.flatnonzero(mask)
    return int(legal[int(observation @ np.arange(len(observation))) % len(legal)])


def fixed_policy(decisions):
    return [pick(*pair) for pair in zip(decisions.observations, decisions.masks, strict=True)]


def by_the_rules(game, seed):
    """Each decision of one game as (player, observation, mask, action), and its outcome."""
    rng, state, turns = np.random.default_rng(seed), game.start(), []
    while (mover := game.mover(state)) != OVER:
        if mover == CHANCE:
            move = draw_chance(game, state, rng)
        elif len(turns) == getattr(game, "max_moves", None):
            return turns, [0] * len(game.roles)
        else:
            seen = np.array(game.observe(state, mover), np.float32)
            mask = np.isin(np.arange(game.num_actions), game.actions(state))
            move = pick(seen, mask)
            turns.append((mover, seen.tolist(), mask.tolist(), move))
        assert describe(game, state, move)
        state = game.step(state, move)
    return turns, list(game.outcome(state))


@pytest.mark.parametrize("seed", range(4))
def test_batch_and_pettingzoo_play_the_same_game_as_the_rules(game, seed):
    turns, outcome = by_the_rules(game, seed)
    batch, env = make_batch(game, 1, seed=seed), aec_env(game, render_mode="ansi")
    env.reset(seed=seed)
    for player, seen, mask, action in turns:
        assert batch.movers[0] == env.possible_agents.index(env.agent_selection) == player
        shown = env.observe(env.agent_selection)
        assert (
            batch.decisions(ROW).observations[0].tolist() == shown["observation"].tolist() == seen
        )
        assert batch.masks[0].tolist() == shown["action_mask"].tolist() == mask
        batch.step(ROW, [action])
        env.step(action)
    assert env.render()
    assert batch.outcomes(ROW)[0].tolist() == list(env.rewards.values()) == outcome


@pytest.mark.parametrize("seed", range(4))
def test_gymnasium_and_sb3_play_the_same_game_as_the_rules(game, seed):
    turns, outcome = by_the_rules(game, seed)
    for role in role_names(game):
        player = game.roles.index(role)
        choices = [turn[1:] for turn in turns if turn[0] == player and sum(turn[2]) > 1]
        single = gym_env(game, role=role, opponents=fixed_policy)
        vector = gym_vector_env(game, 1, role=role, opponents=fixed_policy)
        sb3 = sb3_vec_env(game, 1, role=role, opponents=fixed_policy)
        sb3.seed(seed)
        shown = [single.reset(seed=seed)[0], vector.reset(seed=seed)[0][0], sb3.reset()[0]]
        forced_step = (shown[0].tolist(), [True] + [False] * (game.num_actions - 1), 0)
        for seen, mask, action in choices or [forced_step]:
            masks = [single.action_masks(), vector.action_masks()[0], sb3.action_masks()[0]]
            assert [array.tolist() for array in shown] == [seen] * 3
            assert [array.tolist() for array in masks] == [mask] * 3
            one, many, ours = single.step(action), vector.step([action]), sb3.step([action])
            shown = [one[0], many[0][0], ours[0][0]]
        assert [one[1], many[1][0], ours[1][0]] == [outcome[player]] * 3
        assert [one[2] or one[3], many[2][0] or many[3][0], ours[2][0]] == [True] * 3
        assert ours[3][0]["terminal_observation"].tolist() == one[0].tolist()


def play_on(batch, moves, rng):
    for _ in range(moves):
        batch.reset(np.flatnonzero(batch.movers == OVER))
        rows = np.flatnonzero(batch.movers != OVER)
        batch.step(rows, choose(random_policy, batch.decisions(rows), rng))
    return [batch.state(row) for row in range(len(batch))], batch.lengths.tolist()


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])
def test_a_restored_batch_carries_on_exactly(game, make_engine):
    first, second = (Batch(make_engine(game), 5, np.random.default_rng(seed)) for seed in (1, 2))
    play_on(first, 12, np.random.default_rng(3))
    snapshot = first.snapshot()
    assert all(array.dtype.kind in "iufb" for array in snapshot.values())
    second.restore(snapshot)
    ahead = [play_on(batch, 12, np.random.default_rng(4)) for batch in (first, second)]
    assert ahead[0] == ahead[1]


@pytest.mark.parametrize("action", [2, -1, 4, 0.5])
def test_an_illegal_action_raises_and_changes_nothing(action):
    batch = make_batch(shootout(), 2, seed=0)
    with pytest.raises(InputError, match=r"illegal|whole-number"):
        batch.step(np.arange(2), [0, action])
    assert batch.lengths.tolist() == [0, 0]


def test_in_gymnasium_an_illegal_action_warns_and_loses():
    env = gym_env(shootout())
    env.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        _, reward, terminated, _, info = env.step(3)
    assert (reward, terminated, info["illegal_action"]) == (0, True, True)
    assert "illegal" in str(caught[0].message)


def test_a_capped_game_is_a_truncation_won_by_nobody():
    env = gym_vector_env(shootout(max_moves=1), 400)
    env.reset(seed=0)
    _, rewards, terminated, truncated, _ = env.step(np.zeros(400, int))
    assert (terminated != truncated).all()
    assert 150 < truncated.sum() < 250
    assert rewards.tolist() == terminated.tolist()
    _, rewards, terminated, truncated, _ = env.step(np.full(400, 3))  # the step that deals anew
    assert not np.any([rewards, terminated, truncated])


def test_episodes_count_the_games_that_a_role_wins_without_moving():
    env = gym_vector_env("blackjack2", 20_000, role="dealer", opponents={"player": "oracle"})
    _, info = env.reset(seed=0)
    playing, wins, rng = np.ones(env.num_envs, bool), 0, np.random.default_rng(0)
    while playing.any():
        actions = rng.integers(2, size=env.num_envs) * info["action_mask"][:, 1]
        _, rewards, terminated, _, info = env.step(actions)
        wins, playing = wins + rewards[playing].sum(), playing & ~terminated
    assert wins / env.num_envs == pytest.approx(14443 / 40320, abs=0.012)


def test_a_game_of_pure_chance_works_in_pettingzoo():
    api_test(aec_env(coin_toss()), num_cycles=10)


@pytest.mark.parametrize("seed", [-1, "one", 0.5])
def test_a_batch_refuses_a_bad_seed(seed):
    with pytest.raises(InputError, match="give a whole number from 0"):
        make_batch("blackjack", 1, seed=seed)
