# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 48
agent:
  envs: 4096
  lr: 0.002
  n_steps: 1
  batch_size: 1024
  updates: 4
  buffer_size: 400000
  target_interval: 8192
  advantage_scale: 0.01
  lookahead: 2  # with 1, the max's optimism builds up over a long game and learning fails
  epsilon: 0.2
  epsilon_final: 0.2
