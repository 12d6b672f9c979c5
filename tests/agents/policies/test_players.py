import runpy
import shutil

import numpy as np
import pytest
import torch
from stable_baselines3 import DQN

from ludometer import InputError, OracleCallback, evaluate, load_policy, make_game
from ludometer.envs import gym_env
from ludometer.storage.array_files import read_arrays, write_arrays
from support.games import ROOT
from support.running import TINY, ludometer


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    ludometer("train", folder, *TINY)
    return folder


@pytest.fixture
def policy_file(trained, tmp_path):
    return shutil.copy(trained / "policy.safetensors", tmp_path / "policy.safetensors")


def win_rate(policy):
    return evaluate("blackjack", policy)["roles"]["player"]["agent"].value


def test_a_noisy_oracle_runs_from_random_to_optimal():
    rates = [win_rate(f"oracle@{p}") for p in (0, 0.5, 1)]
    assert [rates[0], rates[2]] == pytest.approx([127 / 672, 89 / 210])
    assert rates == sorted(set(rates))


def test_any_policy_can_be_a_users_function_or_be_diluted(trained, tmp_path):
    (file := tmp_path / "mine.py").write_text("def stay(decisions): return [0] * len(decisions)")
    stays = win_rate(lambda decisions: [0] * len(decisions))
    assert win_rate(f"{file}:stay") == win_rate(f"{file}:stay@1") == stays
    assert win_rate(f"{trained}@0") == win_rate("ludometer.policy:random_policy")
    assert win_rate("oracle@0.5@0.5") == pytest.approx(win_rate("oracle@0.25"))
    swept = shutil.copytree(trained, tmp_path / "opponents-oracle@0.5")
    assert win_rate(swept) == win_rate(trained) != win_rate(f"{trained}@0.5")
    with pytest.raises(InputError, match="Did you mean 'stay'"):
        win_rate(f"{file}:sty")
    file.write_text(file.read_text().replace("stay", "response"))  # also the name of a stage
    assert win_rate(f"{file}:response") == stays
    file.write_text("")
    with pytest.raises(InputError, match="There are none"):
        win_rate(f"{file}:stay")


def test_a_policy_loads_as_itself():
    policy = load_policy("blackjack", "random")
    assert load_policy("blackjack", policy) is policy


@pytest.mark.parametrize("name", ["oracle@", "oracle@2", "oracle@nan", "scripted", "", "x" * 999])
def test_a_bad_name_is_refused(name):
    with pytest.raises(InputError, match=r"oracle@0\.9"):
        load_policy("blackjack", name)


@pytest.mark.parametrize("game", [make_game("blackjack2"), make_game("blackjack", dealer_stands=7)])
def test_a_policy_for_another_game_is_refused_by_name(trained, game):
    with pytest.raises(InputError, match=r"trained for blackjack \(.*dealer_stands=6\), not for"):
        load_policy(game, trained)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-10],
        lambda data: data[:-10] + bytes([data[-10] ^ 1]) + data[-9:],
        lambda data: data.replace(b"greedy", b"greedz"),
        lambda data: b"\x80\x04N.",
    ],
)
def test_a_damaged_policy_is_refused_by_name(policy_file, damage):
    policy_file.write_bytes(damage(policy_file.read_bytes()))
    with pytest.raises(InputError, match=r"policy\.safetensors is damaged"):
        load_policy("blackjack", policy_file.parent)


def test_later_formats_and_layouts_are_refused(policy_file):
    header, arrays = read_arrays(policy_file, 2)
    for change, message in [
        ({"format": 3}, "Upgrade"),
        ({"game": header["game"] | {"layout_version": 2}}, "version 2 of blackjack's observations"),
        ({"readings": ["afterstate"]}, "does not hold networks that fit"),
    ]:
        write_arrays(policy_file, header | change, arrays)
        with pytest.raises(InputError, match=message):
            load_policy("blackjack", policy_file.parent)


def test_loading_leaves_the_global_generators_alone(trained):
    before = torch.get_rng_state()
    load_policy("blackjack", trained)
    assert torch.equal(before, torch.get_rng_state())


def test_the_callback_logs_true_figures_and_does_not_disturb_training():
    def learn(callback):
        model = DQN("MlpPolicy", gym_env("blackjack"), learning_starts=20, seed=0)
        return model.learn(200, callback=callback)

    curve = OracleCallback("blackjack", every=80, games=10)
    watched, alone = learn(curve), learn(None)
    assert all(map(torch.equal, watched.policy.parameters(), alone.policy.parameters()))
    assert [point["step"] for point in curve.points] == [0, 80, 160, 200]
    by_predict = win_rate(lambda d: watched.predict(d.observations, deterministic=True)[0])
    assert curve.points[-1]["agent"] == win_rate(watched) == by_predict
    with pytest.raises(InputError, match="do not fit"):
        evaluate(make_game("blackjack", ranks=5), watched)


@pytest.mark.medium
@pytest.mark.parametrize(("example", "most"), [("own_policy", 0.07), ("own_training", 0.02)])
def test_the_examples_run(example, most, capsys):
    path = ROOT / "examples" / f"{example}.py"
    runpy.run_path(str(path))
    assert 0 <= np.float64(capsys.readouterr().out.split()[-1]) < most
    assert len(path.read_text().splitlines()) < 30
