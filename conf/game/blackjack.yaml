name: blackjack
ranks: 4  # cards are worth 1 to this
copies: 2  # of each rank
bust_above: 8
dealer_stands: 6
