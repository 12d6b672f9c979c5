# @package _global_
defaults: [_bang, _self_]
protocol:
  imitation_scale: 10
  selfplay_scale: 30
  noise: 0.0  # PPO's own sampling is noise enough
  later_lr_scale: 0.27
agent:
  whole_games: true
  envs: 512
  lr: 0.003
  n_steps: 128
  batch_size: 1024
  epochs: 1
  gae_lambda: 0.6
  entropy: 0.03
  entropy_final: 0.0
