"""The published figures are from Joseph Heled's "Human-like Strategies"."""

import pytest

from ludometer.cli.main import main
from support.running import ludometer
from support.ur import PUBLISHED_WIN_RATES

PRINCIPLES = dict(
    zip(PUBLISHED_WIN_RATES, (1759, 1590, 1585, 1444, 1444, 1406, 1367, 1405), strict=True)
)
LADDER = {
    "frank": 1323,
    "safe+homestretch+hit+extra": 1363,
    "homestretch+frank+bear+safe+donkey+hit+chuck+extra": 1413,
    "safe+homestretch+hit+extra+chuck+frank+bear+donkey": 1565,
    "extra+chuck+hit+bear+homestretch+frank+donkey+safe": 1638,
    "hit+donkey+safe+homestretch+extra+bear+frank": 1683,
    "hit+donkey+safe+homestretch+extra+bear+frank+chuck": 1686,
    "hit+safe+extra+bear+frank+donkey+homestretch+chuck": 1687,
    "hit+safe+donkey+bear+frank+extra+homestretch+chuck": 1690,
    "hit+safe+extra+bear+frank+donkey": 1693,
}


def sizes(quick_games, quick_margin, margin):
    quick = ([f"games={quick_games}"], quick_margin)
    full = pytest.param([], margin, marks=pytest.mark.slow)
    return pytest.mark.parametrize(("games", "margin"), [quick, full], ids=["quick", "full"])


@sizes(2000, 3, 0.3)
def test_the_win_rates_against_random(tmp_path, games, margin):
    matches = ludometer("tournament", tmp_path, "preset=against_random", *games)["matches"]
    assert [(m["player_a"], m["player_b"]) for m in matches] == [(p, "random") for p in PRINCIPLES]
    for match, (low, high) in zip(matches, PUBLISHED_WIN_RATES.values(), strict=True):
        assert low - margin <= 100 * match["win_rate"]["value"] <= high + margin


@sizes(600, 35, 20)
def test_the_principles_ratings(tmp_path, games, margin):
    ratings = ludometer("tournament", tmp_path, "preset=principles", *games)["ratings"]
    assert {name: r["value"] for name, r in ratings.items()} == pytest.approx(
        PRINCIPLES, abs=margin
    )


@sizes(400, 50, 30)
def test_the_ladder(tmp_path, games, margin):
    ratings = ludometer("tournament", tmp_path, "preset=ladder", *games)["ratings"]
    assert ratings.pop("random")["value"] < 950
    assert {name: r["value"] for name, r in ratings.items()} == pytest.approx(LADDER, abs=margin)


def test_what_a_tournament_leaves(tmp_path, capsys):
    players = "players=[random,oracle,oracle@0.5]"
    result = ludometer("tournament", tmp_path, "game=blackjack2", players, "games=2001")
    assert result["game"]["name"] == "blackjack2"
    assert list(result["ratings"]) == ["oracle", "oracle@0.5", "random"]
    assert len(result["matches"]) == 3
    shown = capsys.readouterr().out
    for match in result["matches"]:
        assert match["wins_a"] + match["wins_b"] + match["draws"] == 2001
        assert match["win_rate"]["value"] == match["wins_a"] / 2001
        assert f"{match['win_rate']['value']:.2%} [" in shown
    assert {path.name for path in tmp_path.glob("*.png")} == {"matches.png", "ratings.png"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs two players or more"),
        (["players=[hit]"], "needs two players or more"),
        (["players=hit"], "should be a valid list"),
        (["players=[hit,safe,hit]"], "'hit' is entered twice"),
        (["players=[hit,safe]", "against=hit"], "'hit' is entered twice"),
        (["players=[hit,sfae]"], "unknown policy 'sfae'"),
        (["players=[hit,2026_01]"], "unknown policy '2026_01'"),
        (["players=[hit, runs/été (2)]"], "unknown policy 'runs/été (2)'"),
        (["players=[hit,safe]", "games=1"], "games=1 is not valid"),
        (["game=blackjack", "players=[random,oracle]"], "needs a game for two players"),
        (["preset=ladders"], "Did you mean 'ladder'?"),
    ],
)
def test_bad_input(tmp_path, capsys, arguments, message):
    assert main(["tournament", f"out={tmp_path}", *arguments]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "result.json").exists()
