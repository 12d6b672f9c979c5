# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 28
agent:
  envs: 2048
  hidden: [256, 64]
  lr: 0.005
  n_steps: 8
  batch_size: 1024
  epsilon: 0.1
  epsilon_final: 0.1
