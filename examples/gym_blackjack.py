"""Gymnasium's Blackjack-v1 with `sab=True`, stated so that it can be solved:

    ludometer solve examples/gym_blackjack.py

Run this file to train a policy on Gymnasium's own env, and see exactly what it gives away.
"""

from typing import NamedTuple

import gymnasium
import numpy as np

import ludometer
from ludometer import CHANCE, OVER

STICK, HIT = 0, 1
# The deck is endless. An ace is 1, and four ranks count 10.
CARDS = [(card, (4 if card == 10 else 1) / 13) for card in range(1, 11)]


class Hand(NamedTuple):
    pips: int = 0
    has_ace: bool = False
    cards: int = 0  # counted up to three, which is enough to tell a natural

    @property
    def soft(self) -> bool:
        return self.has_ace and self.pips <= 11

    @property
    def total(self) -> int:
        return self.pips + 10 * self.soft

    @property
    def natural(self) -> bool:
        return self.total == 21 and self.cards == 2

    def plus(self, card: int) -> "Hand":
        return Hand(self.pips + card, self.has_ace or card == 1, min(self.cards + 1, 3))


class Table(NamedTuple):
    player: Hand = Hand()
    # The hole card is drawn once the player sticks. Nobody has seen it, so the odds are the same.
    dealer: Hand = Hand()
    action: int | None = None


class GymBlackjack:
    roles = ("player",)
    num_actions = 2
    perfect_information = True
    outcome_bounds = (-1, 1)

    def start(self) -> Table:
        return Table()

    def mover(self, table: Table) -> int:
        if table.player.total > 21 or table.dealer.total >= 17:
            return OVER
        return 0 if table.player.cards >= 2 and table.action is None else CHANCE

    def chances(self, table: Table) -> list[tuple[int, float]]:
        return CARDS

    def actions(self, table: Table) -> tuple[int, int]:
        return STICK, HIT

    def step(self, table: Table, move: int) -> Table:
        if self.mover(table) != CHANCE:
            return table._replace(action=move)
        if table.action == STICK or not table.dealer.cards:
            return table._replace(dealer=table.dealer.plus(move))
        return Table(table.player.plus(move), table.dealer)

    def outcome(self, table: Table) -> tuple[int]:
        player, dealer, _ = table
        if player.total > 21:
            return (-1,)
        if dealer.total > 21 or (player.natural and not dealer.natural):
            return (1,)
        return ((player.total > dealer.total) - (player.total < dealer.total),)

    def observe(self, table: Table, player: int) -> tuple[int, int, bool]:
        """What Gymnasium's env shows, so that a policy trained there plays here."""
        return table.player.total, table.dealer.pips, table.player.soft

    def render(self, table: Table, player: int) -> str:
        soft = "a soft " * table.player.soft
        return f"you have {soft}{table.player.total}, and the dealer has {table.dealer.total}"

    def describe(self, table: Table, move: int) -> str:
        return f"a card worth {move}" if self.mover(table) == CHANCE else ("stick", "hit")[move]


def train_on_gymnasium(episodes: int, seed: int = 0):
    """Tabular Q-learning from random play, which knows nothing of the rules above."""
    env, rng = gymnasium.make("Blackjack-v1", sab=True), np.random.default_rng(seed)
    values, visits = np.zeros((2, 32, 11, 2, 2))
    env.reset(seed=seed)
    for _ in range(episodes):
        (seen, _), over = env.reset(), False
        while not over:
            action = rng.integers(2)
            tried = (*seen, action)
            seen, reward, over, _, _ = env.step(action)
            visits[tried] += 1
            target = reward if over else values[seen].max()
            values[tried] += (target - values[tried]) / visits[tried]
    return lambda decisions: values[tuple(decisions.observations.astype(int).T)].argmax(axis=1)


if __name__ == "__main__":
    figures = ludometer.evaluate(GymBlackjack(), train_on_gymnasium(100_000)).roles["player"]
    for name in ("random", "agent", "optimal", "regret"):
        print(f"{name:<8}{figures[name]:+.4f}")
