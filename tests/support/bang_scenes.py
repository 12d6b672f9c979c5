"""Hand-made Bang! positions, played through the public `Bang` methods."""

import numpy as np

from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.kernels import table_of
from ludometer.envs.bang.observation import general_part, seat_part
from ludometer.envs.bang.piles import move
from ludometer.envs.bang.text import events_since
from ludometer.game import OVER

ROLE_LETTERS = "SDOR"
# Faces for the top of the deck.
HEART, CLUB, SPARK = "Q♥", "2♣", "5♠"
OTHER_HEART, OTHER_CLUB = "K♥", "3♣"


def kind(name):
    return cards.KIND_NAMES.index(name)


class Scene:
    """A game in the play step of seat `turn`. Everything is by seat, and the Sheriff has seat 0.

    `roles` has a letter per seat. `deck` lists its top cards from the top down, by kind or face;
    all unnamed cards lie below them, or in the place `rest`.
    """

    def __init__(
        self,
        roles="SOODR",
        *,
        turn=0,
        hands=None,
        front=None,
        who=None,
        life=None,
        dead=(),
        deck=(),
        discards=(),
        rest=table.DECK,
        **settings,
    ):
        self.game = Bang(players=len(roles), **settings)
        t = table_of(self.game.start())
        t.role[: len(roles)] = [ROLE_LETTERS.index(letter) for letter in roles]
        t.seat_of[: len(roles)] = np.argsort(t.role[: len(roles)], kind="stable")
        t.phase, t.turn, t.asked = table.ASK_PLAY, turn, turn
        t.card, t.target = cards.NO_CARD, table.NOBODY
        for seat in range(len(roles)):
            t.character[seat] = (who or {}).get(seat, cards.PLAIN)
            t.max_life[seat] = cards.LIFE_OF[t.character[seat]] + (seat == 0)
            t.alive[seat] = seat not in dead
            t.life[seat] = (life or {}).get(seat, t.max_life[seat]) * t.alive[seat]
        places = {table.HAND + seat: names for seat, names in (hands or {}).items()}
        places |= {table.FRONT + seat: names for seat, names in (front or {}).items()}
        _lay_out(t, {table.DECK: deck[::-1], table.DISCARDS: discards} | places, rest)
        self.state = t.tobytes()

    @property
    def t(self):
        return table_of(self.state)

    @property
    def life(self):
        return self.t.life[: self.game.players].tolist()

    @property
    def asked(self):
        """The seat to move, and what it is asked."""
        return int(self.t.asked), int(self.t.phase)

    @property
    def winners(self):
        """The winning seats, or None while the game goes on."""
        if self.game.mover(self.state) != OVER:
            return None
        won = self.game.outcome(self.state)
        return sorted(int(self.t.seat_of[player]) for player in np.flatnonzero(won))

    @property
    def log(self):
        return "\n".join(events_since(self.t, 0))

    def _names(self, place):
        return sorted(cards.KIND_NAMES[k] for k in cards.KIND_OF[self.t.place == place])

    def hand(self, seat):
        return self._names(table.HAND + seat)

    def front(self, seat):
        return self._names(table.FRONT + seat)

    def discards(self):
        return self._names(table.DISCARDS)

    def player(self, seat):
        return self.t.seat_of.tolist().index(seat)

    def view(self, seat):
        """A seat's observation: its general part, and its seat parts clockwise from its own."""
        seen = np.array(self.game.observe(self.state, self.player(seat)), np.float32)
        return general_part(seen), [seat_part(seen, steps) for steps in range(self.game.players)]

    def aim(self, aim, seat):
        return actions.aimed(self.game.players, aim, (seat - self.asked[0]) % self.game.players)

    def action(self, name, on=None):
        if on is None:
            return actions.PLAY + kind(name)
        return self.aim(actions.AIMED_KIND.tolist().index(kind(name)), on)

    def allows(self, action):
        return action in self.game.actions(self.state)

    def can_play(self, name, on=None):
        return self.allows(self.action(name, on))

    def targets(self, name):
        return [seat for seat in range(self.game.players) if self.can_play(name, seat)]

    def do(self, *moves):
        for action in moves:
            self.state = self.game.step(self.state, action)
        return self

    def play(self, name, on=None):
        return self.do(self.action(name, on))

    def take(self, name):
        return self.do(actions.TAKE + kind(name))

    def give_up(self, *names):
        return self.do(*(actions.GIVE_UP + kind(name) for name in names))

    def decline(self):
        return self.do(actions.PASS)


def _lay_out(t, named, rest):
    t.place[:], t.count[table.DECK], t.count[table.OFFER] = table.OFFER, 0, cards.CARDS
    free = list(range(cards.CARDS))

    def claim(name):
        card = next(c for c in free if name in (cards.FACES[c], cards.KIND_NAMES[cards.KIND_OF[c]]))
        free.remove(card)
        return card

    claimed = [(claim(name), place) for place, names in named.items() for name in names]
    for card, place in [(card, rest) for card in reversed(free)] + claimed:
        move(t, card, place)
