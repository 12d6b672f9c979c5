# @package _global_
# A round robin of Ur's eight principles.
players: [frank, chuck, hit, donkey, extra, homestretch, bear, safe]
