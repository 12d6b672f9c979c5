"""A column or value that could change the result is understood, or asked about."""

import re

import pytest

from ludometer import InputError
from ludometer.records.grading.grades import grade_log
from ludometer.records.grading.reading import read_log
from ludometer.records.irt.answers import read_answers
from ludometer.records.rating.reading import read_matches
from ludometer.records.tables import Source


def rate(source):
    matches = read_matches(source).matches
    ways = (((f"{a}>{b}", x), (f"{b}>{a}", y), (f"{a}={b}", d)) for a, b, x, y, d, *_ in matches)
    return " ".join(game for each in ways for game, times in each for _ in range(int(times)))


def grade(source):
    """Each game's players, with a star for those who won."""
    log, games = read_log(source), {}
    for game, player, won in zip(log.game, log.player, log.won, strict=True):
        games.setdefault(game, []).append(log.players[player] + "*" * int(won))
    return " | ".join(map(" ".join, games.values()))


def irt(source):
    answers = read_answers(source)
    rows = zip(answers.people, answers.marks, strict=True)
    return " ".join(f"{who}:{''.join('01.'[mark] for mark in marks)}" for who, marks in rows)


@pytest.fixture
def source(tmp_path):
    def source(text, *flags):
        (tmp_path / "table.csv").write_text(text.replace(" // ", "\n"), encoding="utf-8")
        return Source(tmp_path / "table.csv", columns=[tuple(flag.split("=")) for flag in flags])

    return source


# A reader, a file, and what it is read as with each flag that the question offers.
QUESTIONS = [
    (
        rate,
        "Black,White,Result // Al,Bo,1-0",
        {"left_first=Result": "Al>Bo", "right_first=Result": "Bo>Al"},
    ),
    (
        rate,
        "Home,Away,Home goals,Away goals,Winner // Al,Bo,1,1,Bo",
        {"level=Home goals": "Al=Bo", "ignore=Home goals": "Bo>Al"},
    ),
    (
        rate,
        "Winner,Loser,Method // Al,Bo,KO // Al,Cy,Split draw",
        {"draw=Method": "Al>Bo Al=Cy", "ignore=Method": "Al>Bo Al>Cy"},
    ),
    (
        rate,
        "Home,Away,Home score,Away score,Status // Al,Bo,1,0,Final // Al,Cy,0,0,Postponed",
        {"void=Status": "Al>Bo", "ignore=Status": "Al>Bo Al=Cy"},
    ),
    (
        rate,
        "White,Black,Result // Al,Bo,40-24",
        {"left_first=Result": "Al>Bo", "right_first=Result": "Bo>Al"},
    ),
    (rate, "Winner,Loser,Times // Al,Bo,2", {"count=Times": "Al>Bo Al>Bo"}),
    (rate, "P1,P2,Score 1,Score 2,Victor // Al,Bo,70,80,Al", {"winner=Victor": "Al>Bo"}),
    (rate, "P1,P2,Wins 1,Wins 2,Drawn games // Al,Bo,1,0,1", {"draws=Drawn games": "Al>Bo Al=Bo"}),
    (rate, "P1,P2,Wins 1,Wins 2,Patt // Al,Bo,1,0,1", {"draws=Patt": "Al>Bo Al=Bo"}),
    (rate, "P1,P2,Games,Wins 1,Wins 2 // Al,Bo,3,1,1", {"ignore=Games": "Al>Bo Bo>Al"}),
    (rate, "Winner,Loser,Patt // Al,Bo,nein // Al,Cy,ja", {"draw=Patt": "Al>Bo Al=Cy"}),
    (rate, "Winner,Loser,Points // Al,Bo,1 // Al,Cy,0.5", {"draw=Points": "Al>Bo Al=Cy"}),
    (rate, "Winner,Loser,Notes // Al,Bo, // Al,Cy,called a draw", {"draw=Notes": "Al>Bo Al=Cy"}),
    (rate, "Winner,Loser,Stand // Al,Bo,2:1 // Al,Cy,1:1", {"level=Stand": "Al>Bo Al=Cy"}),
    (rate, "Winner,Loser,For,Against // Al,Bo,2,1 // Al,Cy,1,1", {"level=For": "Al>Bo Al=Cy"}),
    (
        rate,
        "Home,Away,Winner,Tore H,Tore A // Al,Bo,Bo,0,1 // Al,Cy,Al,1,1",
        {"level=Tore H": "Bo>Al Al=Cy"},
    ),
    (grade, "Game,Player,Score,Sieger // 1,Al,9,0 // 1,Bo,2,1", {"won=Sieger": "Al Bo*"}),
    (
        grade,
        "Game,Saison,Player,Score // 1,1,Al,5 // 1,2,Cy,1 // 1,1,Bo,3 // 1,2,Di,4",
        {"table=Saison": "Al* Bo | Cy Di*"},
    ),
    (grade, "Winner,Cats,Rats // Cats,Al,Bo // Rats,Bo,Cy", {"Cats=Cats": "Al* Bo | Bo Cy*"}),
    (irt, "Name,Q1,Q2 // Al,1,9 // Bo,0,0", {"full_marks=Q2": "Al:11 Bo:00"}),
    (irt, "Name,Q1,Q2,Q1 hint // Al,1,0,0 // Bo,0,1,1", {"ignore=Q1 hint": "Al:10 Bo:01"}),
    (irt, "Name,Male,Add,Halve // Al,1,0,1 // Bo,0,1,0", {"ignore=Male": "Al:01 Bo:10"}),
    (irt, "Name,Add,Halve,Test 1 // Al,1,0,1 // Bo,0,1,0", {"item=Test 1": "Al:101 Bo:010"}),
    (rate, "Winner,Loser,With // Al,Bo,Cy // Cy,Al,", {"ignore=With": "Al>Bo Cy>Al"}),
    (
        grade,
        "Game,Mesa,Player,Score // Go,1,Al,3 // Go,1,Bo,2 // Go,2,Cy,1 // Go,2,Di,2",
        {"table=Mesa": "Al* Bo | Cy Di*", "ignore=Mesa": "Al* Bo Cy Di"},
    ),
    (
        grade,
        "Game,Round,Player,Score // 1,1,Al,3 // 1,1,Bo,2 // 1,2,Al,1 // 1,2,Bo,2",
        {"table=Round": "Al* Bo | Al Bo*"},
    ),
    (
        grade,
        "Play ID,Player,Win,Incomplete // 1,Al,1,0 // 1,Bo,0,0 // 2,Al,0,1 // 2,Bo,1,1",
        {"void=Incomplete": "Al* Bo"},
    ),
    (
        grade,
        "Al,Bo,Cy // 1,2, // 3,1,2",
        {"places=Al": "Al* Bo | Al Bo* Cy", "scores=Al": "Al Bo* | Al* Bo Cy"},
    ),
    (grade, "Al,Bo,Pot // 9,7,60 // 6,8,45", {"ignore=Pot": "Al* Bo | Al Bo*"}),
    (
        irt,
        "Name,Q1,Q2,Female // Al,1,0,0 // Bo,0,1,1",
        {"ignore=Female": "Al:10 Bo:01", "item=Female": "Al:100 Bo:011"},
    ),
    (
        irt,
        "Name,Q1,Q2 // Al,1,3 // Bo,0,2 // Cy,1,0",
        {"full_marks=Q2": "Al:11 Bo:00 Cy:10", "any_marks=Q2": "Al:11 Bo:01 Cy:10"},
    ),
    (irt, "Name,Attempt,Q1,Q2 // Al,1,0,0 // Al,2,1,1", {"ignore=Attempt": "Al:00 Al:11"}),
]


@pytest.mark.parametrize(("read", "text", "answers"), QUESTIONS, ids=range(len(QUESTIONS)))
def test_a_question_gives_the_flags_that_settle_it(source, read, text, answers):
    with pytest.raises(InputError) as caught:
        read(source(text))
    assert set(answers) <= set(re.findall('--column "(.*?)"', str(caught.value)))
    assert "--skip-bad-rows" not in str(caught.value)
    assert {flag: read(source(text, flag)) for flag in answers} == answers


@pytest.mark.parametrize(
    ("read", "text", "expected"),
    [
        (rate, "Home,Away,Result,Draw // Al,Bo,H,3.4 // Bo,Cy,A,3.1", "Al>Bo Cy>Bo"),
        (rate, "Winner,Loser,Winner goals,Loser goals,Penalties // Al,Bo,1,1,4-3", "Al>Bo"),
        (rate, "Winner,Loser,WPts,LPts // Al,Bo,950,950", "Al>Bo"),
        (rate, "Home,Away,Score,Country // Al,Bo,1-0,Cy // Cy,Al,2-0,Cy", "Al>Bo Cy>Al"),
        (rate, "Winner,Loser,Rated,Event // Al,Bo,no,Cup tie // Al,Cy,yes,Open", "Al>Bo Al>Cy"),
        (rate, "P1,P2,Games,Wins 1,Wins 2,Draws // Al,Bo,2,1,0,1", "Al>Bo Al=Bo"),
        (grade, "Game,Player,Score,Start player // 1,Al,2,1 // 1,Bo,9,0", "Al Bo*"),
        (grade, "Winning faction,Cats,Rats // Cats,Al,Bo // Rats,Bo,Cy", "Al* Bo | Bo Cy*"),
        (irt, "Name,Q1 (9 pts),Q2 (1 pts) // Al,9,0 // Bo,0,1", "Al:10 Bo:01"),
        (rate, "Winner,Loser,Score // Al,Bo,6-4 6-4 // Al,Cy,2-2 (OT)", "Al>Bo Al=Cy"),
        (rate, "Winner,Loser,Score // Al,Bo,1-1 (pens) // Al,Cy,1-1 (4-3)", "Al>Bo Al>Cy"),
        (rate, "Home,Away,Home win // Al,Bo,t // Al,Cy,f", "Al>Bo Cy>Al"),
        (
            grade,
            "Game,Player,Place,Round // 1,Al,1,9 // 1,Bo,2,9 // 1,Cy,3,4 // 1,Di,4,4",
            "Al* Bo Cy Di",
        ),
        (
            grade,
            "Game,Table,Player,Score // Go,1,Al,1 // Go,,Bo,3 // Go,2,Cy,4 // Go,,Di,2",
            "Al Bo* | Cy* Di",
        ),
        (grade, "Team 1,Team 2,Score // Al & Bo,Cy & Di,4-10", "Al Bo Cy* Di*"),
        (grade, "Winner,Al,Bo,Cy // Al,1,1,0 // Bo,1,1,1", "Al* Bo | Al Bo* Cy"),
        (irt, "Name,Student ID,Q1,Q2 // Al,7,1,0 // Al,8,0,1", "Al (7):10 Al (8):01"),
        (
            irt,
            "name,71: Odd?,1.0,72: Who?,1.0,n correct // Al,False,1,x,0,1 // Bo,True,0,y,1,1",
            "Al:10 Bo:01",
        ),
    ],
    ids=range(18),
)
def test_what_need_not_be_asked(source, read, text, expected):
    assert read(source(text)) == expected


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (rate, "Black,White,Score 1,Score 2 // Al,Bo,40,24", "does it go with column B"),
        (rate, "Winner,Loser,Result // Al,Bo,W // Al,Cy,L", "did not win. If so, the file"),
        (rate, "Winner,Loser,Decisive // Al,Bo,yes // Al,Cy,no", "did not win. If so, the file"),
        (
            grade,
            "North,South,East,West,NS,EW // Al,Bo,Cy,Di,9,5 // Bo,Cy,Di,Al,3,8",
            "name the players",
        ),
        (grade, "Winner,Al,Bo // Draw,-,- // Al,3,1 // Bo,1,2", "it has no players"),
        (rate, "P1,P2,P3,Winner,Tie // Al,Bo,Cy,Al,Bo", "who shared this draw"),
        (rate, "Game,Player,Place // Go,Al,1 // Go,Bo,2 // Go,Cy,1 // Go,Di,2", "here twice"),
        (grade, "Date,Al,Bo // May,3,5 // June,9,4 // Total,12,9", "sums up the others"),
        (grade, "Game,Player,Won // 1,Al & Bo,y // 1,Cy,n // 2,Al,y // 2,Cy,n", "several players"),
        (grade, "Players,Winner // #N/A,Al // Al & Bo,Al", "a formula's error"),
        (irt, "Name,Q1,Q2 // Points possible,1,1 // Al,1,0 // Bo,0,1", "sums up the others"),
        (rate, '[Event "Club night"] // [White "Al"] // 1. e4', "PGN.*White, Black and Result"),
        (grade, '{ // "plays": [{"winner": "Al"}] }', "JSON.*CSV"),
        (irt, "[[1, 0], // [0, 1]]", "JSON"),
    ],
)
def test_what_no_flag_could_mend_is_refused(source, read, text, message):
    with pytest.raises(InputError, match=message):
        read(source(text))


def test_a_pass_mark_among_items_named_by_topic(source):
    patterns = [[n >> bit & 1 for bit in range(5)] for n in range(32)]
    rows = [",".join(map(str, [*marks, int(sum(marks) > 2)])) for marks in patterns]
    with pytest.raises(InputError, match=r"\(Certified\).*total decides it"):
        read_answers(source(" // ".join(["Oak,Elm,Fir,Yew,Ash,Certified", *rows])))


@pytest.mark.parametrize(("faulty", "advised"), [(2, True), (20, False)])
def test_skipping_is_advised_only_for_a_few_rows(source, faulty, advised):
    with pytest.raises(InputError) as caught:
        rate(source(" // ".join(["Winner,Loser", *["Al,Bo"] * 50, *["Al,"] * faulty])))
    assert ("--skip-bad-rows" in str(caught.value)) == advised


@pytest.mark.parametrize("model", ["overall", "by-size"])
def test_a_game_without_teams_is_each_for_themselves(source, model):
    rows = "1,Al,NA,y // 1,Bo,NA,n // 1,Cy,NA,n // 2,Al,x,y // 2,Bo,y,n // 3,Al,x,n // 3,Bo,y,y"
    grades = grade_log(read_log(source(f"game,player,team,won // {rows}")), model)
    expected = {name: player.expected for name, player in grades.players.items()}
    assert expected == pytest.approx({"Al": 4 / 3, "Bo": 4 / 3, "Cy": 1 / 3})
    assert set(grades.win_rates["all"].teams) == {"x", "y"}
    assert grades.win_rates["all"].games == 2
