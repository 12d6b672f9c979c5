"""The whole table as numbers, hidden hands and roles included, for a critic in training.

An overview is one COMMON record, then a PLAYER record for each player, in the order of the roles.
It leaves out the order of the deck, which is luck still to come.
"""

from typing import Any

import numpy as np

from ludometer.envs.bang import cards, table
from ludometer.envs.bang.cards import KINDS, MAX_LIFE, ROLES
from ludometer.envs.bang.kernels import Tables, tables_in
from ludometer.envs.bang.observation import (
    HALF_HAND,
    HALF_KIND,
    HALF_TALLY,
    MAX_OWED,
    MAX_RANGE,
    PENDING_KINDS,
    copies_in,
    size_of,
    squash,
    tally_of,
)
from ludometer.envs.bang.seating import has_in_play, in_range, living, weapon_range
from ludometer.envs.bang.table import (
    COMPILE_OPTIONS,
    DECK,
    HAND,
    OFFER,
    SHERIFF_SEAT,
    Table,
    record,
    rule,
    widen,
)
from ludometer.envs.engines.compiled import compiler
from ludometer.support.arrays import Codes, Observations

# The other weapons differ only in range.
_ITEMS = (cards.BARREL, cards.MUSTANG, cards.SCOPE, cards.DYNAMITE, cards.VOLCANIC, cards.JAIL)

COMMON = record(("offer", "f4", (KINDS,)), ("pending", "f4", (len(PENDING_KINDS),)), ("deck", "f4"))
PLAYER = record(
    ("role", "f4", (ROLES,)),
    ("character", "f4", (cards.CHARACTERS,)),
    ("lives", "f4", (MAX_LIFE,)),  # a flag for each
    ("missing_life", "f4"),
    ("hand", "f4"),
    ("surplus", "f4"),  # cards over the hand limit
    ("held", "f4", (KINDS,)),
    ("items", "f4", (len(_ITEMS),)),
    ("range", "f4"),
    ("living", "f4"),
    ("has_turn", "f4"),
    ("has_shot", "f4"),
    ("wait", "f4"),  # until this player's turn
    ("is_target", "f4"),
    # What is asked of this player, so that one layer sees it beside the cards that could answer.
    ("question", "f4", (table.QUESTIONS,)),
    ("pending", "f4", (len(PENDING_KINDS),)),
    ("owed", "f4"),
    ("barrels", "f4"),
    # What the others will judge the role by.
    ("helped_sheriff", "f4"),
    ("avenged", "f4"),
    ("spared", "f4"),
    ("sprayed", "f4"),
    # By the other player's role.
    ("harmed", "f4", (ROLES,)),
    ("reaches", "f4", (ROLES,)),
    ("is_reached", "f4", (ROLES,)),
)
COMMON_SIZE, PLAYER_SIZE = size_of(COMMON), size_of(PLAYER)


def overview(codes: Codes, players: int) -> Observations:
    overviews = np.zeros((len(codes), COMMON_SIZE + players * PLAYER_SIZE), np.float32)
    _fill_overviews(tables_in(codes), overviews)
    return overviews


@rule
def _fill_kinds(t: Table, place: int, counts: Any) -> None:
    tally = tally_of(t, place)
    for kind in range(KINDS):
        counts[kind] = 2 * squash(copies_in(tally, kind), HALF_KIND)


@rule
def _fill_pending(t: Table, flags: Any) -> None:
    for index, kind in enumerate(PENDING_KINDS):
        flags[index] = t.card == kind


@rule
def _fill_means(t: Table, seat: int, out: Any) -> None:
    out.role[t.role[seat]] = 1
    if t.character[seat] != cards.PLAIN:
        out.character[t.character[seat]] = 1
    for life in range(MAX_LIFE):
        out.lives[life] = t.life[seat] > life
    out.missing_life = (t.max_life[seat] - t.life[seat]) / MAX_LIFE
    out.hand = squash(t.count[HAND + seat], HALF_HAND)
    out.surplus = max(0, t.count[HAND + seat] - t.life[seat]) / HALF_HAND
    _fill_kinds(t, HAND + seat, out.held)
    for index, kind in enumerate(_ITEMS):
        out.items[index] = has_in_play(t, seat, kind)
    out.range = weapon_range(t, seat) / MAX_RANGE


@rule
def _fill_moment(t: Table, seat: int, out: Any) -> None:
    out.living = living(t) / t.players
    out.has_turn, out.has_shot = seat == t.turn, seat == t.turn and t.has_shot
    out.wait = (seat - t.turn) / t.players + (seat < t.turn)
    out.is_target = seat == t.target
    if seat == t.asked:
        out.question[t.phase] = 1
        _fill_pending(t, out.pending)
        out.owed, out.barrels = t.owed / MAX_OWED, t.barrels / MAX_OWED


@rule
def _fill_relations(t: Table, player: int, players: Any) -> None:
    seat, out = widen(t.seat_of[player]), players[player]
    out.helped_sheriff = squash(t.helped[seat, SHERIFF_SEAT], HALF_TALLY)
    out.avenged = squash(t.avenged[seat], HALF_TALLY)
    out.spared = squash(t.spared[seat], HALF_TALLY)
    out.sprayed = squash(t.sprayed[seat], HALF_TALLY)
    for rival in range(t.players):
        other = widen(t.seat_of[rival])
        if other != seat:
            out.harmed[t.role[other]] += squash(t.harmed[seat, other], HALF_TALLY)
            if t.alive[other] and in_range(t, seat, other):
                out.reaches[t.role[other]] += 1
                players[rival].is_reached[t.role[seat]] += 1


@compiler("ludometer.envs.bang", **COMPILE_OPTIONS)
def _fill_overviews(tables: Tables, overviews: Observations) -> None:
    """Eliminated players stay all zero, and so does a game in which nobody is asked anything."""
    for row in range(len(tables)):
        t = tables[row]
        if t.phase >= table.QUESTIONS:
            continue
        common: Any = overviews[row][:COMMON_SIZE].view(COMMON)[0]
        players = overviews[row][COMMON_SIZE:].view(PLAYER)
        if t.count[OFFER]:
            _fill_kinds(t, OFFER, common.offer)
        _fill_pending(t, common.pending)
        common.deck = t.count[DECK] / cards.CARDS
        for player in range(t.players):
            seat = widen(t.seat_of[player])
            if t.alive[seat]:
                _fill_means(t, seat, players[player])
                _fill_moment(t, seat, players[player])
                _fill_relations(t, player, players)
