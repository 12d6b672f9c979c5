# @package _global_
defaults: [_bang, _self_]
protocol:
  later_lr_scale: 0.3
agent:
  envs: 8192
  lr: 0.001
  n_steps: 1
  batch_size: 1024
  updates: 12
  buffer_size: 150000
  target_interval: 32768
  lookahead: 4
  epsilon: 0.2
  epsilon_final: 0.05
