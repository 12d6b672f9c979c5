import pytest

from ludometer.storage.runs import (
    CHECKPOINT_FILE,
    claim,
    keep_stored,
    stored_config,
)
from ludometer.support.errors import InputError
from ludometer.support.settings import Settings


class Agent(Settings):
    name: str
    lr: float
    optimizer: str  # added after the run below was stored


class Run(Settings):
    agent: Agent
    steps: int
    start_from: str | None
    snapshots: bool
    logger: str | None


STORED = {"agent": {"name": "dqn", "lr": 0.1}, "steps": 100}
TODAY = {"agent": {"name": "dqn", "lr": 0.2, "optimizer": "soap"}, "steps": 900}


@pytest.fixture
def folder(tmp_path):
    with claim(tmp_path, "train", STORED):
        assert stored_config(tmp_path, "train") is None
        (tmp_path / CHECKPOINT_FILE).touch()
    return tmp_path


def resume(folder, new, typed):
    settings = Run(**keep_stored(stored_config(folder, "train"), new, typed))
    with claim(folder, "train", settings.model_dump()):
        return settings.model_dump()


@pytest.mark.parametrize("typed", [(), ["agent.name"]])
def test_changed_and_added_defaults_leave_a_run_as_it_was(folder, typed):
    resumed = resume(folder, TODAY, typed)
    assert resumed["agent"] == {"name": "dqn", "lr": 0.1, "optimizer": "adam"}
    assert (resumed["steps"], resumed["snapshots"]) == (100, False)


def test_an_added_setting_may_be_typed_with_its_old_value(folder):
    resumed = resume(folder, {"agent": {"optimizer": "adam"}}, ["agent.optimizer"])
    assert resumed["agent"]["optimizer"] == "adam"


@pytest.mark.parametrize("key", ["steps", "agent.lr", "agent.optimizer", "agent"])
def test_a_typed_setting_that_differs_is_refused(folder, key):
    with pytest.raises(InputError, match=rf"other settings \({key}"):
        resume(folder, TODAY, [key])


def test_another_agent_takes_none_of_the_stored_ones_settings():
    new = {"agent": {"name": "ppo", "epochs": 2}, "steps": 900}
    assert keep_stored(STORED, new, ["agent.name"]) == {"agent": new["agent"], "steps": 100}
