# @package _global_
defaults: [_bang, _self_]
protocol:
  selfplay_scale: 6
  noise: 0.02
  later_lr_scale: 0.5
agent:
  # Each step waits for its slowest game, as a dead player's is, so large batches pay.
  envs: 8192
  lr: 0.0015
  n_steps: 1
  batch_size: 1024
  updates: 10
  buffer_size: 100000
  target_interval: 16384
  advantage_scale: 0.02
  lookahead: 4
  epsilon: 0.2
  epsilon_final: 0.05
