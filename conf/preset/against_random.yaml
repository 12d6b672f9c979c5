# @package _global_
# Each of Ur's eight principles against a random player.
players: [frank, chuck, hit, donkey, extra, homestretch, bear, safe]
against: random
games: 100000
