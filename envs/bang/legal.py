"""Which actions the rules allow."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.actions import GIVE_UP, PASS, PLAY, TAKE, USE_ABILITY, aimed
from ludometer.envs.bang.cards import BANG, KIND_OF, MISSED, NO_CARD
from ludometer.envs.bang.piles import find, find_on_offer
from ludometer.envs.bang.seating import clockwise, distance, has_in_play, in_range
from ludometer.envs.bang.table import DISCARDS, FRONT, HAND, OFFER, SHERIFF_SEAT, Table, rule
from ludometer.support.arrays import Bools

SID_PRICE = 2
_KIND_BIT = 1 << KIND_OF


@rule
def _holds(t: Table, kind: int) -> bool:
    return find(t, HAND + t.asked, kind) != NO_CARD


@rule
def _kinds_held(t: Table) -> int:
    """A bit per kind in the hand. One sweep is quicker than asking about each kind."""
    kinds = 0
    for card in range(cards.CARDS):
        kinds |= (t.place[card] == HAND + t.asked) * _KIND_BIT[card]
    return kinds


@rule
def _allow_kinds(t: Table, mask: Bools, block: int, place: int) -> None:
    """Allow a block's action for each kind of card in a place."""
    for card in range(cards.CARDS):
        if t.place[card] == place:
            mask[block + KIND_OF[card]] = True


@rule
def can_sid_heal(t: Table, seat: int) -> bool:
    is_hurt_sid = t.character[seat] == cards.SID and t.life[seat] < t.max_life[seat]
    return bool(is_hurt_sid and t.count[HAND + seat] >= SID_PRICE)


@rule
def _can_shoot(t: Table, target: int) -> bool:
    unlimited = t.character[t.turn] == cards.WILLY or has_in_play(t, t.turn, cards.VOLCANIC)
    return bool((unlimited or not t.has_shot) and target != t.turn and in_range(t, t.turn, target))


@rule
def _can_aim(t: Table, kind: int, target: int) -> bool:
    """Whether a card in hand may be played on a living player."""
    user = t.turn
    if kind == BANG:
        return _can_shoot(t, target)
    if kind == MISSED:
        return bool(t.character[user] == cards.JANET and _can_shoot(t, target))
    if kind == cards.JAIL:
        return target != SHERIFF_SEAT and not has_in_play(t, target, cards.JAIL)
    if kind == cards.DUEL:
        return bool(target != user)
    # Panic! and Cat Balou
    if target == user:
        return bool(t.count[FRONT + user])
    has_cards = t.count[HAND + target] + t.count[FRONT + target] > 0
    return bool(has_cards and (kind == cards.CAT_BALOU or distance(t, user, target) == 1))


@rule
def _allow_plays(t: Table, mask: Bools) -> None:
    mask[PASS] = True
    mask[USE_ABILITY] = can_sid_heal(t, t.asked)
    held = _kinds_held(t)
    not_in_play = held & ~t.in_play[t.turn]
    for kind in range(cards.BEER, cards.FIRST_AIMED):
        mask[PLAY + kind] = not_in_play >> kind & 1
    for aim in range(actions.AIM_JESSE):
        kind = actions.AIMED_KIND[aim]
        if held >> kind & 1:
            for steps in range(t.players):
                target = clockwise(t, t.turn, steps)
                mask[aimed(t.players, aim, steps)] = t.alive[target] and _can_aim(t, kind, target)


@rule
def _allow_answers(t: Table, mask: Bools, wanted: int) -> None:
    """An attack calls for a BANG! or a Missed!, which are the same to Calamity Janet."""
    mask[PASS] = True
    mask[actions.USE_BARREL] = t.barrels > 0
    for kind in (BANG, MISSED):
        fits = kind == wanted or t.character[t.asked] == cards.JANET
        mask[PLAY + kind] = fits and _holds(t, kind)


@rule
def _allow_first_cards(t: Table, mask: Bools) -> None:
    mask[PASS] = True
    if t.character[t.turn] == cards.PEDRO:
        mask[USE_ABILITY] = t.count[DISCARDS] > 0
        return
    for steps in range(1, t.players):
        has_cards = t.count[HAND + clockwise(t, t.turn, steps)] > 0
        mask[aimed(t.players, actions.AIM_JESSE, steps)] = has_cards


@rule
def _allow_putting_back(t: Table, mask: Bools) -> None:
    for card in range(cards.CARDS):
        if t.place[card] == OFFER:
            kind = KIND_OF[card]
            mask[GIVE_UP + kind] = True
            if cards.OMEN[card]:
                mask[TAKE + kind] = find_on_offer(t, kind, False) != NO_CARD


@rule
def _allow_card_choices(t: Table, mask: Bools) -> None:
    if t.phase == table.ASK_STORE:
        _allow_kinds(t, mask, TAKE, OFFER)
    elif t.phase == table.ASK_KIT:
        _allow_putting_back(t, mask)
    elif t.phase == table.ASK_PICK:
        _allow_kinds(t, mask, TAKE, FRONT + t.target)
        mask[actions.PICK_HAND] = t.target != t.turn and t.count[HAND + t.target] > 0
    else:
        _allow_kinds(t, mask, GIVE_UP, HAND + t.asked)


@rule
def fill_mask(t: Table, mask: Bools) -> None:
    """Mark the legal actions in a mask that starts all false."""
    if t.phase == table.ASK_PLAY:
        _allow_plays(t, mask)
    elif t.phase == table.ASK_SHOT:
        _allow_answers(t, mask, MISSED)
    elif t.phase == table.ASK_INDIANS or t.phase == table.ASK_DUEL:
        _allow_answers(t, mask, BANG)
    elif t.phase == table.ASK_RESCUE:
        mask[PASS] = True
        mask[PLAY + cards.BEER] = _holds(t, cards.BEER)
        mask[USE_ABILITY] = can_sid_heal(t, t.asked)
    elif t.phase == table.ASK_FIRST_CARD:
        _allow_first_cards(t, mask)
    elif t.phase == table.ASK_LUCKY or (t.phase == table.ASK_SID and not t.owed):
        mask[PASS] = mask[USE_ABILITY] = True
    elif t.phase < table.QUESTIONS:
        _allow_card_choices(t, mask)
