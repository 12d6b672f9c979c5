import pytest

from ludometer import InputError
from ludometer.records.grading.reading import read_log
from ludometer.records.tables import Source


@pytest.fixture
def read(tmp_path):
    def read(text, *columns, **options):
        (tmp_path / "log.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        roles = [tuple(column.split("=")) for column in columns]
        return read_log(Source(tmp_path / "log.csv", columns=roles), **options)

    return read


def sides(log):
    """Each game's sides as their players' initials, the winners in capitals."""
    found = {}
    for game, side, player, won in zip(log.game, log.side, log.player, log.won, strict=True):
        initial = log.players[player][0]
        found.setdefault((game, side), []).append(initial if won else initial.lower())
    return sorted((game, "".join(sorted(players))) for (game, _), players in found.items())


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ('Spies,Rebels,Winner / "Al, Bo",Cy and Di,The spies win / Al & Cy,Bo + Di,Rebel', []),
        ("Red 1,Red 2,Blue 1,Blue 2,Winner / Al,Bo,Cy,Di,Red / Al,Cy,Bo,Di,blue", []),
        ("Team 1,Team 2,Winner / Al & Bo,Cy & Di,1 / Al & Cy,Bo & Di,Team 2", []),
        ("Team 1,Team 2,Winner / Al & Bo,Cy & Di,Bo & Al / Al & Cy,Bo & Di,Bo & Di", []),
        ("Winners,Losers / Al & Bo,Cy & Di / Bo & Di,Al & Cy", []),
        ("Winner 1,Winner 2,Loser 1,Loser 2 / Al,Bo,Cy,Di / Bo,Di,Al,Cy", []),
        ("Good,Evil,Boss,Winner / Al & Bo,Cy,Di,Good / Al & Cy,Bo,Di,Evil", ["Evil=Boss"]),
        ('Good,Evil,Winner / "Al (Seer, dead), Bo",Cy AND Di,Good / Al & Cy,Bo & Di,Evil', []),
    ],
    ids=range(8),
)
def test_ways_of_writing_two_games_of_teams(read, text, columns):
    assert sides(read(text, *columns)) == [(0, "AB"), (0, "cd"), (1, "BD"), (1, "ac")]


@pytest.mark.parametrize(
    "text",
    [
        'Players,Winner / "Al, Bo, Cy",Bo',
        "Player 1,Player 2,Player 3,Player 4,Winner / Al,Bo,Cy,,Bo",
        "1st,2nd,3rd / Bo,Al,Cy",
        "game,player,place / 1,Al,2nd / 1,Bo,1st / 1,Cy,3rd",
        "game,player,score / 1,Al,9 / 1,Bo,10 / 1,Cy,-3",
        "game,player,winner / 1,Al,Bo / 1,Bo,Bo / 1,Cy,Bo",
        "Winner,Second,Last / Bo,Al,Cy",
    ],
    ids=range(7),
)
def test_ways_of_writing_a_game_without_teams(read, text):
    log = read(text)
    assert (sides(log), log.sides_alike) == ([(0, "B"), (0, "a"), (0, "c")], True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Good,Evil,Winner / Al Bo Cy,Di Ed,Good / Al Di Ed,Bo Cy,Evil", "Put commas"),
        ("Good,Evil,Boss,Winner / Al,Bo,Cy,Good / Cy,Al,Bo,Evil", r"under C \(Boss\)"),
        ("Good,Evil,Winner / Al,Bo,Good", r"under B \(Evil\)"),
        ("Winner,Sheriff,Outlaws,Renegde / Law,Al,Bo & Cy,Di / Outlaw,Bo,Al & Cy,Ed", "Renegde"),
        ("Players,Winner / Al & Bo,Cy", "not among the players"),
        ("Round,Who,Won / 1,Al,yes / 1,Bo,no", "--column game=NAME"),
        ("Red,Blue,Winner / 10,7,Red / 4,10,Blue", "scores or counts"),
    ],
    ids=range(7),
)
def test_no_player_is_lost_or_invented(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "Good,Evil,Winner / Al,Bo,Good / Al,Bo,Evil / Al,Bo,{}",
        "Team 1,Team 2,Winner / Al,Bo,Al / Al,Bo,Bo / Al,Bo,{}",
        "Players,Winner / Al & Bo,Al / Al & Bo,Bo / Al & Bo,{}",
        "game,player,winner / 1,Al,Al / 1,Bo,Al / 2,Al,Bo / 2,Bo,Bo / 3,Al,{0} / 3,Bo,{0}",
    ],
    ids=range(4),
)
def test_a_misspelt_winner_is_not_a_draw(read, text):
    for slip in ("Evl", "Al & Ed"):
        with pytest.raises(InputError, match=f'"{slip}" is not among the players or teams'):
            read(text.format(slip), any_winners=True)
    for draw in ("", "Draw"):
        log = read(text.format(draw), any_winners=True)
        assert (log.games, log.game[log.won].tolist()) == (3, [0, 1])


@pytest.mark.parametrize(
    ("winners", "losers", "games", "alike"),
    [("Team A", "Team B", 2, True), ("Red", "Blue", 4, True), ("Village", "Wolves", 2, False)],
)
def test_named_teams_may_really_win_every_game_of_a_short_log(read, winners, losers, games, alike):
    rows = [f"{n},Al,{winners},yes / {n},Bo,{losers},no" for n in range(games)]
    assert read(" / ".join(["game,player,team,won", *rows])).sides_alike == alike


def test_two_evenings_of_one_title_are_two_games(read):
    text = "Date,Game,Player,Score / May,Go,Al,9 / May,Go,Bo,8 / June,Go,Cy,1 / June,Go,Di,2"
    assert {side for _, side in sides(read(text))} == {"A", "b", "c", "D"}


def test_roles_that_are_not_used_are_not_said_to_be(read):
    log = read("game,player,role,won / 1,Al,Wolf,yes / 1,Bo,Seer,no")
    assert "role =" not in log.read_as
    assert "--column team=NAME" in log.notes[0]


def test_a_cooperative_games_levels_are_kept(read):
    rows = [f"{n},Al,{'hard' if n % 2 else 'easy'},{n < 3}" for n in range(6)]
    log = read(" / ".join(["game,player,team,won", *rows]), any_winners=True)
    assert log.teams == ["easy", "hard"]


def test_seats_that_repeat_the_result_are_pointed_out(read):
    rows = [f"{n},{'AB'[n % 2]},1,yes / {n},{'BA'[n % 2]},2,no" for n in range(4)]
    assert "finishing order" in read(" / ".join(["game,player,seat,won", *rows])).notes[0]
