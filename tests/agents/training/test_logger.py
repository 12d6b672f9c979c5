import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import (
    SESSION_START_INFO_TAG,
    parse_session_start_info_plugin_data,
)

from ludometer.agents.training.logger import Logger
from ludometer.agents.training.stage import StageRun
from support.running import TINY, ludometer, main, read_events

POINT = {"role": "player", "step": 5, "agent": 0.375, "optimal": 0.5, "random": 0.25}


@pytest.mark.parametrize("in_sweep", [False, True])
def test_a_sweeps_job_has_its_settings_and_only_the_main_lines(in_sweep, tmp_path):
    if in_sweep:
        (tmp_path / "multirun.yaml").touch()
    run = tmp_path / "seed-3"
    with Logger(run, {"seed": 3, "agent": {"hidden": [64]}}, []) as logger:
        logger.add_points([POINT | {"agent_sampled": 0.4}])

    lines = {line for line, tag in read_events(run) if tag == "player/win_rate"}
    assert lines == {"agent", "optimal", "random"} | (set() if in_sweep else {"agent_sampled"})
    events = EventAccumulator(str(run / "tensorboard" / "agent")).Reload()
    trial = parse_session_start_info_plugin_data(
        events.PluginTagToContent("hparams")[SESSION_START_INFO_TAG]
    )
    assert trial.group_name.startswith("seed-3")
    assert trial.hparams["seed"].number_value == 3
    assert trial.hparams["agent.hidden"].string_value == "[64]"


def test_starting_again_clears_our_events_and_nobody_elses(tmp_path):
    theirs = tmp_path / "tensorboard" / "agent" / "events.out.tfevents.1.theirs"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    for _ in range(2):
        with Logger(tmp_path, {}, []) as logger:
            logger.add_points([POINT])
    assert read_events(tmp_path)["agent", "player/win_rate"] == [(5, 0.375)]
    assert theirs.exists()


def test_events_that_cannot_be_written_stop_the_run_and_lose_no_step(tmp_path, monkeypatch, capsys):
    ludometer("train", tmp_path / "whole", *TINY)
    folder, iterate, calls = tmp_path / "broken", StageRun.iterate, []
    events = folder / "tensorboard" / "agent"

    def iterate_and_block_the_folder(run):
        calls.append(run)
        if len(calls) == 2:
            shutil.rmtree(events)
            events.touch()
        return iterate(run)

    monkeypatch.setattr(StageRun, "iterate", iterate_and_block_the_folder)
    assert main(["train", f"out={folder}", *TINY]) == 2
    assert f"cannot write to {events}" in capsys.readouterr().err
    events.unlink()
    ludometer("train", folder, *TINY)
    assert len(calls) == 8
    assert read_events(folder) == read_events(tmp_path / "whole")
