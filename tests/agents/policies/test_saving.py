from collections import OrderedDict

import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.vec_env import VecNormalize
from torch import nn

from ludometer import InputError, evaluate, load_policy, prepare, save_policy, sb3_vec_env

SEEN = prepare("blackjack2").engine.observation_size


def win_rates(policy):
    return [figures["agent"].value for figures in evaluate("blackjack2", policy).roles.values()]


@pytest.mark.medium
@pytest.mark.parametrize("algorithm", [MaskablePPO, A2C, DQN])
@pytest.mark.parametrize("normalised", [False, True])
def test_a_saved_model_plays_as_the_model_does(algorithm, normalised, tmp_path):
    env = sb3_vec_env("blackjack2", 64)
    env.seed(0)
    if normalised:
        (env := VecNormalize(env, clip_obs=2)).reset()
    model = algorithm("MlpPolicy", env, seed=0)
    save_policy("blackjack2", model, tmp_path)
    assert win_rates(tmp_path) == win_rates(model)


def test_layers_may_have_names_and_a_wrong_reading_is_named(tmp_path):
    stays = nn.Linear(SEEN, 2).requires_grad_(False)
    stays.weight[:], stays.bias[:] = 0, torch.tensor([1, 0])
    network = nn.Sequential(OrderedDict(scores=stays))
    save_policy("blackjack2", network, tmp_path)
    assert win_rates(tmp_path) == win_rates(lambda decisions: [0] * len(decisions))
    with pytest.raises(InputError, match="unknown reading 'sample'"):
        save_policy("blackjack2", network, tmp_path, reading="sample")
    with pytest.raises(InputError, match="cannot store"):
        save_policy("blackjack2", nn.Sequential(nn.ReLU()), tmp_path)


def test_a_network_for_each_role_is_stored_and_stored_again(tmp_path):
    torch.manual_seed(0)
    networks = {
        role: nn.Sequential(nn.Linear(SEEN, 8), nn.LayerNorm(8), nn.LeakyReLU(0.3), nn.Linear(8, 2))
        for role in ("player", "dealer")
    }

    def by_hand(role):
        def play(decisions):
            scores = networks[role](torch.tensor(decisions.observations)).detach()
            return scores.softmax(1).numpy()

        return play

    save_policy("blackjack2", networks, tmp_path / "a", reading="softmax")
    save_policy("blackjack2", load_policy("blackjack2", tmp_path / "a"), tmp_path / "b")
    wanted = win_rates({role: by_hand(role) for role in networks})
    assert win_rates(tmp_path / "b") == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("random", "needs no saving"),
        (nn.Sequential(nn.Linear(SEEN, 5)), "does not fit"),
        ({"player": nn.Sequential(nn.Linear(SEEN, 2))}, "for each role"),
    ],
)
def test_what_cannot_be_stored_is_refused(policy, message, tmp_path):
    with pytest.raises(InputError, match=message):
        save_policy("blackjack2", policy, tmp_path)
    assert not list(tmp_path.iterdir())
