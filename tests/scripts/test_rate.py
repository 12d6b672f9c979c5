import pytest

from support.flag_commands import EXAMPLES, run_command

BASEBALL = EXAMPLES / "baseball_1987.csv"


def rate(capsys, folder, text, *flags):
    (folder / "results.csv").write_text(text)
    return run_command(capsys, "rate", folder / "results.csv", *flags)


def test_json(capsys):
    result = run_command(capsys, "rate", BASEBALL, "--first-mover", "--json").json
    assert (result["format"], result["command"], result["notes"]) == (2, "rate", [])
    assert result["first_mover"]["value"] == pytest.approx(52.5, abs=0.05)
    assert result["ratings"]["Milwaukee"]["method"] == "fitted"
    assert result["records"]["Milwaukee"] == {"wins": 50, "draws": 0, "losses": 28}


def test_the_table_is_ranked(capsys):
    out = run_command(capsys, "rate", BASEBALL, "--first-mover").out
    assert out.index("Milwaukee") < out.index("Boston") < out.index("Baltimore")
    assert "Moving first is worth +53 [+8, +97] Elo." in out


def test_both_forms_agree(capsys, tmp_path):
    totals = "Player A,Player B,Wins A,Wins B,Draws\nAnn,Bob,2,1,1\nBob,Ann,1,1,"
    games = ["Ann,Bob,,Ann"] * 2 + [
        "Bob,ann,no,Ann",
        "Bob,Ann,yes,Ann",
        "Bob,Ann,,Bob",
        "Ann,Bob,,Bob",
    ]
    first = rate(capsys, tmp_path, totals, "--first-mover", "--json").json
    second = rate(
        capsys, tmp_path, "\n".join(["winner,loser,draw,first", *games]), "--first-mover", "--json"
    ).json
    assert first["records"]["Ann"] == {"wins": 3, "draws": 1, "losses": 2}
    for key in ("ratings", "first_mover", "records"):
        assert first[key] == second[key]


def test_groups_that_never_met_get_a_table_each(capsys, tmp_path):
    outcome = rate(capsys, tmp_path, "winner,loser\na,b\nb,a\nc,d\nd,c")
    assert outcome.out.count("Ratings within group") == 2
    assert "(a and b) and (c and d)" in outcome.err


def test_the_winner_is_not_taken_for_the_first_mover(capsys, tmp_path):
    assert "who moved first" in rate(capsys, tmp_path, "winner,loser\na,b", "--first-mover").error


def test_a_draw_is_not_rated_as_a_player(capsys, tmp_path):
    error = rate(capsys, tmp_path, "winner,loser\na,b\nDraw,b\nTie,a\nb,Tie").error
    assert 'has 1 row to correct:\n  row 3, column A (winner): "Draw" is not a player' in error


def test_bad_rows_are_listed_together(capsys, tmp_path):
    text = "player_a,player_b,wins_a,wins_b\na,A,1,1\na,,1,1\na,b,-1,1.5\na,b,3,1"
    error = rate(capsys, tmp_path, text).error
    for place in ("row 2, column B", "row 3, column B", "row 4, column C", "row 4, column D"):
        assert place in error
    assert (
        rate(capsys, tmp_path, text, "--skip-bad-rows", "--json").json["records"]["a"]["wins"] == 3
    )
