import pytest

from ludometer import make_game, train
from ludometer.cli.hydra_app import launch
from ludometer.measure.runs import objective
from ludometer.scripts.train import _job
from support.games import FORMS
from support.run_folders import trained
from support.running import TINY, read_result


def test_a_better_run_has_a_lower_objective(tmp_path):
    assert objective(trained(tmp_path / "solved", 0.3), False) == pytest.approx(0.1)
    assert objective(trained(tmp_path / "given", 0.3, opponents="mine"), False) == -0.3
    assert objective(trained(tmp_path / "unsolved", 0.3, oracle=False), False) == -0.3


def test_no_other_figure_stands_in_for_a_lost_curve(tmp_path, capsys):
    (trained(tmp_path, 0.3, oracle=False) / "curve.csv").unlink()
    assert objective(tmp_path, False) is None
    assert "curve.csv is missing or damaged" in capsys.readouterr().err


@pytest.mark.slow
def test_with_hidden_information_it_is_exploitability(tmp_path):
    kuhn = make_game("custom", path=f"{FORMS}/kuhn_poker.py:Kuhn")
    small = {"args": {"envs": 64, "n_steps": 4}, "curve": {"points": 1, "games": 10}, "games": 10}
    result = train(kuhn, steps=256, out=tmp_path, **small)
    first, second = (figures["exploitability"].value for figures in result.roles.values())
    assert result["objective"] == pytest.approx((first + second) / 2)


@pytest.mark.medium
def test_hydras_sweeper_is_given_each_jobs_objective_and_again_on_a_rerun(tmp_path):
    for _ in range(2):
        (jobs,) = launch("train", _job, ["-m", "seed=0,1", *TINY, f"out={tmp_path}"])
        results = [read_result(folder) for folder in sorted(tmp_path.glob("*seed-*"))]
        regrets = [result["roles"]["player"]["regret"]["value"] for result in results]
        assert [job.return_value for job in jobs] == regrets
