"""The log of any game, with a game in each row and its players under their teams or roles."""

import re
from collections import Counter
from dataclasses import replace
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ludometer.records.draws import is_draw, read_draws
from ludometer.records.grading import bang
from ludometer.records.grading.bang_rows import WINNER_NAMES, placeholders
from ludometer.records.grading.log import Entries, unknown_winners
from ludometer.records.player_rows import adds_players, split_names
from ludometer.records.tables import BAD, EMPTY, Field, Form, Names, Table, read_names
from ludometer.records.tables.cells import is_bookkeeping, keyword, truth
from ludometer.support.arrays import numbered
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

FORM = Form(
    "a game a row: winner, and the players under their teams' names, or under player or loser",
    {"winner": f"winning(team|faction|role) {WINNER_NAMES} winner1?(name)? (1st|first)(place)?"},
    others=".+",
    reads_rest=True,
)
# How like a team's name a header must be, to be taken for a slip.
_SLIP_LIKENESS = 0.8
_LATER = "second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|last"
_SIDE = re.compile(
    r"team|side|faction|role|player|loser|runnerup|\d|^(red|blue|white|black|home|away|good|evil)$"
    "|^(sheriff|law|outlaw|renegade|first|second)"
)
_RESULTS = {
    "winner": r"winners?\d*(name)?|winningteam",
    "loser": rf"losers?\d*(name)?|losingteam|runnerup|(\d+(nd|rd|th)|{_LATER})(place)?",
    "player": r"(players?|p)\d*",
}


def read_team_rows(table: Table, any_winners: bool) -> Entries:
    """The column of winners names either teams, as the other columns do, or players."""
    winner, said = table.place("winner"), table.cells("winner")
    if {truth(text) for text in set(said)} == {0, 1}:
        raise table.column_error(
            winner,
            "it holds yes and no, so a row is one player's. That needs columns for game and player "
            "too. Say which they are with --column game=NAME and --column player=NAME.",
        )
    label = _labels(table)
    places = list(label)
    for at, name in label.items():
        table.roles.setdefault(name, []).extend([at] if at != winner else [])
    nobody = placeholders(table, places, places[:1])
    player = read_names(
        table, places or [winner], split=lambda t: [] if t in nobody else split_names(t)
    )
    refuse_unread_players(player, label)
    _refuse_false_names(player, len(set(label.values())))
    names = Names(label.values())
    team = np.array([names.optional(label.get(at, "")) for at in range(len(table.header))])
    team = team[player.column]
    winners = {text: [*map(player.names.find, split_names(text))] for text in set(said)}
    entries = zip(player.row, player.codes, strict=True)
    named = np.array([n in winners[said[row]] for row, n in entries], np.bool_)
    strangers = np.bincount(player.row, named, len(table)) < [len(winners[t]) for t in said]
    if "player" in label.values():
        won, team = named, np.full(len(named), EMPTY)
    else:
        codes = {_team(name): names.optional(name) for name in label.values()}
        winning = np.array([codes.get(_team(text), EMPTY) for text in said])
        strangers &= winning == EMPTY
        side, winning = numbered(player.row, team), winning[player.row]
        won = np.where(winning == EMPTY, np.isin(side, side[named]), winning == team)
    decisive = not any(is_draw(text) or not text for text in set(said))
    won &= ~read_draws(table, player.names, decisive=decisive)[player.row]
    won = np.where(unknown_winners(table, winner, strangers)[player.row], BAD, won)
    if is_bang := bang.is_bang(list(label.values())):
        team = np.array([bang.known_team(name) or 0 for name in names.shown])[team]
    result = replace(player, column=np.full(len(won), winner), codes=won)
    teams = replace(player, codes=team, names=names)
    return Entries.of_rows(player, result, teams, is_bang=is_bang).checked(any_winners)


@lru_cache(maxsize=1024)
def _team(text: str) -> str:
    """`The Spies win` and `Spy` are one team, as are `Team 1` and `1`."""
    if (known := bang.known_team(text)) is not None:
        return bang.TEAMS[known]
    word = re.sub("^the|team|players?|(?<=.)(wins?|won)$", "", keyword(text))
    return re.sub("ve$", "f", re.sub("ie$", "y", re.sub("(?<=..)s$", "", word)))


def _labels(table: Table) -> dict[int, str]:
    """The team of each column of players. With no teams, it is winner, loser or player."""
    said = {_team(text): text for text in dict.fromkeys(table.cells("winner")) if text}
    if not said.keys().isdisjoint(bang.TEAMS):  # One of Bang!'s teams may have yet to win.
        said |= {team: team for team in bang.TEAMS}
    chosen = {role for role, _ in table.source.columns} - {"draw", "result", "level"}
    teams, results = {}, {}
    for at in table.spare():
        title = table.titles[at]
        kind = next((k for k, form in _RESULTS.items() if re.fullmatch(form, keyword(title))), "")
        # `Red 2` is a column of the team Red.
        key = next((k for k in (_team(title), _team(re.sub(r"\d$", "", title))) if k in said), "")
        if kind:
            results[at] = kind
        elif key or title in chosen or re.fullmatch(r"team[\da-d]", keyword(title)):
            teams[at] = key if key in bang.TEAMS else said.get(key, title)
    if "loser" in results.values() and not teams:
        winners = {table.place("winner"): "winner"}
        return winners | {at: kind for at, kind in results.items() if kind != "player"}
    return teams or {at: kind for at, kind in results.items() if kind == "player"}


def refuse_unread_players(player: Field, label: dict[int, str]) -> None:
    """Players who are left out would change every grade."""
    table, teams = player.table, [*map(keyword, (*label.values(), *bang.ROLE_TITLES.values()))]

    def holds_players(at: int) -> object:
        misspelt = get_close_matches(table.word(at), teams, cutoff=_SLIP_LIKENESS)
        plain = table.typed(at) and not is_bookkeeping(table.titles[at])
        return (misspelt and plain) or adds_players(player, player.row, at)

    one_side = len(set(label.values())) < 2 and "player" not in label.values()
    unread = [at for at in table.spare() if one_side or holds_players(at)]
    if unread or not label:
        sides = [text for text in dict.fromkeys(table.cells("winner")) if text][:3]
        flags = " or ".join(f"--column {quoted(f'{side}=NAME')}" for side in [*sides, "TEAM"][:3])
        raise InputError(
            f"{table.name} does not say which team has the players under "
            f"{listed([table.label(at) for at in unread]) or 'any column'}. Give each column of "
            f"players its team, with {flags}. Use --column player=NAME if there are no teams, and "
            "--column ignore=NAME to leave one out. For a log with a player a row, use --column "
            "for game, player and won."
        )


def _refuse_false_names(player: Field, teams: int) -> None:
    """`Ash Bo Cy` is three players if most such words come again in other company."""
    names = player.names.renumber(player.codes)[0]
    words = Counter(word for name in names for word in set(name.casefold().split()))
    recurring = sum(times > 1 for times in words.values())
    table, one_each = player.table, np.bincount(player.row).max(initial=0) <= teams
    if one_each and 2 * recurring > len(words):
        advice = "Put commas between them"
        raise InputError(f"{table.name} seems to list several names in a cell. {advice}.")
    if one_each and "".join(names).isdecimal() and not table.chosen:
        advice = "If these are players, give each column its team with --column TEAM=NAME"
        raise InputError(f"{table.name} has scores or counts in place of names. {advice}.")
    # Roles under players' names look just like players under teams' names.
    titles = [table.word(at) for at in (table.place("winner"), *np.unique(player.column))]
    if one_each and len(titles) > 2 and not (table.chosen or any(map(_SIDE.search, titles))):
        at = player.column[0]
        advice = f"If so, add {table.flag(table.header[at], at)}"
        otherwise = "If the columns are players, put x in place of each role"
        raise table.column_error(at, f"is this a team, above its player? {advice}. {otherwise}.")
