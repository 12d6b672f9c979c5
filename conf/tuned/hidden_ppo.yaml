# @package _global_
# For any game of hidden information and several players that has no tuned settings of its own.
protocol:
  selfplay_scale: 40
  noise: 0.0  # it would shift the equilibrium, and the policy's own sampling explores
agent:
  whole_games: true
  greedy: false
  magnet: 0.05
  n_steps: 16
  epochs: 1
  lr: 0.01
  entropy: 0.003
  entropy_final: 0.0015
