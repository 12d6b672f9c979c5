"""Small files in the shapes that people publish, each with an answer worked out separately."""

import pytest

from support.flag_commands import RECORDS, run_command
from support.run_folders import solved

EIGHT_GAMES = {"Ash": 1681.7, "Birch": 1500.0, "Cedar": 1318.3}
WITH_DRAWS = {"Ash": 1612.0, "Birch": 1517.4, "Cedar": 1370.6}
GOOD_AND_EVIL = {"Ash": (2, 1.5), "Birch": (3, 2), "Cedar": (2, 1.5), "Elm": (1, 2), "Fir": (1, 2)}
ROLES = ["Good=Merlin", "Good=Percival", "Good=Servant", "Evil=Assassin", "Evil=Morgana"]


def run(capsys, name, *flags):
    return run_command(capsys, name.partition("-")[0], RECORDS / f"{name}.csv", *flags)


def wins_and_expected(result):
    return {
        name: pytest.approx((p["wins"], p["expected"])) for name, p in result["players"].items()
    }


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("rate-winner-name", EIGHT_GAMES),
        ("rate-player-1-2-winner", EIGHT_GAMES),
        ("rate-white-black-result", WITH_DRAWS),
        ("rate-goals", WITH_DRAWS),
        ("rate-scores", WITH_DRAWS),
    ],
)
def test_ratings(capsys, name, expected):
    ratings = run(capsys, name, "--json").json["ratings"]
    assert {who: r["value"] for who, r in ratings.items()} == pytest.approx(expected, abs=0.05)


def test_white_moves_first_and_an_unfinished_game_is_left_out(capsys):
    chess = run(capsys, "rate-white-black-result", "--first-mover", "--json").json
    assert "Left out 1 game with no result." in chess["notes"]
    # The same games, with White at home.
    football = run(capsys, "rate-scores", "--first-mover", "--json").json
    assert chess["first_mover"] == football["first_mover"]
    assert chess["first_mover"]["value"] > 0


def test_one_line_says_how_the_file_was_read(capsys):
    assert run(capsys, "rate-goals").err.splitlines()[0] == (
        f"Read {RECORDS / 'rate-goals.csv'} as two sides a row: "
        "player_a = HomeTeam; player_b = AwayTeam; winner = FTR."
    )


def test_standings_are_refused(capsys):
    assert "standings do not say who played whom" in run(capsys, "rate-standings").error


def test_players_without_teams_stand_alone(capsys):
    expected = {"Ash": (2, 13 / 12), "Birch": (1, 13 / 12), "Cedar": (1, 13 / 12), "Elm": (0, 0.75)}
    assert wins_and_expected(run(capsys, "grade-no-teams", "--json").json) == expected


def test_teams_in_a_cell(capsys):
    assert wins_and_expected(run(capsys, "grade-teams-in-a-cell", "--json").json) == GOOD_AND_EVIL


def test_roles_need_their_teams(capsys):
    error = run(capsys, "grade-role-columns").error
    assert all(part in error for part in ("Merlin", '--column "Good=NAME"', '"Evil=NAME"'))
    flags = [f"--column={role}" for role in ROLES]
    result = run(capsys, "grade-role-columns", "--json", *flags).json
    assert wins_and_expected(result) == GOOD_AND_EVIL
    assert "F (Morgana)" in run(capsys, "grade-role-columns", *flags[:-1]).error


@pytest.mark.parametrize("model", ["overall", "by-size"])
def test_labels_that_repeat_the_result_are_set_aside(capsys, model):
    result = run(capsys, "grade-winners-first", "--json", "--model", model).json
    expected = {"Ash": (3, 2), "Birch": (2, 2), "Cedar": (1, 2), "Elm": (2, 2)}
    assert wins_and_expected(result) == expected
    assert "only repeat the result" in result["notes"][0]


@pytest.mark.parametrize("name", ["irt-long", "irt-group-column"])
def test_responses(capsys, name):
    result = run(capsys, name, "--model", "1pl", "--json").json
    assert result["people"] == 60
    items = result["items"]
    difficulties = {item: figures["difficulty"]["value"] for item, figures in items.items()}
    expected = {"q1": -1.108, "q2": -0.050, "q3": 0.126, "q4": 1.193}
    assert difficulties == pytest.approx(expected, abs=5e-4)
    assert items["q1"]["slope"]["value"] == pytest.approx(1.704, abs=5e-4)


@pytest.mark.parametrize("choice", ["ur=3", "ur=the royal game of ur"])
def test_two_rows_that_could_be_one_game_need_a_choice(capsys, tmp_path, choice):
    solved(tmp_path / "a", "ur")
    solved(tmp_path / "b", "blackjack")
    command = ["report", tmp_path, "--popularity", RECORDS / "popularity-two-urs.csv"]
    error = run_command(capsys, *command).error
    assert 'row 2 ("Ur") and row 3 ("The Royal Game of Ur") could be ur' in error
    assert '--pair "ur=2" or --pair "ur=3"' in error
    outcome = run_command(capsys, *command, "--pair", choice)
    assert 'Paired ur with row 3 ("The Royal Game of Ur").' in outcome.err
    assert 'Paired blackjack with row 4 ("Blackjack").' in outcome.err
    assert "not used" not in outcome.err
    assert "6.1" in outcome.out
    assert "6.6" not in outcome.out


@pytest.mark.parametrize(
    ("name", "flags", "line"),
    [
        ("irt-long", ["--model", "1pl"], "Fitting the 1PL: step 2"),
        ("grade-no-teams", ["--model", "adjusted"], "Fitting the adjusted model: step 2"),
        ("rate-scores", [], "Fitting the ratings: step 2"),
    ],
)
def test_long_fits_show_progress_in_a_log(capsys, monkeypatch, name, flags, line):
    monkeypatch.setattr("ludometer.support.terminal._QUIET_SECONDS", 0)
    monkeypatch.setattr("ludometer.support.terminal._LOG_INTERVAL_SECONDS", 0)
    assert line in run(capsys, name, *flags).err.splitlines()
