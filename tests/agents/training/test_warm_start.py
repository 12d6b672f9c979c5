import shutil

import numpy as np
import pytest
from torch import nn

from ludometer import InputError, evaluate, prepare, save_policy
from ludometer.agents.training.plan import plan
from ludometer.api.train import train, training_settings
from ludometer.cli.main import main
from ludometer.storage.array_files import read_arrays
from support.games import ROOT
from support.running import TINY, ludometer, read_curve, read_result

STILL = "agent.lr=1e-12"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    ludometer("train", folder, "game=blackjack2", *TINY, "snapshots=true", "seed=3")
    return folder


def weights(folder, file="weights.safetensors"):
    return read_arrays(folder / file, 99)[1]


def last_point(folder, stage, role="dealer"):
    return [row for row in read_curve(folder) if (row["stage"], row["role"]) == (stage, role)][-1]


def test_a_run_carries_on_with_the_settings_networks_and_steps_of_another(first, tmp_path):
    result = ludometer("train", tmp_path, f"start_from={first}", STILL)
    expected = read_result(first)["config"] | {"start_from": str(first)}
    expected["agent"]["lr"] = 1e-12
    assert [*result["config"].pop("player_versions")] == ["start_from"]
    assert result["config"] == expected

    before, after = weights(first), weights(tmp_path)
    selfplay = [name for name in before if name.startswith("0/")]
    assert any("value_net" in name for name in selfplay)
    for name in selfplay:
        np.testing.assert_allclose(after[name], before[name], atol=1e-8)
    ended, began = last_point(first, "selfplay"), read_curve(tmp_path)[1]
    assert (began["step"], began["regret"]) == (ended["step"], ended["regret"])
    assert last_point(tmp_path, "response_dealer")["step"] == str(3 * 2048)


@pytest.mark.medium
def test_a_run_that_starts_from_another_resumes_exactly(first, tmp_path):
    def stop(point):
        if point["step"] == 4096:
            raise KeyboardInterrupt

    settings = {"start_from": first, "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        train("blackjack2", out=tmp_path / "broken", callback=stop, **settings)
    for name in ("broken", "whole"):
        train("blackjack2", out=tmp_path / name, **settings)
    assert read_curve(tmp_path / "broken") == read_curve(tmp_path / "whole")


@pytest.mark.medium
def test_a_snapshot_is_the_policy_of_its_point_and_can_be_started_from(first, tmp_path):
    names = sorted(path.name for path in (first / "snapshots").iterdir())
    assert names == sorted({f"{row['stage']}-{row['step']}" for row in read_curve(first)})
    point = last_point(first, "response_dealer")
    snapshot = first / "snapshots" / f"response_dealer-{point['step']}"
    regret = evaluate("blackjack2", snapshot, games=2).roles["dealer"]["regret"].value
    assert regret == pytest.approx(float(point["regret"]))

    ludometer("train", tmp_path, "game=blackjack2", *TINY, f"start_from={snapshot}")
    assert read_curve(tmp_path)[1]["regret"] == point["regret"]


@pytest.mark.slow
def test_snapshots_do_not_change_a_run(first, tmp_path):
    ludometer("train", tmp_path, "game=blackjack2", *TINY, "seed=3")
    assert read_curve(tmp_path) == read_curve(first)
    assert not (tmp_path / "snapshots").exists()


@pytest.mark.slow
def test_each_role_carries_on_against_given_opponents_without_the_weights_file(first, tmp_path):
    source = shutil.copytree(first, tmp_path / "released")
    (source / "weights.safetensors").unlink()
    ludometer("train", tmp_path / "on", f"start_from={source}", "opponents=random", STILL)
    before, after = (weights(folder, "policy.safetensors") for folder in (source, tmp_path / "on"))
    assert before.keys() == after.keys()
    for name, array in before.items():
        np.testing.assert_allclose(after[name], array, atol=1e-8)


@pytest.mark.slow
def test_a_users_learner_carries_on(tmp_path):
    learner = ["agent=custom", f"agent.path={ROOT}/examples/own_learner.py:Reinforce"]
    ludometer("train", tmp_path / "a", *learner, "steps=8192", "curve.points=1", "curve.games=10")
    ludometer("train", tmp_path / "b", f"start_from={tmp_path / 'a'}")
    assert read_curve(tmp_path / "b")[0]["agent"] == read_curve(tmp_path / "a")[-1]["agent"]


SMALL = {"steps": 64, "curve": {"points": 1, "games": 10}, "games": 10}


def test_from_python_the_learner_is_inherited_too(tmp_path):
    train("blackjack", "dqn", args={"envs": 16, "batch_size": 8}, out=tmp_path / "a", **SMALL)
    for settings in (
        {"out": tmp_path / "a"},
        {"start_from": tmp_path / "a", "out": tmp_path / "b"},
    ):
        assert train("blackjack", **settings)["config"]["agent"]["name"] == "dqn"


@pytest.mark.parametrize("activation", [nn.ReLU, nn.Sigmoid])
def test_a_saved_policy_is_carried_on_only_by_the_same_layers(activation, tmp_path):
    seen = prepare("blackjack").engine.observation_size
    saved = tmp_path / "saved"
    save_policy(
        "blackjack", nn.Sequential(nn.Linear(seen, 8), activation(), nn.Linear(8, 2)), saved
    )
    settings = SMALL | {"args": {"envs": 16, "hidden": [8]}, "start_from": saved, "out": tmp_path}
    if activation is nn.Sigmoid:
        with pytest.raises(InputError, match="are Linear 8, Sigmoid, Linear 2, and the learner's"):
            train("blackjack", **settings)
    else:
        train("blackjack", **settings)
        rate = evaluate("blackjack", saved, games=2).roles["player"]["agent"].value
        assert float(read_curve(tmp_path)[0]["agent"]) == pytest.approx(rate)


def test_imitation_is_not_done_again():
    bang = prepare("bang")
    fresh, again = (plan(bang.game, training_settings(bang, start_from=s)) for s in (None, "run"))
    assert fresh[0].name == "imitation"
    assert [(s.name, s.lr_scale) for s in again] == [(s.name, s.lr_scale) for s in fresh[1:]]


@pytest.mark.medium
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("start_from=FIRST agent.hidden=[8] out=NEW", "do not fit this learner"),
        ("start_from=FIRST game=blackjack out=NEW", "was trained for blackjack2"),
        ("start_from=FIRST/absent out=NEW", "has no policy.safetensors"),
        ("steps=9999 out=FIRST", "start_from="),
    ],
)
def test_what_cannot_be_carried_on_is_explained(settings, message, first, tmp_path, capsys):
    words = settings.replace("FIRST", str(first)).replace("NEW", str(tmp_path)).split()
    assert main(["train", *words]) == 2
    assert message in capsys.readouterr().err
