"""Older records are read as today's. tests/release opens whole folders that releases stored."""

import json

import pytest

from ludometer import InputError, make_game
from ludometer.envs.registry import game_from
from ludometer.storage.migrations import upgrade_config, upgrade_result
from ludometer.storage.runs import claim, inherited_config

PPO = {"name": "ppo", "whole_games": True, "magnet": None, "critic": "own"}


def test_a_run_gains_only_the_settings_that_it_lacked():
    stored = {"agent": {"name": "td", "optimizer": "soap"}, "protocol": {}, "snapshots": True}
    before = json.dumps(stored)
    assert upgrade_config("train", stored) == {
        "agent": {"name": "td", "optimizer": "soap", "bfloat16": False},
        "protocol": {"response_scale": 1, "keep_selfplay": False},
        "snapshots": True,
        "start_from": None,
        "logger": None,
    }
    assert json.dumps(stored) == before
    assert upgrade_config("solve", {"seed": 0}) == {"seed": 0, "effort": 1}


@pytest.mark.parametrize(
    ("stored", "kept"),
    [
        ({"draws": 64, "magnet_span": 0.5}, {"draws": 1, "magnet_span": 0.2}),
        ({"critic": "central", "draws": 64}, {"draws": 64}),
        ({"magnet": 0.1, "magnet_span": 0.5}, {"magnet": 0.1, "magnet_span": 0.5}),
        ({"magnet": 0.1, "whole_games": False}, {"magnet": None}),
    ],
)
def test_a_key_that_did_nothing_is_reset_and_one_that_counted_is_kept(stored, kept):
    agent = upgrade_config("train", {"agent": PPO | stored})["agent"]
    assert {key: agent[key] for key in kept} == kept


@pytest.mark.parametrize("kept", ["selfplay", "response"])
def test_a_result_that_does_not_say_which_policy_it_kept_shows_it_by_its_files(kept, tmp_path):
    if kept == "selfplay":
        (tmp_path / "response.safetensors").touch()
    assert upgrade_result({"command": "train"}, tmp_path)["kept_stage"] == kept


def under_deleted_rules(folder, command):
    """The config that carries on a finished run of Bang!'s first rules."""
    config = {"game": {"name": "bang", "rules_version": 1}}
    record = {"format": 1, "command": command, "config": config}
    (folder / "result.json").write_text(json.dumps(record))
    return inherited_config(folder, command, {})


def test_training_under_deleted_rules_goes_on_under_todays_with_a_warning(tmp_path, capsys):
    config = under_deleted_rules(tmp_path, "train")
    assert game_from(config["game"]) == make_game("bang", rules_version=2)
    with claim(tmp_path, "train", config):
        assert "began under version 1 of the rules" in capsys.readouterr().err


def test_figures_of_deleted_rules_are_not_replaced_with_todays(tmp_path):
    config = under_deleted_rules(tmp_path, "evaluate")
    with (
        pytest.raises(InputError, match="rules_version=1, not 2"),
        claim(tmp_path, "evaluate", config),
    ):
        pass


def test_deleted_rules_cannot_be_asked_for():
    with pytest.raises(InputError, match="rules_version=1 is not valid: it should be 2"):
        game_from({"name": "bang", "rules_version": 1})
