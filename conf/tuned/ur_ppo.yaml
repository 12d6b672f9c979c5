# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 56
agent:
  whole_games: true
  critic: central
  draws: 64
  envs: 2048
  hidden: [128, 64, 32]
  optimizer: soap
  lr: 0.004
  n_steps: 8
  batch_size: 2048
  epochs: 1
  gae_lambda: 0.5
  entropy: 0.6
  entropy_final: 0.15
