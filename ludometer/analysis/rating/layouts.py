"""The layouts in which people keep match results, and the headers that they use."""

from ludometer.analysis import player_rows
from ludometer.analysis.tables import Form

# What follows `player_` or `score_` in a role, and the words for that side in a header.
SIDES = {"a": "(1|a|one|home|white|red)", "b": "(2|b|two|away|visit(or|ing)|black|blue)"}
SIDES |= {str(n): f"({n}|{chr(ord('a') + n - 1)})" for n in range(3, 13)}
SCORE, PLACE = "(score|goals|points|pts|runs|vp)", "(place|position|finish)"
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


_PLAYERS = {
    f"player_{name}": f"player{side}(name)? {_WHO}{side}(name)? {side}{_WHO}(name)? name{side}"
    for name, side in SIDES.items()
}
_PLAYERS["player_a"] += f" (home|white)(name)? first(player)? {_WHO}?{SIDES['a']}{_WHO}?id"
_PLAYERS["player_b"] += (
    f" (away|visitors?|black)(name)? second(player)? {_WHO}?{SIDES['b']}{_WHO}?id"
)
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
_OWN = {"player_a": "player team name", "player_b": OPPONENT}
_ORDER = {"first": "firstmover firstplayer movedfirst home", "neutral": ""}
_DRAWS = "draws? drawn ties? tied"

_PAIRING = "a pairing a row: player_a, player_b, wins_a, wins_b, and optionally draws"
_RESULT = "two sides a row: player_a, player_b, and winner (a name, 1-0, H, D or A) or a_won"
_SCORED = "scores a row, of which the highest wins: player_a, player_b, score_a, score_b …"
# A file is read in the first of these that fits.
FORMS = [
    Form(
        _PAIRING,
        _TWO | {"wins_a": "awins wins1 homewins", "wins_b": "bwins wins2 awaywins"},
        {"draws": _DRAWS},
    ),
    Form(_PAIRING, _OWN | {"wins_a": "wins w", "wins_b": "losses l"}, {"draws": f"{_DRAWS} d"}),
    Form(
        "a game a row: winner, loser, and optionally draw (yes or no) and first (who moved first)",
        {
            "winner": "won winningplayer winningteam winnername wins w winnerid",
            "loser": "lost losingplayer losingteam losername loser1 losses l loserid",
        },
        {"draw": _DRAWS, "result": "outcome", "winner_2": ""}
        | {f"loser_{n}": "" for n in range(2, 12)}
        | _ORDER,
    ),
    Form(_RESULT, _TWO | {"winner": "winnername ftr result res outcome won"}, _PLAYERS | _ORDER),
    Form(
        "places a row, of which the lowest wins: player_a, player_b, finish_a, finish_b …",
        _TWO | _first_two(_FINISHES),
        _PLAYERS | _FINISHES | _ORDER,
    ),
    Form(_SCORED, _TWO | _first_two(_SCORES), _PLAYERS | _SCORES | _ORDER),
    Form(_RESULT, _TWO | {"winner": "score ft finalscore"}, _PLAYERS | _ORDER),
    Form(_RESULT, _TWO | {"a_won": f"{_WHO}?{SIDES['a']}(won|wins?)"}, _PLAYERS | _ORDER),
    Form(_RESULT, _OWN | {"a_won": "result outcome wl won"}, {"first": "firstmover movedfirst"}),
    Form(
        _SCORED,
        _OWN
        | {"score_a": f"gf pf {SCORE}for {SCORE}"}
        | {"score_b": f"ga pa {SCORE}against opp(onent)?s?{SCORE}"},
    ),
    Form("a finishing order a row: place_1, place_2 … (1st, 2nd …)", _first_two(_PLACES), _PLACES),
    *player_rows.forms("playername name driver team teamname playerid", {"team": ""}),
]
