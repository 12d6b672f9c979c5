# @package _global_
defaults: [_ur, _self_]
threads: 2
protocol:
  selfplay_scale: 52
agent:
  envs: 2048
  hidden: [256, 64]
  lr: 0.0025
  n_steps: 8
  batch_size: 256
  draws: 96
  epsilon: 0.03
  epsilon_final: 0.03
