# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 34
agent:
  envs: 8192
  lr: 0.004
  n_steps: 8
  batch_size: 2048
  epochs: 1
  gae_lambda: 0.4
  entropy: 0.02
  entropy_final: 0.005
