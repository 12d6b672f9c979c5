# @package _global_
defaults: [_ur, _self_]
protocol:
  selfplay_scale: 32
agent:
  envs: 2048
  hidden: [192, 128, 32]
  optimizer: soap
  lr: 0.004
  n_steps: 8
  batch_size: 1024
  draws: 96
  epsilon: 0.15
  epsilon_final: 0.05
