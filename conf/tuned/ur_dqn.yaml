# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 70
agent:
  envs: 4096
  optimizer: soap
  lr: 0.004
  n_steps: 1
  batch_size: 1024
  updates: 4
  buffer_size: 0
  target_interval: 8192
  advantage_scale: 0.01
  lookahead: 1  # give Adam 2, or the max's optimism builds up over a long game and learning fails
  epsilon: 0.3
  epsilon_final: 0.2
