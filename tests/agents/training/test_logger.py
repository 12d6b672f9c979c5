import shutil
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.plugins.hparams.metadata import (
    SESSION_START_INFO_TAG,
    parse_session_start_info_plugin_data,
)

from ludometer import train
from ludometer.agents.training.logger import Logger
from ludometer.agents.training.stage import StageRun
from ludometer.measure.runs import read_traces
from support.games import shootout, small_game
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


@pytest.mark.parametrize("opponents", [None, "oracle@0.5"])
def test_tags_name_the_opponent_and_every_chart_has_the_curves_steps(opponents, tmp_path):
    brief = {"steps": 32, "games": 2, "curve": {"points": 2, "games": 2}, "opponents": opponents}
    train(shootout(), args={"envs": 4, "n_steps": 4, "batch_size": 16}, out=tmp_path, **brief)
    steps = {chart: [step for step, _ in own] for chart, own in read_events(tmp_path).items()}
    rate, start = "first/win_rate_vs_oracle", 0 if opponents else 32
    assert steps["agent", rate] == [0, 16, 32]
    assert steps["agent", "train_response_first/loss"] == [start + 16, start + 32]
    assert steps["agent", f"result/first/agent_vs_{opponents or 'selfplay'}"] == [start + 32]
    assert steps.get(("selfplay_ends", rate)) == (None if opponents else [32, 33])
    assert steps.get(("response", rate)) == (None if opponents else [48, 64])


def test_starting_again_clears_our_events_and_nobody_elses(tmp_path):
    theirs = tmp_path / "tensorboard" / "agent" / "events.out.tfevents.1.theirs"
    theirs.parent.mkdir(parents=True)
    theirs.touch()
    for _ in range(2):
        with Logger(tmp_path, {}, []) as logger:
            logger.add_points([POINT])
    assert read_events(tmp_path)["agent", "player/win_rate"] == [(5, 0.375)]
    assert theirs.exists()


@pytest.mark.medium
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


@pytest.fixture
def open_in_excel(monkeypatch):
    """Names of files that, as on Windows, can be neither replaced, renamed nor removed."""
    names = set()

    def guarded(method):
        def unless_open(*paths, **options):
            if any(path.name in names and path.exists() for path in paths):
                raise PermissionError(13, "Access is denied")
            return method(*paths, **options)

        return unless_open

    for method in ("replace", "rename", "unlink"):
        monkeypatch.setattr(Path, method, guarded(getattr(Path, method)))
    return names


@pytest.mark.parametrize("closed_at", [4, None])
def test_a_curve_that_is_open_elsewhere_ends_nothing(closed_at, open_in_excel, tmp_path):
    def run(folder, callback=None):
        brief = {"steps": 160, "games": 2, "curve": {"points": 5, "games": 2}}
        args = {"envs": 4, "batch_size": 16}
        train(small_game("blackjack"), args=args, out=folder, callback=callback, **brief)
        return read_traces(folder, ["player"], False)["player"]

    def open_and_close(point):
        seen.append(point)
        if len(seen) == 1:
            open_in_excel.add("curve.csv")
        if len(seen) == 2:
            open_in_excel.add("curve.latest.csv")
        if len(seen) == 3:
            open_in_excel.remove("curve.latest.csv")
        if len(seen) == closed_at:
            open_in_excel.clear()

    seen, whole = [], run(tmp_path / "whole")
    watched = run(tmp_path / "watched", open_and_close)
    assert len(whole.steps) == 6
    assert watched.series["agent"].tolist() == whole.series["agent"].tolist()
    files = {path.name for path in (tmp_path / "watched").glob("curve*.csv")}
    assert files == {"curve.csv"} | (set() if closed_at else {"curve.latest.csv"})
