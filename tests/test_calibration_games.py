"""The solvers that give the calibration its truth, against the oracle on small versions."""

from pathlib import Path
from runpy import run_path

import pytest

from ludometer import make_game, solve

GAMES = Path(__file__).parents[1] / "benchmarks" / "calibration" / "games"


@pytest.mark.medium
@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("Worms", {"dice": 3, "turns": 2, "goal": 15}),
        ("Threes", {"dice": 3, "rounds": 2}),
        ("Moon", {"dice": 2, "marks": 1, "prize": 300}),
    ],
)
def test_a_games_own_solver_agrees_with_the_oracle(name, args):
    file = GAMES / f"{name.lower()}.py"
    listed = solve(make_game("custom", path=f"{file}:{name}", args=args)).roles
    found = run_path(str(file))["solve"](**args)
    assert found.keys() == listed.keys()
    for role, figures in found.items():
        due = {figure: listed[role][figure].value for figure in ("optimal", "random")}
        assert figures == pytest.approx(due, rel=1e-9)
