# @package _global_
defaults: [_bang, _self_]
protocol:
  imitation_scale: 16
  selfplay_scale: 60
  noise: 0.0
  later_lr_scale: 0.2
agent:
  whole_games: true
  envs: 512
  lr: 0.003
  n_steps: 192
  batch_size: 1024
  epochs: 1
  gae_lambda: 0.6
  entropy: 0.01
  entropy_final: 0.0
