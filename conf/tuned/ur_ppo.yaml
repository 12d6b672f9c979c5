# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 160
agent:
  whole_games: true
  envs: 512
  hidden: [128, 64, 32]
  optimizer: soap
  lr: 0.005
  n_steps: 120
  batch_size: 2048
  epochs: 1
  gae_lambda: 0.15
  entropy: 0.08
  entropy_final: 0.015
