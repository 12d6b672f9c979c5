"""What `rate` and `grade` both read: games with a row for each player, and cells of players."""

import re
from functools import partial
from itertools import compress

import numpy as np

from ludometer.records.draws import is_draw
from ludometer.records.tables import BAD, Field, Form, Names, Table
from ludometer.records.tables.ambiguities import Ambiguity, ticks
from ludometer.records.tables.cells import (
    UNPLAYED,
    CellError,
    fold,
    is_blank,
    is_bookkeeping,
    is_empty,
    is_trait,
    is_unknown,
    number,
    truth,
    yes_or_no,
)
from ludometer.records.tables.table import Parser
from ludometer.support.arrays import Bools, Floats, Ints, firsts, numbered
from ludometer.support.text import quoted

_GAME = "gameid gamenumber gameno match matchid (match|race)(number|no)? raceid playid"
_GAME += " table(id|number|no)? round(id|number|no)?"
# Columns that tell apart games with one label.
_OCCASION = re.compile(
    "(game|match|race|play|table|round|rd|season|week|day|date|session|heat|event|tournament)"
    "(id|number|no|num|name|played|time|stamp)?"
)
_RESULTS = {
    "won": "win winner result outcome iswinner winning(team|side)",
    "place": "(final|finish|finishing)?(place|placement|placing|position) finish pos rank",
    "points": "team(score|points) score pts vp (final|total|victory)(score|points) goals",
}
_DID_NOT_FINISH, _LAST = ("dnf", "dsq", "dq", "ret"), 1e9


def forms(player: str, optional: dict[str, str]) -> list[Form]:
    """A form for each way of giving the result. `player` has the other names for that column."""
    layout = f"a player a row: game, player, and one of {', '.join(_RESULTS)}, and optionally "
    return [
        Form(
            layout + ", ".join(optional),
            {"game": _GAME, "player": player, role: names},
            # Under one title, two evenings' scores would pass for a single game. Winners would not.
            optional if role == "won" else optional | {"date": "day dateplayed"},
            "table|draw|result",
        )
        for role, names in _RESULTS.items()
    ]


def read_games(table: Table) -> tuple[Ints, Ints]:
    """Each row's game, numbered in order of appearance, and the same with `BAD` where unnamed."""
    names, seen = Names(table.cells("game")), dict[str, int]()

    def parse(text: str) -> int:
        names.required(text)
        # Unlike in a name, a space counts here: `1 12` is not `11 2`.
        return seen.setdefault(" ".join(map(fold, text.split())), len(seen))

    codes = table.codes("game", parse)
    date = table.codes("date", Names(table.cells("date")).optional)
    game = numbered(np.where(codes == BAD, -1 - np.arange(len(table)), codes), date)
    player = _coded(table.cells("player"))
    for at in table.claim("table"):
        game = numbered(game, _coded(_filled_down(table.cells(at))))
    for at in (at for at in table.spare() if _OCCASION.fullmatch(table.word(at))):
        parts, whole = _split(table, game, _filled_down(table.cells(at)))
        if 2 * whole.sum() > len(whole):
            _refuse_rounds_of_one_game(table, numbered(game, player), game, parts, at)
            table.roles.setdefault("table", []).append(at)
            game = parts
    return game, codes


def _split(table: Table, game: Ints, labels: list[str]) -> tuple[Ints, Bools]:
    """The games as labels would split them, and whether each row that moves is in a whole one."""
    parts = numbered(game, _coded(labels))
    size = np.bincount(parts)[parts]
    whole, moved = (size > 1) & np.array([*map(bool, labels)]), size < np.bincount(game)[game]
    if "points" not in table.roles and moved.any():
        role = "won" if "won" in table.roles else "place"
        top = table.marks(table.place(role), lambda text: truth(text.removesuffix("st")) == 1)
        winners = np.bincount(parts, top)[parts]
        whole &= ~top.any() | ((winners > 0) & (winners < size))
    return parts, whole[moved]


def _coded(cells: list[str]) -> Ints:
    seen: dict[str, int] = {}
    codes = {text: seen.setdefault(fold(text), len(seen)) for text in dict.fromkeys(cells)}
    return np.array([codes[text] for text in cells])


def _filled_down(cells: list[str]) -> list[str]:
    """A merged cell's value is in its first row only."""
    above = ""
    return [above := text or above for text in cells]


def _refuse_rounds_of_one_game(table: Table, seat: Ints, game: Ints, parts: Ints, at: int) -> None:
    """Where everybody scores in each round of a numbered game, the rounds may add up."""
    rounds = "points" in table.roles and re.match("round|rd|leg|stage", table.word(at))
    if rounds and all(re.search(r"\d", text) for text in table.typed(table.place("game"))):
        parts_in_game = np.bincount(game[np.unique(parts, return_index=True)[1]])
        if (np.bincount(seat)[seat] == parts_in_game[game]).all():
            advice = "If they are parts of one game, add up each player's points first"
            problem = f"is each round a game? If so, add {table.flag('table', at)}. {advice}."
            raise table.column_error(at, problem)


def names_outsiders(players: Field, game: Ints, insiders: Bools, at: int) -> bool:
    """Whether a column has a player's name in a sound game where they are not among `insiders`."""
    table, names = players.table, players.names
    parts = {text: [text] if text in names else split_names(text) for text in table.typed(at)}
    known = {n for each in parts.values() for n in each if n in names and any(map(str.isalpha, n))}
    if not known:
        return False
    inside = set(zip(game[insiders].tolist(), players.codes[insiders].tolist(), strict=True))
    games = game.tolist() if "game" in table.roles else range(len(table))
    cells = compress(zip(games, table.cells(at), strict=True), ~table.faulty())
    named = ((g, name) for g, text in cells for name in parts.get(text, ()) if name in known)
    return any((g, names.find(name)) not in inside for g, name in named)


def adds_players(players: Field, game: Ints, at: int) -> bool:
    """Whether a column seems to name players who were not read as being in their game."""
    table, word = players.table, players.table.word(at)
    if re.search(r"(partner|teammate)(name)?\d?$", word):
        return bool(table.typed(at))
    plain = re.fullmatch(r"last|players?\d*", word) or not is_bookkeeping(table.titles[at])
    return bool(plain) and names_outsiders(players, game, game >= 0, at)


def ambiguities(players: Field, game: Ints, won: Bools) -> list[Ambiguity]:
    """What a spare column may say of who played and who won, against those read as having `won`."""
    table, by_player = players.table, "game" in players.table.roles
    by_score = {"won", "winner"}.isdisjoint(table.roles)

    def names_other_winners(at: int) -> object:
        if not (by_score and is_unknown(table.titles[at])):
            return False
        ticked = ticks(table, at) if by_player else np.zeros_like(won)
        in_most_games = 2 * len(set(game[ticked])) > game.max() and not ticked.all()
        return (in_most_games and (ticked & ~won).any()) or names_outsiders(players, game, won, at)

    def reverses(at: int) -> object:
        said = re.fullmatch("(low|high)(est)?(score|points)?wins", table.word(at))
        by_points = by_score and {"place", "places"}.isdisjoint(table.roles)
        return said and by_points and (said[1] == "low") in map(truth, table.typed(at))

    placed = sum(role.startswith("place_") for role in table.roles)
    more = [f"place_{placed + 1}"] if placed else []
    found = [
        Ambiguity("name more of the players", more, partial(adds_players, players, game)),
        Ambiguity("say who won", ["won" if by_player else "winner"], names_other_winners),
        Ambiguity("say that the lowest score wins some games", [], reverses),
    ]
    return found + _ambiguous_labels(players, game) if by_player else found


def _ambiguous_labels(players: Field, game: Ints) -> list[Ambiguity]:
    """With a player a row, two games or two people may go by one label."""
    table = players.table

    def splits(at: int) -> object:
        whole = _split(table, game, table.cells(at))[1]
        return len(whole) and whole.all() and not is_trait(table.titles[at])

    def tells_namesakes(at: int) -> object:
        if not re.fullmatch("(sur|last|family)name|(player|user|driver)id", table.word(at)):
            return False
        person = _coded(table.cells(at))
        return (person != person[firsts(numbered(players.codes))]).any()

    return [
        Ambiguity("tell apart games that have one label, or teams", ["table", "team"], splits),
        Ambiguity("tell apart players who have one name", ["player"], tells_namesakes),
    ]


def read_standings(table: Table, game: Ints) -> Floats:
    """How well each row's player did. More is better."""
    if "won" in table.roles:
        return table.codes("won", _result_parser(table.typed(table.place("won"))))
    if "points" in table.roles:
        return table.codes("points", number)
    places = table.codes("place", parse_place if table.place("place") in table.chosen else _from_1)
    if table.word("place") == "rank" and not (places == 1)[game == 0].any():
        advice = "If these are places in the game, add --column place=NAME, and if not, ignore=NAME"
        raise table.column_error("place", f"nobody is ranked 1 in the first game. {advice}.")
    return -places


def _result_parser(typed: set[str]) -> Parser:
    """Beside W and L, T is a tie and not true. Where only winners are marked, a cross will do."""
    said = set(map(fold, typed))
    draws = {"d", "t"} if said & {"w", "l"} else {"d"}
    if said and all(word == "x" or truth(word) for word in said) and not said & draws:
        return lambda text: int(not is_blank(text))
    return lambda text: 0.5 if is_draw(text) or fold(text) in draws else yes_or_no(text)


def has_any_winners(table: Table, game: Ints) -> Bools:
    """The rows of games that are marked as rightly having no winner, or several."""
    columns = table.claim("any_winners", "anywinners") if "game" in table.roles else []
    if columns:  # `play` wrote it, and a title such as Five Card Draw says nothing of a result
        table.claim("title", "title")
    return np.isin(game, [own for at in columns for own in game[table.marks(at, truth)]])


def best(game: Ints, standing: Floats) -> Bools:
    """Those whom nobody in their game did better than."""
    top = np.full(game.max() + 1, -np.inf)
    np.fmax.at(top, game, standing)
    return np.asarray(standing == top[game])


def parse_place(text: str) -> float:
    """`2`, `2nd`, or `T2` for a tie. Those who did not finish share the last place."""
    if fold(text) in _DID_NOT_FINISH:
        return _LAST
    return number(re.sub(r"(?i)^[t=]-?(?=\d)|(?<=\d)(st|nd|rd|th|=)$", "", text))


def parse_score(text: str) -> float:
    """A side's score, or NaN if it did not play."""
    unplayed = is_blank(text) or UNPLAYED.fullmatch(fold(text))
    return np.nan if unplayed else number(text.replace("½", ".5"))


def parse_finish(text: str) -> float:
    """A side's place, so that more is better, or NaN if it did not play."""
    return np.nan if is_blank(text) else -parse_place(text)


def _from_1(text: str) -> float:
    """Many records give place 0 to those who did not finish."""
    if (place := parse_place(text)) <= 0:
        advice = "Write DNF for no finish, or add --column place=NAME if the lowest number wins"
        raise CellError(f"{quoted(text)} is not a place. {advice}.")
    return place


def split_names(text: str) -> list[str]:
    """The names in a cell. Semicolons leave room for a name with a comma."""
    marks = "[;\n]" if ";" in text else r"[,&+/|\n]|\sand\s"
    parts = [] if is_empty(text) else re.split(rf"(?i)(?:{marks})(?![^()]*\))", text)
    return [name.strip() for name in parts if name.strip()]
