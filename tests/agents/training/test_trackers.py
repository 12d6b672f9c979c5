"""The real libraries run offline, and write only to the test's folder. `make verify` has them."""

import json
from contextlib import suppress
from typing import ClassVar

import pytest

from ludometer import InputError, train
from ludometer.agents.training import trackers
from support.running import read_curve

TINY = {
    "args": {"envs": 64, "n_steps": 4, "batch_size": 64, "hidden": [16]},
    "steps": 1024,
    "curve": {"points": 4, "games": 20},
    "games": 20,
}


@pytest.fixture(autouse=True)
def _offline(tmp_path, monkeypatch):
    for name, value in {
        "WANDB_MODE": "offline",
        "WANDB_ERROR_REPORTING": "false",
        **{f"WANDB_{kind}_DIR": tmp_path / "wandb" for kind in ("CACHE", "CONFIG", "DATA")},
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_ALLOW_FILE_STORE": "true",
        "MLFLOW_TRACKING_URI": (tmp_path / "mlruns").as_uri(),
    }.items():
        monkeypatch.setenv(name, str(value))


def stopped_and_resumed(logger, folder):
    """It stops after a point that no checkpoint holds, so that one is measured twice."""

    def stop(point):
        if point["stage"] == "response_player":
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        train("blackjack2", logger=logger, out=folder, callback=stop, **TINY)
    assert not (folder / "result.json").exists()
    return train("blackjack2", out=folder, **TINY)


def regrets(folder):
    rows = read_curve(folder)
    return [(int(row["step"]), float(row["regret"])) for row in rows if row["role"] == "player"]


@pytest.mark.slow
def test_mlflow_has_one_run_with_each_point_once(tmp_path):
    client = pytest.importorskip("mlflow").MlflowClient()
    result = stopped_and_resumed("mlflow", tmp_path / "run")
    (run,) = client.search_runs([client.get_experiment_by_name("ludometer").experiment_id])
    assert (run.info.run_name, run.info.status) == ("run", "FINISHED")
    assert run.data.params["agent.hidden"] == "[16]"
    history = client.get_metric_history(run.info.run_id, "player/regret")
    assert sorted((metric.step, metric.value) for metric in history) == regrets(tmp_path / "run")
    assert run.data.metrics["result/dealer/regret"] == result.roles["dealer"]["regret"].value
    assert "train_selfplay/loss" in run.data.metrics


def wandb_records(file):
    """Its log is in LevelDB's format: blocks of 32 KiB, with a record in one or more parts."""
    from wandb.proto.wandb_internal_pb2 import Record

    data, at, parts = file.read_bytes(), 7, b""
    while at + 7 <= len(data):
        if (left := -at % 2**15) and left < 7:
            at += left
            continue
        end = at + 7 + int.from_bytes(data[at + 4 : at + 6], "little")
        kind, parts, at = data[at + 6], parts + data[at + 7 : end], end
        if kind in (1, 4):
            yield Record.FromString(parts)
            parts = b""


@pytest.mark.slow
def test_weights_and_biases_has_one_run_with_each_point_once(tmp_path):
    wandb = pytest.importorskip("wandb")
    try:
        stopped_and_resumed("wandb", tmp_path / "run")
    finally:
        wandb.teardown()
    files = sorted((tmp_path / "run").glob("wandb/offline-run-*/*.wandb"))
    records = [record for file in files for record in wandb_records(file)]
    runs = [record.run for record in records if record.HasField("run")]
    assert {(run.run_id, run.display_name) for run in runs} == {(runs[0].run_id, "run")}
    assert {item.key: item.value_json for item in runs[0].config.update}["steps"] == "1024"
    rows = [
        {item.key or item.nested_key[0]: json.loads(item.value_json) for item in r.history.item}
        for r in records
    ]
    logged = [(row["step"], row["player/regret"]) for row in rows if "player/regret" in row]
    assert logged == regrets(tmp_path / "run")
    assert [record.exit.exit_code for record in records if record.HasField("exit")] == [1, 0]


class Service:
    """Stands in for either, and goes down after `calls_left`."""

    made: ClassVar = []
    calls_left = 10**6

    def __init__(self, run, settings, known):
        self.id, self.rows, self.ending = known or str(len(self.made)), [], None
        self.made.append(self)

    def log(self, metrics, step):
        if len(self.rows) >= self.calls_left:
            raise ConnectionError("the server has gone")
        self.rows.append((step, metrics))

    def end(self, ending):
        self.ending = ending


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr(trackers, "find_spec", lambda name: True)
    monkeypatch.setitem(trackers._SERVICES, "mlflow", Service)
    monkeypatch.setattr(Service, "made", [])
    return Service.made


@pytest.mark.medium
def test_a_resumed_run_is_the_same_run_and_sends_nothing_twice(services, tmp_path):
    stopped_and_resumed("mlflow", tmp_path)
    assert [(s.id, s.ending) for s in services] == [("0", "stopped"), ("0", "finished")]
    rows = [row for service in services for row in service.rows]
    sent = [(step, row["player/regret"]) for step, row in rows if "player/regret" in row]
    assert sent == regrets(tmp_path)


def test_training_outlives_the_service(services, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(Service, "calls_left", 2)
    train("blackjack", logger="mlflow", out=tmp_path, **TINY)
    assert capsys.readouterr().err.count("the server has gone") == 1
    assert len(regrets(tmp_path)) == 5


def test_a_missing_package_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(trackers, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install wandb"):
        train("blackjack", logger="wandb", out=tmp_path, **TINY)
