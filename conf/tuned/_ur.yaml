# @package _global_
# Nearly all of Ur's training is self-play: the dice explore, and the two seats are alike.
steps: 500000
games: 5000
protocol:
  noise: 0.0
  random_starts: 0.0
  later_lr_scale: 0.01
curve:
  points: 8
  games: 400
