"""The layouts in which people keep match results, and the headers that they use."""

from dataclasses import replace

from ludometer.records import player_rows
from ludometer.records.tables import Form
from ludometer.records.tables.cells import SCORE

# What follows `player_` or `score_` in a role, and the words for that side in a header.
SIDES = {"a": "(1|a|one|home|white|red)", "b": "(2|b|two|away|visit(or|ing)|black|blue|yellow)"}
SIDES |= {str(n): f"({n}|{chr(ord('a') + n - 1)})" for n in range(3, 13)}
PLACE = "(place|position|finish)"
OPPONENT = "opp(onent)?(name)?"

_WHO = "(player|team|side|fighter|model|p)"
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"


def _beside(kind: str, words: str) -> dict[str, str]:
    """Each side's column of scores or places. A header may be bare, and repeated for each."""
    return {
        f"{kind}_{name}": f"{_WHO}?{side}{_WHO}?{words} {words}{_WHO}?{side}"
        + (f" {words}" if name == "a" else "")
        for name, side in SIDES.items()
    }


def _first_two(roles: dict[str, str]) -> dict[str, str]:
    return dict([*roles.items()][:2])


def side_won(side: str) -> str:
    """The header of a column that says whether this side won."""
    return f"{_WHO}?{SIDES[side]}(won|wins?|winner)|winner{_WHO}?{SIDES[side]}"


def _member(side: str, nth: str) -> str:
    """The header of one of a side's players, such as `Team A Player 2` or `red_2`."""
    return (
        f"((team|side|t)?{side}(team)?(player|p)|(team|player)?(?!\\d){side}){nth}(name)?"
        f"|(player|p){nth}(team|side){side}"
    )


_WINNERS, _LOSERS = "(winn(ers?|ing)|w)", "(los(ers?|ing)|l)"
# For each side's role, its other players' role and headers.
PARTNERS = {
    role: (
        f"partner_{name}",
        f"{_member(side, '[2-9b-e]')}|{_WHO}?{side}partner|partner{side}{more}",
    )
    for role, name, side, more in (
        ("player_a", "a", SIDES["a"], "|partner"),
        ("player_b", "b", SIDES["b"], f"|{OPPONENT}([2-9]|partner)"),
        ("winner", "a", _WINNERS, ""),
        ("loser", "b", _LOSERS, ""),
    )
}
# In chess, `WhiteTeam` is the club of the player under `White`.
_OWN_TEAM = "(?!whiteteam|blackteam)"
_PLAYERS = {
    f"player_{name}": f"player{side}(name)? {_WHO}{side}(name)? "
    f"{_OWN_TEAM}{side}{_WHO} {_OWN_TEAM}{side}{_WHO}name "
    f"name{side}"
    for name, side in SIDES.items()
}
_PLAYERS["player_a"] += f" (home|white)(name)? first(player)? {_WHO}?{SIDES['a']}{_WHO}?id"
_PLAYERS["player_b"] += (
    f" (away|visitors?|black)(name)? second(player)? {_WHO}?{SIDES['b']}{_WHO}?id"
)
_PLAYERS["player_a"] += f" whiteteam(name)? {_member(SIDES['a'], '(1|a)')}"
_PLAYERS["player_b"] += f" blackteam(name)? {_member(SIDES['b'], '(1|a)')}"
_PLAYERS["player_3"] += " third(player)?"
_SCORES, _FINISHES = _beside("score", SCORE), _beside("finish", PLACE)
_SCORES["score_a"] += " fthg hg"
_SCORES["score_b"] += " ftag ag"
_PLACES = {
    f"place_{n}": f"({n}(st|nd|rd|th)|{word})(place)?"
    for n, word in enumerate(_ORDINALS.split(), start=1)
}
_PLACES["place_1"] += " winner"
_PLACES["place_2"] += " runnerup"
_TWO = _first_two(_PLAYERS)
_OWN = {"player_a": "player team name", "player_b": f"{OPPONENT} opponent1"}
_ORDER = {"first": "firstmover firstplayer movedfirst home", "neutral": ""}
_DRAWS = "draws? drawn ties? tied"

# The user may say whose score comes first by giving its column one of these roles.
_SIDED = "leftfirst rightfirst"
_WINNER = "winnername ftr result res outcome won (match|game)winner winning(team|player) wonby"
_BESIDE = "draw|result|level|count|partner[ab]"

_PAIRING = "a pairing a row: player_a, player_b, wins_a, wins_b, and optionally draws"
_RESULT = "two sides a row: player_a, player_b, and winner (a name, 1-0, H, D or A) or a_won"
_SCORED = "scores a row, of which the highest wins: player_a, player_b, score_a, score_b …"
# A file is read in the first of these that fits.
_GAME_ROWS = [
    Form(
        _PAIRING,
        _TWO | {"wins_a": "awins wins1 homewins", "wins_b": "bwins wins2 awaywins"},
        {"draws": f"{_DRAWS} d"},
    ),
    Form(_PAIRING, _OWN | {"wins_a": "wins w", "wins_b": "losses l"}, {"draws": f"{_DRAWS} d"}),
    Form(
        "a game a row: winner, loser, and optionally draw (yes or no) and first (who moved first)",
        {
            "winner": "won winningplayer winningteam winnername wins w winnerid winnertie "
            + _member(_WINNERS, "(1|a)"),
            "loser": "lost losingplayer losingteam losername loser1 losses l loserid losertie "
            + _member(_LOSERS, "(1|a)"),
        },
        {f"loser_{n}": "" for n in range(2, 12)} | _ORDER,
    ),
    Form(_RESULT, _TWO | {"winner": f"{_SIDED} {_WINNER}"}, _PLAYERS | _ORDER),
    Form(
        "places a row, of which the lowest wins: player_a, player_b, finish_a, finish_b …",
        _TWO | _first_two(_FINISHES),
        _PLAYERS | _FINISHES | _ORDER,
    ),
    Form(_SCORED, _TWO | _first_two(_SCORES), _PLAYERS | _SCORES | _ORDER),
    Form(_RESULT, _TWO | {"winner": "score ft finalscore"}, _PLAYERS | _ORDER),
    Form(_RESULT, _TWO | {"a_won": side_won("a")}, _PLAYERS | _ORDER),
    Form(
        _RESULT, _OWN | {"a_won": "result outcome wl won win"}, {"first": "firstmover movedfirst"}
    ),
    Form(
        _SCORED,
        _OWN
        | {"score_a": f"gf pf {SCORE}for {SCORE}"}
        | {"score_b": f"ga pa {SCORE}against opp(onent)?s?{SCORE}"},
    ),
    Form("a finishing order a row: place_1, place_2 … (1st, 2nd …)", _first_two(_PLACES), _PLACES),
]
FORMS = [
    *(replace(form, others=_BESIDE) for form in _GAME_ROWS),
    *player_rows.forms("playername name driver team teamname playerid", {"team": "teamid side"}),
]
