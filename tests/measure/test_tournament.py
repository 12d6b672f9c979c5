import numpy as np
import pytest
from matplotlib.image import imread

from ludometer import CHANCE, OVER, InputError, load_policy, make_game
from ludometer.envs.prepared import prepare
from ludometer.measure.tournament import Score, play_match, run_tournament
from ludometer.policy import random_policy
from ludometer.report.plots.tournament import plot_standings
from support.games import DUEL_ENDS, Drawn, oracle_of, shootout
from support.raffle import Raffle


def always(action):
    return lambda decisions: np.eye(decisions.masks.shape[1])[[action] * len(decisions)]


@pytest.mark.parametrize(("games", "score"), [(10, (5, 5)), (7, (4, 3))])
def test_seats_alternate(games, score):
    first_always_wins = Drawn({"start": (0, ["first wins"]), **DUEL_ENDS})
    rng = np.random.default_rng(0)
    played = play_match(prepare(first_always_wins), random_policy, random_policy, games, rng)
    assert played == Score(*score, draws=0, capped=0)


def test_a_match_finds_the_win_rate_worked_out_by_hand():
    # Firing well against badly wins 4/5 from the first seat, and 3/5 from the second.
    standings = run_tournament(
        prepare(shootout()), {"bad": always(1), "good": always(0)}, 40_000, seed=0
    )
    rate, other = standings.win_rate("good", "bad"), standings.win_rate("bad", "good")
    assert rate.low < 0.7 < rate.high
    assert (other.low, other.value, other.high) == pytest.approx(
        (1 - rate.high, 1 - rate.value, 1 - rate.low)
    )
    good, bad = standings.ratings.values()
    assert good.value + bad.value == pytest.approx(3000)
    assert good.value - bad.value == pytest.approx(400 * np.log10(rate.value / other.value))


def test_unequal_seats_are_averaged():
    game = make_game("blackjack2")
    oracle, noisy = oracle_of(game), load_policy(game, "oracle@0.5")
    exact = (oracle.win_rates([noisy, oracle])[0] + oracle.win_rates([oracle, noisy])[1]) / 2
    rate = play_match(prepare(game), noisy, oracle, 100_000, np.random.default_rng(0)).win_rate
    assert rate.low < exact < rate.high


def test_a_draw_is_half_a_win():
    game = Drawn({"start": (0, ["first wins", "drawn"]), "drawn": (OVER, (0.5, 0.5)), **DUEL_ENDS})
    score = play_match(prepare(game), always(0), always(1), 100, np.random.default_rng(0))
    assert score == Score(wins_a=50, wins_b=0, draws=50, capped=0)
    assert score.win_rate.value == 0.75


def test_capped_games_are_draws_and_are_noted():
    standings = run_tournament(
        prepare(shootout(max_moves=1)), {"a": always(0), "b": always(0)}, 1000, 0
    )
    score = standings.scores["a", "b"]
    assert score.draws == score.capped == pytest.approx(500, abs=50)
    assert standings.notes == [
        f"{score.capped} of the 1,000 games reached the cap on moves, and count as draws."
    ]


def test_an_unbeaten_player_is_finite_and_noted():
    graph = {"start": (0, ["first wins", "reply"]), "reply": (1, ["second wins"]), **DUEL_ENDS}
    standings = run_tournament(
        prepare(Drawn(graph)), {"keen": always(0), "meek": always(1)}, 20, seed=0
    )
    assert 1500 < standings.ratings["keen"].value < 2000
    assert "Unbeaten: keen. Winless: meek." in standings.notes[0]


def test_one_more_player_changes_no_other_match():
    players = {"a": always(0), "b": always(1)}
    two = run_tournament(prepare(shootout()), players, 500, seed=3)
    three = run_tournament(prepare(shootout()), {"c": random_policy} | players, 500, seed=3)
    assert three.scores["a", "b"] == two.scores["a", "b"]
    assert run_tournament(prepare(shootout()), players, 500, seed=4).scores != two.scores


def test_groups_that_never_met_are_named_and_awkward_names_are_drawn(tmp_path):
    names = ["$a_^$", "b\x1b[2J", "c" * 300, "d"]
    pairs = [(names[0], names[1]), (names[2], names[3])]
    standings = run_tournament(
        prepare(shootout()), dict.fromkeys(names, random_policy), 50, 0, pairs
    )
    assert "No games link these 2 groups" in standings.notes[0]
    assert standings.win_rate(names[0], names[3]) is None
    plot_standings(tmp_path, standings, "title")
    assert all(imread(tmp_path / name).shape[1] < 1500 for name in ("matches.png", "ratings.png"))


def test_a_game_for_one_is_refused():
    with pytest.raises(InputError, match="needs a game for two players"):
        run_tournament(prepare("blackjack"), {"a": random_policy, "b": random_policy}, 10, 0)


@pytest.mark.parametrize("teams", [(0, 1, 2), (0, 1, 2, 3), (0, 1, 0, 1), (0, 1, 2, 0, 1)])
def test_a_larger_table_gives_the_odds_of_the_raffle(teams):
    players = {"one": always(0), "three": always(1)}
    standings = run_tournament(prepare(Raffle(teams)), players, 6000, seed=0)
    rate = standings.win_rate("three", "one")
    assert rate.low < 0.75 < rate.high < rate.low + 0.03
    gap = standings.ratings["three"].value - standings.ratings["one"].value
    assert gap == pytest.approx(400 * np.log10(3), abs=15)
    assert any("pairs of sides" in note for note in standings.notes) == (max(teams) > 1)


def test_a_larger_tables_interval_has_the_width_of_its_error():
    prepared, rng = prepare(Raffle((0, 1, 2))), np.random.default_rng(0)
    rates = [play_match(prepared, always(0), always(0), 60, rng).win_rate for _ in range(100)]
    stated = np.mean([rate.high - rate.low for rate in rates]) / (2 * 1.96)
    assert np.std([rate.value for rate in rates]) == pytest.approx(stated, rel=0.2)


def passing(chance):
    """A policy that draws its own moves, without declaring that it samples. It counts its calls."""
    rng = np.random.default_rng(0)

    def policy(decisions):
        policy.calls += 1
        return (rng.random(len(decisions)) >= chance).astype(int)

    policy.calls = 0
    return policy


# To move is to lose, so each would rather pass, and the game has no oracle.
STANDOFF = {
    "a": (0, ["wait", "second wins"]),
    "wait": (CHANCE, [("a", 0.5), ("b", 0.5)]),
    "b": (1, ["a", "first wins"]),
} | DUEL_ENDS


def test_policies_that_circle_for_ever_are_not_waited_out():
    policy = passing(1)
    played = play_match(prepare(Drawn(STANDOFF)), policy, policy, 100, np.random.default_rng(0))
    assert played == Score(0, 0, draws=100, capped=100)
    assert policy.calls < 1100


def test_policies_that_only_dawdle_are_waited_for():
    policy = passing(0.998)
    played = play_match(prepare(Drawn(STANDOFF)), policy, policy, 40, np.random.default_rng(0))
    assert policy.calls > 2000
    assert (played.wins_a + played.wins_b, played.capped) == (40, 0)
