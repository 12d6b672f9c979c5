# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 44
agent:
  envs: 2048
  hidden: [256, 64]
  lr: 0.002
  n_steps: 8
  batch_size: 256
  epsilon: 0.1
  epsilon_final: 0.1
