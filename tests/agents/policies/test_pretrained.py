"""The agents that come with the package."""

import gymnasium
import numpy as np
import pytest
from torch import nn

import ludometer.envs  # noqa: F401
from ludometer import InputError, evaluate, load_policy, make_game, save_policy, tournament, train
from support.games import ROOT, shootout


def test_each_file_is_a_megabyte_or_less():
    sizes = [file.stat().st_size for file in (ROOT / "agents/pretrained").glob("*/*.safetensors")]
    assert len(sizes) == 2
    assert max(sizes) <= 1_000_000


@pytest.mark.parametrize(
    ("name", "settings"), [("blackjack", {}), ("ur", {"pieces": 2}), ("ur_blitz", {})]
)
def test_any_other_game_is_refused(name, settings):
    with pytest.raises(InputError, match="ur and bang at their default settings"):
        load_policy(make_game(name, **settings), "pretrained")


def test_a_run_of_that_name_is_still_the_users_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_policy(shootout(), nn.Sequential(nn.Linear(8, 4)), "pretrained")
    assert evaluate(shootout(), "pretrained").roles == evaluate(shootout(), "./pretrained").roles


@pytest.mark.medium
def test_urs_agent_beats_a_good_scripted_player():
    for name, games in (("pretrained", 40), ("pretrained:search0", 400)):
        (match,) = tournament("ur", [name, "hit+safe+extra"], games=games)["matches"]
        assert match["win_rate"].low > 0.5


@pytest.mark.medium
def test_a_role_trains_against_it_and_it_plays_in_an_environment(tmp_path):
    brief = {
        "steps": 64,
        "games": 20,
        "curve": {"points": 1, "games": 2},
        "opponents": "pretrained",
    }
    args = {"envs": 16, "n_steps": 4, "parts": 1, "batch_size": 16, "hidden": [8]}
    result = train("bang", args=args, protocol={"imitation_scale": 0}, out=tmp_path, **brief)
    assert result["kept_stage"] == "response"
    # A random Sheriff wins about one game in fifty among trained players.
    assert result.roles["sheriff"]["agent_random"].value <= 0.15

    env, rng = gymnasium.make("ludometer/Ur-v0", opponents="pretrained"), np.random.default_rng(0)
    (_, info), over = env.reset(seed=0), False
    while not over:
        _, reward, over, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
    assert reward == 0


@pytest.mark.slow
def test_they_are_as_strong_as_the_docs_say():
    ur = evaluate("ur", "pretrained", games=2500).roles.values()
    assert np.mean([figures["agent"].value for figures in ur]) >= 0.489
    own, scripted = (
        [
            figures["agent"].value
            for figures in evaluate("bang", name, opponents="scripted").roles.values()
        ]
        for name in ("pretrained", "scripted")
    )
    assert np.mean(own) - np.mean(scripted) >= 0.06
