# @package _global_
steps: 500000
games: 3000
protocol:
  selfplay_scale: 4
  noise: 0.02
  opening_noise: 0.0  # random moves would mislead the learner about hidden roles
  pool: 4
curve:
  points: 3
  games: 400
