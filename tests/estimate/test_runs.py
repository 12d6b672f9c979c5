import pytest

from ludometer.estimate.budget import Budget
from ludometer.estimate.runs import Journal
from ludometer.estimate.weighing import Score
from ludometer.storage.array_files import write_arrays


def never():
    pytest.fail("the step was done again")


def test_a_step_is_done_once_and_comes_back_as_its_record(tmp_path):
    scores = [[Score(0.5, 0.4, 0.6, 0.5)]]
    assert Journal(tmp_path).once("cross_play", list[list[Score]], lambda: scores) == scores
    assert Journal(tmp_path).once("cross_play", list[list[Score]], never) == scores


def test_format_1_keeps_its_plan_its_networks_and_its_champion(tmp_path):
    plan = {"steps": {"td": 800}, "seconds": {"td": 2.0}, "games": 200, "match_seconds": 3.0}
    entries = {
        "budget": plan | {"longest": 140, "first_deal": 128},
        "Step 2 of 4, cross-play": [[[0.5, 0.4, 0.6, 0.3]]],
        "Step 4 of 4, fresh games": [[[0.1, 0.0, 0.2, 0.3]]],
    }
    write_arrays(tmp_path / "checkpoint.safetensors", {"format": 1, "entries": entries}, {})
    (tmp_path / "networks").mkdir()
    journal = Journal(tmp_path)
    budget = journal.once("budget", Budget, never)
    assert (budget.steps, budget.moves) == ({"td": 800}, 1200)
    assert journal.once("cross_play", list[list[Score]], never) == [[Score(0.5, 0.4, 0.6, 0.3)]]
    assert journal.once("fresh_games", list[list[Score]], list) == []
    assert journal.networks.exists()
