# @package _global_
steps: 600000
games: 5000
protocol:
  pool: 4
curve:
  points: 4
  games: 1000
