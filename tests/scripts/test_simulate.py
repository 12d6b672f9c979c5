import csv

import pytest

from support.flag_commands import run_command

PLAYERS = ["Ace=scripted", "Half=scripted@0.5", *(f"Dud {number}=random" for number in range(6))]


def test_both_forms_hold_the_same_games_and_the_better_policy_grades_higher(capsys, tmp_path):
    results = []
    for rows in ("games", "players"):
        log = tmp_path / f"{rows}.csv"
        flags = ["--games", 200, "--size", 4, "--size", 8, "--rows", rows, "--out", log]
        assert run_command(capsys, "simulate", *PLAYERS, *flags).status == 0
        results.append(run_command(capsys, "grade", log, "--model", "adjusted", "--json").json)
    wide, long = results
    assert wide["games"] == 200
    assert list(wide["win_rates"]) == ["4", "8", "all"]
    assert next(iter(wide["players"])) == "Ace"
    assert (len(wide["effects"]["characters"]), len(wide["effects"]["seats"])) == (16, 12)
    for name, player in wide["players"].items():
        assert player["wins"] == long["players"][name]["wins"]
        assert player["expected"] == pytest.approx(long["players"][name]["expected"])
    rows = csv.DictReader((tmp_path / "players.csv").read_text().splitlines())
    assert all((row["role"] == "Sheriff") == (row["seat"] == "1") for row in rows)


@pytest.mark.parametrize(
    ("arguments", "part"),
    [
        (PLAYERS[:3], "at least 4 players"),
        ([*PLAYERS[:4], "--size", 5], "--size 5 is impossible"),
        ([*PLAYERS, "Ann"], "Write NAME=POLICY"),
        ([*PLAYERS, "ACE=random"], "two players are called"),
        ([*PLAYERS, "Ann=scripted@2"], "probability from 0 to 1"),
        ([*PLAYERS, "Ann=clever"], "unknown policy 'clever'"),
    ],
)
def test_bad_players(capsys, tmp_path, arguments, part):
    assert part in run_command(capsys, "simulate", *arguments, "--out", tmp_path / "log.csv").error
    assert not list(tmp_path.iterdir())
