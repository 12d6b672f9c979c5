# @package _global_
steps: 600000
games: 5000
protocol:
  opening_noise: 0.0  # random moves would mislead the learner about hidden roles
  pool: 4
curve:
  points: 4
  games: 1000
