# @package _global_
steps: 600000
games: 5000
protocol:
  pool: 4
curve:
  points: 3
  games: 500
