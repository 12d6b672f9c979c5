"""The solvers that give the calibration its truth, against the oracle on small versions."""

from pathlib import Path
from runpy import run_path

import numpy as np
import pyspiel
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
        ("Siege", {"dice": 4, "assaults": 3, "stores": 1, "wall": 22}),
    ],
)
def test_a_games_own_solver_agrees_with_the_oracle(name, args):
    file = GAMES / f"{name.lower()}.py"
    listed = solve(make_game("custom", path=f"{file}:{name}", args=args)).roles
    found = run_path(str(file))["solve"](**args)
    assert found.keys() == listed.keys()
    for role, figures in found.items():
        due = {figure: listed[role][figure].value for figure in figures}
        assert figures == pytest.approx(due, rel=1e-9)


@pytest.mark.medium
def test_partners_bid_and_win_as_in_openspiels_liars_dice():
    ours = make_game("custom", path=f"{GAMES / 'partners.py'}:Partners")
    peer = pyspiel.load_game("liars_dice", {"numdice": 2, "dice_sides": 5})
    rng = np.random.default_rng(0)
    for _ in range(300):
        state, theirs = ours.start(), peer.new_initial_state()
        while not theirs.is_terminal():
            if not theirs.is_chance_node():
                assert list(ours.actions(state)) == theirs.legal_actions()
                assert ours.mover(state) % 2 == theirs.current_player()
            theirs.apply_action(move := int(rng.choice(theirs.legal_actions())))
            state = ours.step(state, move)
        assert [2 * own - 1 for own in ours.outcome(state)] == 2 * theirs.returns()
