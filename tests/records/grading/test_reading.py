import re

import pytest

from ludometer import InputError
from support.logs import HEADER, typed_log

LONG = "game,player,team,won"
GOOD = "Law,a,b,,c,d,,e,"


def entries(log):
    """Who played on which team in which game, and whether they won."""
    columns = (log.game, log.player, log.team, log.won)
    return {(g, log.players[p], log.teams[t], won) for g, p, t, won in zip(*columns, strict=True)}


def problems(folder, lines):
    with pytest.raises(InputError) as caught:
        typed_log(folder, lines)
    return re.findall(r"^  row (\d+), column (\w+)[^:]*: (.*)", str(caught.value), re.MULTILINE)


def test_a_row_becomes_its_players(tmp_path):
    assert entries(typed_log(tmp_path, [HEADER, GOOD])) == {
        (0, "a", "Law", True),
        (0, "b", "Law", True),
        (0, "c", "Outlaw", False),
        (0, "d", "Outlaw", False),
        (0, "e", "Renegade", False),
    }


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, "sheriff,a,b,-,c,d,n/a,e,N/A"],
        [HEADER, "LAW.,a,,b,,c,d,,e"],
        [HEADER, "Sheriff & Deputies,a,b,none,c,d,NA,e,0"],
        [HEADER, "Sheriff and Deputy,a,b,,c,d,,e,"],
        [f"{HEADER},MVP,Outlaws shot", f"{GOOD}0,a,0"],
        [HEADER, "The Law,a,b,,c,d,,e"],
        ["Winner,Sheriff,Deputy,Outlaw,Outlaw,Renegade", "Law,a,b,c,d,e"],
        [
            "date,renegade1,OUTLAW_2,Outlaw1,Deputy1,sheriff,winning_team,notes",
            "1 May,e,d,c,b,a,Law,so, good",
        ],
        [
            LONG,
            "7,e,Renegade,no",
            "7,a,sheriff,yes",
            "7,b,Deputy,TRUE",
            "7,c,Outlaws,0",
            "7,d,outlaw,L",
        ],
    ],
)
def test_ways_of_writing_one_game(tmp_path, lines):
    assert entries(typed_log(tmp_path, lines)) == entries(typed_log(tmp_path, [HEADER, GOOD]))


def test_a_placeholder_is_a_name_if_its_owner_plays(tmp_path):
    log = typed_log(tmp_path, [HEADER, "Law,Nan,,,c,d,,e,", "Law,c,Nan,,a,d,,e,"])
    assert (1, "Nan", "Law", True) in entries(log)


@pytest.mark.parametrize(("winner", "name"), [("Renegade", "g"), ("Renegade 2", "h")])
def test_one_renegade_wins(tmp_path, winner, name):
    log = typed_log(tmp_path, [HEADER, f"{winner},a,b,c,d,e,f,g,h"])
    assert [entry[1] for entry in entries(log) if entry[3]] == [name]


FAULTY = [
    "Law,a,b,,c,A ,,e,",
    "Law,,b,,c,d,,e,",
    GOOD,
    "Dragons,a,b,,c,d,,e,",
    "Law,a,b,f,c,d,,e,",
    ",a,b,,c,d,,#REF!,",
    "Renegade 2,a,b,,c,d,,e,",
    "Law,a,,,c,,,e,",
    "Law,Doe, Jane,b,c,d,e,f,g,h",
]


def test_every_fault_is_reported_with_its_row_and_column(tmp_path):
    expected = [
        ("3", "F", '"A" is in this game twice: also in column B (Sheriff)'),
        ("4", "B", "no Sheriff"),
        ("6", "A", '"Dragons" is not a team'),
        ("7", "D", "6 players have 1 Sheriff, 1 Deputy, 3 Outlaws and 1 Renegade"),
        ("8", "A", "it is empty"),
        ("8", "H", "a formula's error"),
        ("9", "A", "does not have two Renegades"),
        ("10", "F", "the game is for 4 to 8 players"),
        ("11", "J", "more cells than there are column names"),
    ]
    found = problems(tmp_path, ["Fridays", HEADER, *FAULTY])
    assert [problem[:2] for problem in found] == [problem[:2] for problem in expected]
    for (*_, message), (*_, part) in zip(found, expected, strict=True):
        assert part.lower() in message.lower()


def test_rows_are_left_out_only_when_asked(tmp_path):
    log = typed_log(tmp_path, [HEADER, *FAULTY], skip=True)
    assert entries(log) == entries(typed_log(tmp_path, [HEADER, GOOD]))
    assert log.players == list("abcde")
    assert log.notes[0].startswith("Left out 8 rows")


@pytest.mark.parametrize("title", ["Deputy B", "2nd deputy", "Dep. 2", "Winning Renegade", ""])
def test_players_under_an_unclear_column_name_are_not_dropped(tmp_path, title):
    # Without its second Deputy, the first game is a legal one for six.
    lines = [HEADER.replace("Deputy 2", title), "Law,a,b,c,d,e,f,g,", "Law,c,b,,d,e,f,g,"]
    with pytest.raises(InputError, match=r"row 1, column D.*holds players"):
        typed_log(tmp_path, lines)


def test_a_role_that_the_rules_lack_is_not_overlooked(tmp_path):
    found = problems(tmp_path, [f"{HEADER},Outlaw 4", "Law,a,b,,c,d,f,e,,g"])
    assert "4 Outlaws" in found[0][2]


def test_faults_of_the_player_a_row_form(tmp_path):
    lines = [
        *("1,a,x,1", "1,a,y,0"),
        *("2,a,x,1", "2,b,y,1"),
        *("3,a,x,0", "3,b,y,0"),
        *("4,a,x,1", "4,b,x,0", "4,c,y,0"),
        *("5,a,x,maybe", "5,b,y,0"),
        *(",a,x,1", "6,b,y,0"),
        *("7,a,x,1", "7,b,y,0"),
    ]
    expected = [
        ("3", "B", "twice: also in row 2"),
        ("4", "D", "more than one winning team"),
        ("6", "D", "no winner"),
        ("9", "D", "differs from a teammate's in row 8"),
        ("11", "D", '"maybe" is not a yes or a no'),
        ("13", "A", "it is empty"),
        ("14", "D", "only one team"),
    ]
    found = problems(tmp_path, [LONG, *lines])
    assert [problem[:2] for problem in found] == [problem[:2] for problem in expected]
    assert all(want[2] in got[2] for want, got in zip(expected, found, strict=True))
    whole_games_left = entries(typed_log(tmp_path, [LONG, *lines], skip=True))
    assert whole_games_left == {(0, "a", "x", True), (0, "b", "y", False)}


def test_any_winners_allows_draws_and_shared_wins(tmp_path):
    lines = [LONG, "1,a,x,1", "1,b,y,1", "2,a,x,0"]
    assert typed_log(tmp_path, lines, any_winners=True).won.tolist() == [True, True, False]


def bang_game(roles, teams=("Law", "Outlaw", "Outlaw", "Renegade"), seats=(1, 2, 3, 4)):
    rows = zip("abcd", teams, (1, 0, 0, 0), roles, seats, strict=True)
    return [f"{LONG},role,seat", *(",".join(map(str, (1, *row))) for row in rows)]


@pytest.mark.parametrize(
    ("lines", "part"),
    [
        (bang_game(["Deputy", "Outlaw", "Outlaw", "Renegade"]), "no Sheriff"),
        (
            bang_game(["Sheriff", "Deputy", "Outlaw", "Renegade"]),
            "Deputy is not on the team Outlaw",
        ),
        (bang_game(["Mayor", "", "", ""]), '"Mayor" is not a role'),
        (bang_game([""] * 4, teams=["Law", "Outlaw", "Outlwa", "Renegade"]), "is not a team"),
        (bang_game([""] * 4, seats=[1, 2, 2, 4]), "seat 2 is taken twice"),
    ],
)
def test_bangs_rules_hold_in_the_player_a_row_form(tmp_path, lines, part):
    [(_, _, message)] = problems(tmp_path, lines)
    assert part in message


def test_unusual_teams_are_pointed_out_when_roles_are_not_logged(tmp_path):
    log = typed_log(tmp_path, [LONG, "1,a,Law,1", "1,b,Outlaw,0", "1,c,Renegade,0"])
    assert "never deal" in log.notes[0]


@pytest.mark.parametrize(
    ("seats", "distances"),
    [((3, 4, 1, 2), [0, 1, 2, 1]), ((0, 9, 5, 2), [0, 1, 2, 1]), ((1, "", 3, 4), [0] * 4)],
)
def test_distance_from_the_sheriff_goes_either_way_round(tmp_path, seats, distances):
    log = typed_log(tmp_path, bang_game(["Sheriff", "", "", ""], seats=seats))
    assert (log.seat + 1).tolist() == distances
