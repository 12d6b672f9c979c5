import runpy

import pytest

import ludometer
from support.games import ROOT

EXAMPLE = ROOT / "examples/tune_rules.py"


@pytest.mark.medium
def test_a_trial_scores_how_far_the_solved_game_misses(tmp_path, monkeypatch):
    optuna = pytest.importorskip("optuna")
    monkeypatch.chdir(tmp_path)
    example, args = runpy.run_path(str(EXAMPLE)), {"goal": 15, "faces": 8, "head_start": 0}
    solved = ludometer.solve(example["Pig"](**args))
    first, length = solved.roles["first"]["optimal"].value, solved["game_length"].value
    expected = (first - 0.52) / 0.04 + (13 - length) / 4
    assert example["objective"](optuna.trial.FixedTrial(args)) == pytest.approx(expected)


@pytest.mark.slow
def test_the_search_meets_both_aims(tmp_path, monkeypatch):
    pytest.importorskip("optuna")
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(EXAMPLE), run_name="__main__")["study"].best_value == 0
