import pytest

from ludometer.storage.runs import (
    CHECKPOINT_FILE,
    claim,
    keep_stored,
    keys_at_default,
    stored_config,
)
from ludometer.support.errors import InputError
from ludometer.support.settings import Settings


class Agent(Settings):
    name: str
    lr: float
    decay: float = 1.0  # added after the run below was stored


class Run(Settings):
    agent: Agent
    steps: int


STORED = {"agent": {"name": "dqn", "lr": 0.1}, "steps": 100}
TODAY = {"agent": {"name": "dqn", "lr": 0.2, "decay": 0.5}, "steps": 900}


@pytest.fixture
def folder(tmp_path):
    with claim(tmp_path, "train", STORED):
        assert stored_config(tmp_path, "train") is None
        (tmp_path / CHECKPOINT_FILE).touch()
    return tmp_path


def resume(folder, new, typed):
    settings = Run(**keep_stored(stored_config(folder, "train"), new, typed))
    with claim(folder, "train", settings.model_dump(), keys_at_default(settings)):
        return settings.model_dump()


@pytest.mark.parametrize("typed", [(), ["agent.name"]])
def test_changed_and_added_defaults_leave_a_run_as_it_was(folder, typed):
    as_it_ran = {"agent": {"name": "dqn", "lr": 0.1, "decay": 1.0}, "steps": 100}
    assert resume(folder, TODAY, typed) == as_it_ran


def test_an_added_setting_may_be_typed_with_its_old_value(folder):
    assert resume(folder, {"agent": {"decay": 1.0}}, ["agent.decay"])["agent"]["decay"] == 1


@pytest.mark.parametrize("key", ["steps", "agent.lr", "agent.decay", "agent"])
def test_a_typed_setting_that_differs_is_refused(folder, key):
    with pytest.raises(InputError, match=rf"other settings \({key}"):
        resume(folder, TODAY, [key])


def test_another_agent_takes_none_of_the_stored_ones_settings():
    new = {"agent": {"name": "ppo", "epochs": 2}, "steps": 900}
    assert keep_stored(STORED, new, ["agent.name"]) == {"agent": new["agent"], "steps": 100}
