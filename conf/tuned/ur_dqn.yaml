# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 28
agent:
  envs: 8192
  lr: 0.002
  n_steps: 1
  batch_size: 2048
  updates: 4
  buffer_size: 400000
  target_interval: 32768
  lookahead: 3
  epsilon: 0.3
  epsilon_final: 0.1
