# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 70
agent:
  whole_games: true
  envs: 512
  lr: 0.003
  n_steps: 120
  batch_size: 1024
  epochs: 1
  gae_lambda: 0.3
  entropy: 0.08
  entropy_final: 0.01
