"""A small deck-builder, whose cards are in guilds.csv. It is not well balanced.

    ludometer analyse examples/guilds.py +game.args.dragon_cost=5

Each player is dealt a guild, and starts with seven Coppers and three Huts. On your turn, draw five
cards, and buy one card with their coins. The most points after the last round wins.
"""

import csv
from pathlib import Path
from typing import NamedTuple

from ludometer.rules import Rules, pile

GUILDS = {
    "Miner": "has one more coin each turn",
    "Scholar": "draws a sixth card",
    "Mason": "pays one less for a card with points",
    "Noble": "starts with three points",
}


class Card(NamedTuple):
    name: str
    cost: int
    coins: int
    points: int
    supply: int


def read_cards():
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        _, *rows = csv.reader(file)
    return {name: Card(name, *map(int, numbers)) for name, *numbers in rows}


class Guilds(Rules):
    def __init__(self, players=2, rounds=8, dragon_cost=None):
        super().__init__(players=players)
        self.rounds, cards = rounds, read_cards()
        if dragon_cost is not None:
            cards["Dragon"] = cards["Dragon"]._replace(cost=dragon_cost)
        first_deck = {card: {"Copper": 7, "Hut": 3}.get(name, 0) for name, card in cards.items()}
        self.guilds = pile(dict.fromkeys(GUILDS, 1))
        self.guild = pile(list(GUILDS), per_player=True)
        self.supply = pile({card: card.supply for card in cards.values()})
        self.deck = pile(first_deck, per_player=True)
        self.hand = pile(cards.values(), per_player=True)
        self.discards = pile(cards.values(), per_player=True)

    def play(self):
        for player in self.players:
            self.draw(self.guilds, to=self.guild[player])
        for _ in range(self.rounds):
            for player in self.players:
                self.take_turn(player)
        scores = [self.score(player) for player in self.players]
        return [(score == max(scores)) / scores.count(max(scores)) for score in scores]

    def take_turn(self, player):
        self.begin_turn(player)
        guild, hand, deck = self.guild[player], self.hand[player], self.deck[player]
        while len(hand) < 5 + ("Scholar" in guild):
            if not deck:
                self.discards[player].move_all(to=deck)
            self.draw(deck, to=hand)
        coins = sum(card.coins for card in hand) + ("Miner" in guild)
        discount = "Mason" in guild
        offers = [card for card in self.supply if card.cost - discount * (card.points > 0) <= coins]
        if (card := self.choose(player, "buy", [*offers, "nothing"])) != "nothing":
            self.supply.move(card, to=hand)
        hand.move_all(to=self.discards[player])

    def score(self, player):
        owned = [*self.deck[player], *self.discards[player]]
        return sum(card.points for card in owned) + 3 * ("Noble" in self.guild[player])

    def stats(self):
        return {"winning score": max(map(self.score, self.players))}
