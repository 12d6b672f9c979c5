"""How actions are numbered. They name kinds of card, and seats relative to the mover's."""

import numpy as np

from ludometer.envs.bang import cards
from ludometer.envs.bang.table import rule

# End the play step, take a hit, give up a rescue, or do without an ability.
PASS = 0
USE_BARREL = 1
# Pedro takes the top discard, Sid starts to heal, or Lucky Duke counts the better card.
USE_ABILITY = 2
# Panic! or Cat Balou picks from the hand rather than the table.
PICK_HAND = 3

# Add a kind to each of these.
# Play a card that needs no target, or answer an attack with it.
PLAY = 4
# Take from the General Store, or pick a card in play with Panic! or Cat Balou. If Kit has copies
# of a kind that a check would tell apart, this puts back the heart or spark, and GIVE_UP the other.
TAKE = PLAY + cards.FIRST_AIMED
# Discard at the end of the turn, for Sid's ability or on elimination, or put back one of Kit's.
GIVE_UP = TAKE + cards.KINDS

# Then comes a block for each of the AIMS, with an action per seat, clockwise from one's own.
AIM = GIVE_UP + cards.KINDS
AIM_BANG, AIM_MISSED, AIM_JAIL, AIM_PANIC, AIM_CAT_BALOU, AIM_DUEL, AIM_JESSE = range(7)
AIMS = 7
# The card that each aim plays. Jesse Jones's ability plays none.
AIMED_KIND = np.array(
    [cards.BANG, cards.MISSED, cards.JAIL, cards.PANIC, cards.CAT_BALOU, cards.DUEL, cards.NO_CARD]
)


def action_count(players: int) -> int:
    return AIM + AIMS * players


@rule
def aimed(players: int, aim: int, steps: int) -> int:
    """The action that aims at the seat `steps` clockwise from the mover's."""
    return AIM + aim * players + steps


@rule
def aim_and_steps(players: int, action: int) -> tuple[int, int]:
    """The inverse of `aimed`."""
    return divmod(action - AIM, players)
