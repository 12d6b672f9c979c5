# @package _global_
# Laid over hidden_ppo.yaml for a game too large to list, whose steps cost a hundred times as much.
steps: 250000
games: 5000
protocol:
  selfplay_scale: 4
curve:
  points: 4
  games: 1000
agent:
  n_steps: 4
  lr: 0.003
