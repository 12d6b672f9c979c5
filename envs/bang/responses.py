"""Answering an attack out of turn: shots, Indians! and Duels."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.damage import wound
from ludometer.envs.bang.piles import check, discard, play_to, refill_suzy
from ludometer.envs.bang.seating import copies, next_alive
from ludometer.envs.bang.table import DISCARDS, HAND, NOBODY, Table, note, rule


@rule
def _close(t: Table, is_hit: bool) -> None:
    """End one target's answer."""
    if is_hit:
        wound(t, t.asked, 1)
    t.owed = t.barrels = 0
    t.phase = table.NEXT_TARGET


@rule
def _ask(t: Table, phase: int) -> None:
    """Ask whoever might have an answer. Skipping those who have none would show their hands."""
    if t.count[HAND + t.asked] or t.barrels:
        t.phase = phase
    else:
        _close(t, True)


@rule
def attack(t: Table, target: int) -> None:
    """Put the card being resolved to one of its targets."""
    t.asked = target
    if t.card == cards.DUEL:
        _ask(t, table.ASK_DUEL)
    elif t.card == cards.INDIANS:
        _ask(t, table.ASK_INDIANS)
    else:
        t.owed = 2 if t.card == cards.BANG and t.character[t.turn] == cards.SLAB else 1
        t.barrels = copies(t, target, cards.BARREL, cards.JOURDONNAIS)
        _ask(t, table.ASK_SHOT)


@rule
def next_target(t: Table) -> None:
    """Gatling and Indians! go round the table before anyone is rescued or eliminated."""
    following = next_alive(t, t.asked)
    if t.target == NOBODY and following != t.turn:
        attack(t, following)
    else:
        t.phase = table.NEXT_RESCUE


@rule
def _continue_shot(t: Table) -> None:
    if t.owed:
        _ask(t, table.ASK_SHOT)
    else:
        _close(t, False)


@rule
def settle_barrel(t: Table) -> None:
    if t.favourable:
        t.owed -= 1
        note(t, table.DUCKED, t.asked, NOBODY, 0)
    _continue_shot(t)


@rule
def _play_missed(t: Table, kind: int) -> None:
    play_to(t, t.asked, kind, NOBODY, DISCARDS)
    t.owed -= 1
    t.barrels = 0  # checks come first or not at all
    if t.owed and t.character[t.asked] == cards.SUZY:
        refill_suzy(t)  # against Slab, the one time that she draws in the middle of a card
    _continue_shot(t)


@rule
def answer(t: Table, action: int) -> None:
    if action == actions.PASS:
        _close(t, True)
    elif action == actions.USE_BARREL:
        t.barrels -= 1
        check(t, t.asked, cards.BARREL)
    elif t.phase == table.ASK_SHOT:
        _play_missed(t, action - actions.PLAY)
    else:
        discard(t, t.asked, action - actions.PLAY)
        if t.phase == table.ASK_DUEL:
            attack(t, t.turn if t.asked == t.target else t.target)
        else:
            _close(t, False)
