from math import comb, log

import numpy as np
import pytest
from scipy.stats import norm

from ludometer import CHANCE, OVER, InputError, analyse, load_policy
from ludometer.cli.main import main
from ludometer.measure.depth import games_to_be_ahead
from support.games import Drawn, coin_toss
from support.raffle import Raffle

pytestmark = pytest.mark.medium


def levels_of(chance):
    return log(chance / (1 - chance), 3)


def one_ticket(decisions):
    return np.zeros(len(decisions), int)


@pytest.mark.parametrize(("teams", "odds"), [((0, 1), 5 / 3), ((0, 1, 2), 1.61)])
def test_the_ladder_has_the_raffles_odds(teams, odds, tmp_path):
    """Three tickets against one or three: 5 to 3 in a duel, and by the same sum 1.61 for three."""
    depth = analyse(Raffle(teams), players={"timid": one_ticket}, out=tmp_path)["depth"]
    assert depth["levels"].value == pytest.approx(log(odds, 3), abs=0.06)
    *ladder, best, timid = depth["ladder"]
    assert [rung["policy"] for rung in (*ladder[:2], best)] == ["random", "beginner", "oracle"]
    assert all(load_policy(Raffle(teams), rung["policy"]) for rung in ladder)
    assert timid["against_best"].value == pytest.approx(1 / 4, abs=0.02)
    assert best["elo"].value - timid["elo"].value == pytest.approx(400 * np.log10(3), abs=20)


def test_own_players_move_no_other_rung(tmp_path):
    alone = analyse(Raffle(), effort=0.02, out=tmp_path / "a")["depth"]
    joined = analyse(Raffle(), effort=0.02, players=["random", one_ticket], out=tmp_path / "b")
    assert joined["depth"] | {"ladder": joined["depth"]["ladder"][:-2]} == alone


def test_a_coin_toss_has_no_levels(tmp_path):
    depth = analyse(coin_toss(), out=tmp_path)["depth"]
    assert depth["levels"].low == 0
    assert depth["levels"].high < 0.1
    assert depth["games_for_skill"] is None


def test_a_lone_players_games_are_compared(tmp_path):
    ahead = 0.5 + (0.4238 - 0.1890) / 2
    levels = analyse("blackjack", out=tmp_path)["depth"]["levels"]
    assert levels.value == pytest.approx(levels_of(ahead), abs=0.05)


def test_in_points_the_player_who_scores_more_is_higher_even_if_seldom_ahead(tmp_path):
    graph = {
        "start": (0, ["one", "gamble"]),
        "gamble": (CHANCE, [("ten", 0.3), ("none", 0.7)]),
        **{name: (OVER, (points,)) for name, points in (("one", 1), ("ten", 10), ("none", 0))},
    }
    game = Drawn(graph, roles=("player",), outcome_bounds=(0, 10))
    depth = analyse(game, players=[one_ticket], out=tmp_path)["depth"]
    behind = norm.cdf((1 - 3) / np.sqrt(21))
    assert depth["ladder"][-1]["against_best"].value == pytest.approx(behind, abs=0.015)


def test_a_gap_too_wide_to_measure_gives_a_lower_bound(tmp_path):
    """Thirty right moves in a row win, and random play never finds them."""
    graph = {at: (0, [at + 1, "lost", "lost", "lost"]) for at in range(30)}
    game = Drawn(graph | {30: (OVER, (1,)), "lost": (OVER, (0,))}, roles=("player",))
    assert analyse(game, effort=0.02, out=tmp_path)["depth"]["at_least"]
    assert "at least" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("chance", [0.55, 0.6, 0.75, 0.96])
def test_games_to_be_ahead_by_counting(chance):
    def ahead(games):
        wins = range(games // 2 + 1, games + 1)
        return sum(comb(games, k) * chance**k * (1 - chance) ** (games - k) for k in wins)

    assert games_to_be_ahead(chance) == next(n for n in range(1, 999, 2) if ahead(n) >= 0.95)
    assert games_to_be_ahead(norm.cdf(0.1), in_points=True) == 271  # (1.645 / 0.1)²


def test_a_faulty_player_is_named_before_any_work(tmp_path, capsys):
    with pytest.raises(InputError, match="illegal"):
        analyse(Raffle(), players=[lambda decisions: [7] * len(decisions)], out=tmp_path)
    assert "Plan" not in capsys.readouterr().err
    for players, message in (("random", "Give a list"), (["random"] * 2, "twice")):
        with pytest.raises(InputError, match=message):
            analyse(Raffle(), players=players, out=tmp_path)


def test_an_edited_player_does_not_get_the_old_ones_rating(tmp_path, capsys):
    mine = tmp_path / "mine.py"
    command = ["analyse", f"players=[{mine}:play]", "effort=0.01", f"out={tmp_path / 'run'}"]
    for action, status in ((0, 0), (0, 0), (1, 2)):
        mine.write_text(f"def play(decisions):\n    return [{action}] * len(decisions)\n")
        assert main(command) == status
    assert "has changed since the run" in capsys.readouterr().err
