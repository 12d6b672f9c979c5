import numpy as np
import pytest

from ludometer import InputError, bot, evaluate, prepare
from ludometer.envs import make_batch
from ludometer.rules import Rules, pile, slot

pytestmark = pytest.mark.medium


class HighCard(Rules):
    """Each draws one of three cards. The first may swap with the last one, and the higher wins."""

    def __init__(self):
        super().__init__(players=2)
        self.deck = pile(dict.fromkeys([1, 2, 3], 1), seen_by="nobody")
        self.hand = pile([1, 2, 3], per_player=True, seen_by="owner")
        self.swaps = slot(range(2))

    def play(self):
        for player in self.players:
            self.draw(self.deck, to=self.hand[player])
        if self.choose(0, "card", ["keep", "swap"]) == "swap":
            self.hand[0].clear()
            self.draw(self.deck, to=self.hand[0])
        return [self.card(0) > self.card(1), self.card(1) > self.card(0)]

    def card(self, player):
        return max(self.hand[player])


@pytest.fixture(scope="module")
def game():
    return prepare(HighCard())


def ask(game, strategy):
    return bot(strategy)(make_batch(game, 8, seed=0).decisions(np.arange(8)))


def test_a_bot_reads_its_own_hand_and_returns_an_option(game):
    @bot
    def swap_the_lowest(table, me, choice, options):
        assert (choice, options, len(table.hand[1]), table.swaps) == (
            "card",
            ["keep", "swap"],
            1,
            0,
        )
        return "swap" if table.card(me) == 1 else "keep"

    # A 3 always wins. A 2 that is kept and a 1 that is swapped each win half.
    result = evaluate(game, {"first": swap_the_lowest}, opponents="random")
    assert result.roles["first"]["agent"].value == pytest.approx(2 / 3, abs=1e-9)


def test_weights_become_probabilities(game):
    assert ask(game, lambda *_: {"swap": 3, "keep": 1}).tolist() == [[0.25, 0.75]] * 8


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (lambda table, *_: table.card(1), "cannot see of hand"),
        (lambda table, *_: 3 in table.deck, "cannot see of deck"),
        (lambda table, *_: table.hand[0].add(3), "changed hand"),
        (lambda table, *_: setattr(table, "swaps", 1), "changed swaps"),
        (lambda table, *_: table.roll(6), r"only play\(\) may roll"),
        (lambda *_: "fold", "'fold', which is not one of its options, keep and swap"),
        (lambda *_: {"keep": -1, "swap": 2}, "Weights must be"),
        (lambda *_: {"keep": "most"}, "ValueError"),
        (lambda *_: 1 / 0, r"ZeroDivisionError.*test_bots.py, line"),
    ],
)
def test_what_a_player_may_not_do_is_named(game, strategy, message):
    with pytest.raises(InputError, match=message):
        ask(game, strategy)


def test_a_bot_needs_rules():
    with pytest.raises(InputError, match="only `Rules` have"):
        ask(prepare("blackjack"), lambda *_: None)
