"""The deal, and a turn's steps other than playing cards: Dynamite, Jail, drawing, discarding."""

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.cards import DYNAMITE, JAIL, KIND_OF, NO_CARD
from ludometer.envs.bang.damage import wound
from ludometer.envs.bang.history import tally_harm
from ludometer.envs.bang.piles import (
    check,
    draw,
    find,
    find_on_offer,
    lift_from_deck,
    move,
    move_openly,
    refill_suzy,
    steal,
    take_from_deck,
    top_of,
)
from ludometer.envs.bang.seating import clockwise, has_in_play, next_alive, seat_playing
from ludometer.envs.bang.table import (
    DECK,
    DISCARDS,
    FRONT,
    HAND,
    NOBODY,
    OFFER,
    SHERIFF_SEAT,
    Table,
    note,
    random_below,
    rule,
    shuffle,
    widen,
)

CARDS_PER_TURN = 2
DYNAMITE_DAMAGE = 3


@rule
def _deal_seats(t: Table) -> None:
    """Shuffle everyone but the Sheriff. Until now, each player's seat is its own index."""
    for last in range(t.players - 1, 1, -1):
        other = 1 + random_below(t, last)
        t.role[last], t.role[other] = t.role[other], t.role[last]
        for player in range(t.players):
            if t.seat_of[player] == last or t.seat_of[player] == other:
                t.seat_of[player] = last + other - t.seat_of[player]


@rule
def _unused_character(t: Table) -> int:
    while True:
        character = random_below(t, cards.CHARACTERS)
        if seat_playing(t, character) == NOBODY:
            return character


@rule
def deal(t: Table, seed: int) -> None:
    """The game's one chance move, which also fixes every later shuffle and blind pick."""
    t.luck = seed
    _deal_seats(t)
    shuffle(t, t.deck, 0, cards.CARDS)
    for seat in range(t.players):
        t.character[seat] = _unused_character(t) if t.with_characters else cards.PLAIN
        t.alive[seat] = True
        t.life[seat] = t.max_life[seat] = cards.LIFE_OF[t.character[seat]] + (seat == SHERIFF_SEAT)
        for _ in range(t.life[seat]):
            take_from_deck(t, HAND + seat)
    t.turn = t.players - 1
    t.phase = table.NEXT_TURN


@rule
def next_turn(t: Table) -> None:
    t.turn = t.asked = next_alive(t, t.turn)
    t.has_shot = t.has_harmed_sheriff = False
    t.card, t.target = NO_CARD, NOBODY
    note(t, table.BEGAN, t.turn, NOBODY, 0)
    t.phase = table.DYNAMITE_STEP


@rule
def check_if_in_play(t: Table, kind: int, otherwise: int) -> None:
    """The Dynamite and Jail steps."""
    if has_in_play(t, t.turn, kind):
        check(t, t.turn, kind)
    else:
        t.phase = otherwise


@rule
def settle_dynamite(t: Table) -> None:
    dynamite = find(t, FRONT + t.turn, DYNAMITE)
    if t.favourable:
        neighbour = next_alive(t, t.turn)
        move(t, dynamite, FRONT + neighbour)
        note(t, table.PASSED_ON, t.turn, neighbour, 0)
        t.phase = table.JAIL_STEP
    else:
        move(t, dynamite, DISCARDS)
        note(t, table.EXPLODED, t.turn, NOBODY, 0)
        t.card = DYNAMITE
        wound(t, t.turn, DYNAMITE_DAMAGE)
        t.phase = table.NEXT_RESCUE


@rule
def settle_jail(t: Table) -> None:
    move(t, find(t, FRONT + t.turn, JAIL), DISCARDS)
    note(t, table.ESCAPED if t.favourable else table.STAYED_IN, t.turn, NOBODY, 0)
    t.phase = table.DRAW_STEP if t.favourable else table.NEXT_TURN


@rule
def _draw_as_black_jack(t: Table) -> None:
    draw(t, t.turn, 1)
    second = take_from_deck(t, OFFER)
    if second != NO_CARD:
        move_openly(t, second, HAND + t.turn)
        note(t, table.SHOWED, t.turn, NOBODY, second)
        if cards.IS_RED[second]:
            draw(t, t.turn, 1)


@rule
def _keep_offer(t: Table) -> None:
    note(t, table.DREW, t.turn, NOBODY, widen(t.count[OFFER]))
    for card in range(cards.CARDS):
        if t.place[card] == OFFER:
            move(t, card, HAND + t.turn)
    t.phase = table.RESUME_PLAY


@rule
def draw_step(t: Table) -> None:
    character = t.character[t.turn]
    t.asked = t.turn
    t.phase = table.RESUME_PLAY
    if character == cards.JESSE or character == cards.PEDRO:
        t.phase = table.ASK_FIRST_CARD
    elif character == cards.BLACK_JACK:
        _draw_as_black_jack(t)
    elif character == cards.KIT:
        for _ in range(CARDS_PER_TURN):
            take_from_deck(t, OFFER)
        lift_from_deck(t, OFFER)
        if t.count[OFFER] > CARDS_PER_TURN:
            t.phase = table.ASK_KIT
        else:
            _keep_offer(t)
    else:
        draw(t, t.turn, CARDS_PER_TURN)


@rule
def card_put_back(t: Table, action: int) -> int:
    """Which of Kit Carlson's three cards an action means, or NO_CARD."""
    if action < actions.GIVE_UP:
        return find_on_offer(t, action - actions.TAKE, True)
    kind = action - actions.GIVE_UP
    plain = find_on_offer(t, kind, False)
    return find(t, OFFER, kind) if plain == NO_CARD else plain


@rule
def put_back(t: Table, action: int) -> None:
    move(t, card_put_back(t, action), DECK)
    t.top_is_known = True
    _keep_offer(t)


@rule
def draw_first_card(t: Table, action: int) -> None:
    """Pedro Ramirez or Jesse Jones says where his first card comes from."""
    if action == actions.USE_ABILITY:
        card = top_of(t, DISCARDS)
        move_openly(t, card, HAND + t.turn)
        note(t, table.TOOK, t.turn, NOBODY, KIND_OF[card])
    elif action != actions.PASS:
        victim = clockwise(t, t.turn, actions.aim_and_steps(t.players, action)[1])
        tally_harm(t, victim)
        steal(t, t.turn, victim)
        refill_suzy(t)  # no card is being resolved, so she has nothing to wait for
    draw(t, t.turn, CARDS_PER_TURN - (action != actions.PASS))
    t.phase = table.RESUME_PLAY


@rule
def resume_play(t: Table) -> None:
    """Back to the play step, with the last card fully resolved."""
    refill_suzy(t)
    t.asked, t.card, t.target = t.turn, NO_CARD, NOBODY
    t.phase = table.ASK_PLAY


@rule
def discard_step(t: Table) -> None:
    over_limit = t.count[HAND + t.turn] > t.life[t.turn]
    t.phase = table.ASK_DISCARD if over_limit else table.NEXT_TURN
