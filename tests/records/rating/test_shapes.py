import numpy as np
import pytest

from ludometer import InputError
from ludometer.measure.logits import ELO_PER_LOGIT
from ludometer.measure.ratings import fit_ratings
from ludometer.records.rating.reading import read_matches
from ludometer.records.tables import Source


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, **options):
        (tmp_path / "results.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        roles = [tuple(column.split("=")) for column in columns]
        return read_matches(Source(tmp_path / "results.csv", columns=roles), **options)

    return read


def games(results):
    """`A>B` for each win, and `A=B` for each draw."""
    found = []
    for a, b, wins_a, wins_b, draws, *_ in results.matches:
        found += [f"{a}>{b}"] * int(wins_a) + [f"{b}>{a}"] * int(wins_b)
        found += ["=".join(sorted([a, b]))] * int(draws)
    return sorted(found)


@pytest.mark.parametrize(
    "text",
    [
        "Home,Score,Away / Al,2\u20131,Bo / Bo,0 - 3,Cy / Cy,1:1,Al / Al,,Cy",
        "Home,Score,Score,Away / Al,2,1,Bo / Bo,0,3,Cy / Cy,1,1,Al",
        "Visitor,PTS,Home,PTS / Al,100,Bo,90 / Bo,80,Cy,99 / Cy,7,Al,7",
        "Team 1,HT,FT,Team 2 / Al,0-1,2-1,Bo / Bo,0-0,0-3,Cy / Cy,1-0,1-1,Al",
        "Home,Away,Result / Al,Bo,1 / Bo,Cy,2 / Cy,Al,X",
        "Black,ECO,White,Result / Bo,A0,Al,1-0 / Cy,B1,Bo,0-1 / Al,C2,Cy,½-½",
        "Black,White,Result / Al,Bo,B+R / Bo,Cy,W+2.5 / Al,Cy,Draw",
        "model_a,model_b,winner / Al,Bo,model_a / Bo,Cy,model_b / Al,Cy,tie (bothbad)",
        "Player 1,Player 2,Place 1,Place 2 / Al,Bo,1st,2nd / Bo,Cy,2,1 / Al,Cy,T1,T1",
        "Player,Opponent,Result / Al,Bo,W 3-1 / Bo,Cy,L 0-2 / Al,Cy,D",
        "Team,Opponent,Goals for,Goals against / Al,Bo,3,1 / Bo,Cy,0,2 / Al,Cy,0,0",
        "Team,Opp,W,D,L / Al,Bo,1,0,0 / Bo,Al,0,0,1 / Bo,Cy,0,0,1 / Cy,Bo,1,0,0 / Al,Cy,0,1,0 / "
        "Cy,Al,0,1,0",
        "winner,loser,result / Al,Bo,win / Cy,Bo,3-1 / Al,Cy,draw",
        "game,player,result / 1,Al,win / 1,Bo,loss / 2,Bo,L / 2,Cy,W / 3,Al,draw / 3,Cy,draw",
        "race,driver,position / 1,Al,1 / 1,Bo,DNF / 1,Cy,1",
        "game,player,points / 1,Al,-1 / 1,Bo,-2 / 1,Cy,-1",
        "P1,P2,P3,P4,Score 1,Score 2,Score 3,Score 4 / Al,Bo,Cy,,10,9,10,",
        "White;Black;Result / Al;Bo;1 / Bo;Cy;0 / Al;Cy;0,5",
        "White,Black,Result / Al,Bo,1 / Bo,Cy,0 / Al,Cy,½",
        "Date,Game,Player,Score / 1.5.,Go,Al,9 / 1.5.,Go,Bo,8 / 2.5.,Go,Bo,1 / 2.5.,Go,Cy,2 / "
        "2.5.,Ur,Al,7 / 2.5.,Ur,Cy,7",
        "race,driver,team,position / 1,Al,Red,1 / 1,Bo,Red,3 / 1,Cy,Blue,1",
    ],
    ids=range(21),
)
def test_ways_of_writing_the_same_games(read, text):
    assert games(read(text)) == ["Al=Cy", "Al>Bo", "Cy>Bo"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1st,2nd,3rd,4th / Al,Bo,Cy,", ["Al>Bo", "Al>Cy", "Bo>Cy"]),
        ("Player 1,Player 2,Player 3,Winner / Bo,Cy,Al,Al", ["Al>Bo", "Al>Cy"]),
        ("Winner,Loser 1,Loser 2 / Al,Bo,Cy", ["Al>Bo", "Al>Cy"]),
        ("game,player,won / 1,Al,yes / 1,Bo,no / 1,Cy,no", ["Al>Bo", "Al>Cy"]),
    ],
)
def test_losers_are_compared_only_if_their_order_is_known(read, text, expected):
    assert games(read(text)) == expected


def test_any_header_can_be_given_a_role(read):
    text = "Heim,Gast,Tore H,Tore G,Result / Al,Bo,1,2,OT"
    with pytest.raises(InputError, match=r'names "Heim", "Gast".*--column ROLE=NAME'):
        read(text)
    roles = ["player_a=heim", "player_b=Gast", "score_a=Tore H", "score_b=Tore G"]
    assert games(read(text, *roles)) == ["Bo>Al"]
    assert games(read("game,player,score / 1,Al,72 / 1,Bo,80", "place=score")) == ["Al>Bo"]
    assert games(read("game,player,place / 1,Al,0 / 1,Bo,1", "place=place")) == ["Al>Bo"]
    assert games(read("Won,Lost / 1,2", "winner=Won")) == ["1>2"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Pos,Team,P,W,D,L,Pts / 1,Al,3,2,1,0,7 / 2,Bo,3,1,1,1,4", "standings do not say"),
        ("Team,Won,Lost / Al,75%,25% / Bo,40%,60%", "standings do not say"),
        ("Away,Home,Score / Al,Bo,3-1", "whose score comes first"),
        ("Player 1,Player 2,Winner / Al,Bo,1 / Al,Bo,0", "a_won=Winner"),
        ("Player 1,Player 2,Winner / Al,Dan,Al / Al,Dan,D", '"D" does not say who won'),
        ("Player 1,Player 2,Winner / Al,Bo,Cy / Al,Cy,Al", "one of this game's players"),
        ("Home,Away,Home score,Away score / Al,Bo,1,", "no result, though another has"),
        ("Winner,Loser,Loser partner / Al,Bo,Cy", "more of the players"),
        ("game,player,rank,score / 1,Al,1500,10 / 1,Bo,1400,8", "nobody is ranked 1"),
        ("Home,Away,Result / Al,Bo,H / Bo,Cy,E", '"E" does not say who won'),
        ("race,driver,position / 1,Al,1 / 1,Bo,0", '"0" is not a place'),
        ("First,Second,Victor / Al,Bo,Bo", '"winner=Victor"'),
        ("Winner,2nd,Last / Al,Bo,Cy / Cy,Al,Bo", '"place_3=Last"'),
        ("game,player,team,score / 1,Al,Red,5 / 1,Bo,Red,5 / 1,Cy,Blue,3", "Use `grade`"),
        ("Player 1,Player 2,Player 3,a_won / Al,Bo,Cy,no", "the winner must be named"),
    ],
    ids=range(15),
)
def test_doubtful_files_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("Player,Opponent,Result / Al,Bo,W / Bo,Al,L / Al,Cy,D", "may be listed for both sides"),
        ('Winner,Loser / Al,"Bo, Cy" / Bo,Cy', 'look like several: "Bo, Cy"'),
        ("White,Black,Result / Al,Bo,0-1 / Al,BYE,1-0", 'may be nobody: "BYE"'),
    ],
)
def test_doubts_that_need_not_stop_the_fit_get_a_note(read, text, note):
    assert note in " ".join(read(text).notes)


def test_black_may_move_first(read):
    text = "Black,White,Result / Al,Bo,B+R"
    with pytest.raises(InputError, match="Black starts in Go"):
        read(text, first_mover=True)
    (match,) = read(text, "player_a=Black", "player_b=White", first_mover=True).matches
    assert match[:6] == ("Al", "Bo", 1, 0, 0, True)


def test_an_opponent_is_not_taken_to_move_second(read):
    with pytest.raises(InputError, match="who moved first"):
        read("Player,Opponent,Result / Al,Bo,W", first_mover=True)


@pytest.mark.medium
@pytest.mark.parametrize("header", ["1st,2nd,3rd,4th,5th", "Winner,Loser,Loser 2,Loser 3,Loser 4"])
def test_intervals_from_games_of_five_cover_the_true_ratings(read, header):
    rng, strength, covered = np.random.default_rng(0), np.linspace(-0.7, 0.7, 10), []
    for _ in range(60):
        tables = rng.random((100, 10)).argsort()[:, :5]
        # Ranking by strength plus Gumbel noise gives each pair its Bradley-Terry chance.
        order = (-strength[tables] - rng.gumbel(size=tables.shape)).argsort()
        rows = [",".join(f"P{n}" for n in row) for row in np.take_along_axis(tables, order, 1)]
        ratings = fit_ratings(read("\n".join([header, *rows])).matches).ratings
        truth = 1500 + strength * ELO_PER_LOGIT
        covered += [ratings[f"P{n}"].low < truth[n] < ratings[f"P{n}"].high for n in range(10)]
    assert 0.92 < np.mean(covered) < 0.98
