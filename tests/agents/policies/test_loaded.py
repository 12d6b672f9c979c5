import numpy as np
import pytest
from torch import nn

from ludometer import OVER, InputError, evaluate, load_policy, make_game, prepare, save_policy
from ludometer.envs import gym_env, make_batch
from ludometer.policy import probabilities, random_policy, sample
from support.games import FORMS

KUHN = make_game("custom", path=f"{FORMS}/kuhn_poker.py:Kuhn")


def assert_acts_as_in_a_batch(game, policy, *, tell_role):
    batch, rng = make_batch(game, 6, seed=0), np.random.default_rng(0)
    roles = prepare(game).game.roles
    for _ in range(25):
        batch.reset(np.flatnonzero(batch.movers == OVER))
        decisions = batch.decisions(rows := np.flatnonzero(batch.movers != OVER))
        answers = probabilities(policy, decisions)
        for row, player in enumerate(decisions.players):
            role = roles[player] if tell_role else None
            action = policy.act(decisions.observations[row], decisions.masks[row], role=role)
            assert answers[row, action] > 0
        batch.step(rows, sample(random_policy(decisions), rng))


@pytest.mark.parametrize(
    ("game", "name"),
    [
        ("blackjack2", "oracle"),
        (KUHN, "oracle"),
        (make_game("ur", pieces=2), "oracle"),
        ("ur_masters", "hit+safe+extra"),
        ("bang", "scripted"),
    ],
)
def test_one_observation_gets_the_move_that_its_state_would(game, name):
    assert_acts_as_in_a_batch(game, load_policy(game, name), tell_role=False)


@pytest.mark.parametrize(("game", "tell_role"), [("blackjack2", 0), ("bang", 0), ("ur", 1)])
def test_each_role_is_played_by_its_own_network(game, tell_role, tmp_path):
    prepared = prepare(game)
    shape = prepared.engine.observation_size, prepared.game.num_actions
    networks = {role: nn.Sequential(nn.Linear(*shape)) for role in prepared.game.roles}
    save_policy(game, networks, tmp_path)
    assert_acts_as_in_a_batch(game, load_policy(game, tmp_path), tell_role=tell_role)


def test_a_mixed_policy_is_sampled_from_the_given_generator():
    observation, info = gym_env("blackjack").reset(seed=0)
    policy = load_policy("blackjack", "oracle@0.5")

    def actions():
        rng = np.random.default_rng(0)
        return [policy.act(observation, info["action_mask"], rng=rng) for _ in range(400)]

    assert actions() == actions()
    assert abs(np.mean(actions()) - 0.5) == pytest.approx(0.25, abs=0.07)


def test_what_cannot_be_played_from_an_observation_is_refused():
    observation, info = gym_env("blackjack").reset(seed=0)
    oracle = load_policy("blackjack", "oracle")
    with pytest.raises(InputError, match="cannot be told from this observation"):
        oracle.act(observation - 0.5, info["action_mask"])
    with pytest.raises(InputError, match="one observation"):
        oracle.act(observation[None], info["action_mask"])


def test_a_loaded_oracle_and_random_player_are_still_known_for_what_they_are():
    ur = make_game("ur", pieces=2)
    for name in ("oracle", "random"):
        result = evaluate(ur, load_policy(ur, name), opponents=load_policy(ur, "oracle"), games=200)
        assert result.roles["first"]["agent"].method == "exact"
