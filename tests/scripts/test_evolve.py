import pytest

from ludometer import evaluate, make_game
from ludometer.cli.main import main
from support.running import ludometer

BRIEF = ["generations=40", "pool=4", "games=100", "ladder.rungs=3", "ladder.games=400"]


@pytest.mark.medium
def test_a_brief_evolution_leaves_a_ladder_and_repeats(tmp_path):
    result = ludometer("evolve", tmp_path / "one", *BRIEF)
    champion, ladder = result["champion"], list(result["ratings"])
    assert champion == result["pool"][0]
    assert (ladder[0], ladder[-1]) == (champion, "random")
    assert set(ladder[1:-1]) <= {leaver["player"] for leaver in result["leavers"]}
    assert 3 <= len(ladder) <= 5
    assert result["leavers"][0]["vs_champion"]["high"] < 0.5
    assert result["vs_heled"]["value"] > 0.35
    charts = {path.stem for path in (tmp_path / "one").glob("*.png")}
    assert charts == {"evolution", "matches", "ratings"}
    assert ludometer("evolve", tmp_path / "two", *BRIEF) == result


def test_the_exhaustive_search_with_two_pieces(tmp_path):
    search = ["search.screen_games=400", "search.leaders=40", "search.race_games=80000"]
    result = ludometer("evolve", tmp_path, "exhaustive=true", "game.pieces=2", *search)
    best, heled = result["best"], result["heled"]
    assert result["filters"] == 109_600
    assert best["player"] == result["contenders"][0]["player"]
    assert heled["behind_best"]["value"] == pytest.approx(
        best["win_rate"]["value"] - heled["win_rate"]["value"]
    )
    assert heled["behind_best"]["low"] > 0
    assert heled["rank"]["low"] > 1 + len(result["contenders"][0]["alike"])
    roles = evaluate(make_game("ur", pieces=2), best["player"], games=3000)["roles"].values()
    measured = sum(role["vs_optimal"].value for role in roles) / 2
    assert best["win_rate"]["value"] == pytest.approx(measured, abs=0.005)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("game=blackjack2", "only Ur has principles"),
        ("game.pieces=1", "never a choice"),
        ("generations=0", "generations=0 is not valid"),
        ("pool=1", "pool=1 is not valid"),
        ("search.leaders=1", "leaders=1 is not valid"),
    ],
)
def test_bad_input(tmp_path, capsys, argument, message):
    assert main(["evolve", f"out={tmp_path}", argument]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_evolution_matches_heleds_champion_on_four_seeds_of_five(tmp_path):
    results = [ludometer("evolve", tmp_path / str(seed), f"seed={seed}") for seed in range(1, 6)]
    assert sum(result["vs_heled"]["value"] >= 0.48 for result in results) >= 4
