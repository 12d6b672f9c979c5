"""Two strategies for guilds.py, to place on the ladder of its page.

ludometer analyse examples/guilds.py "players=[examples/guilds_bots.py:dragons_first]"
"""

from ludometer import bot


@bot
def dragons_first(table, me, choice, options):
    """A Dragon whenever it can, and otherwise the most points."""
    cards = [option for option in options if option != "nothing"]
    return max(cards, key=lambda card: (card.name == "Dragon", card.points), default="nothing")


@bot
def coins_then_points(table, me, choice, options):
    """Coins until it owns thirteen cards, and then points."""
    owned = len(table.deck[me]) + len(table.hand[me]) + len(table.discards[me])
    cards = [option for option in options if option != "nothing"]
    return max(cards, key=lambda card: card.coins if owned < 13 else card.points, default="nothing")
