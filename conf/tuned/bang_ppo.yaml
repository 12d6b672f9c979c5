# @package _global_
defaults: [_bang, _self_]
threads: auto
protocol:
  imitation_scale: 5
  selfplay_scale: 80
  response_scale: 3
  noise: 0.0  # PPO's own sampling is noise enough
  pool: 0
  later_lr_scale: 0.6
agent:
  whole_games: true
  critic: central
  bfloat16: true
  optimizer: soap
  envs: 2048
  lr: 0.003
  n_steps: 192
  parts: 16
  batch_size: 4096
  epochs: 1
  gae_lambda: 0.8
  entropy: 0.008
  entropy_final: 0.002
