# @package _global_
defaults: [_bang, _self_]
protocol:
  imitation_scale: 8
  later_lr_scale: 0.03
agent:
  # Each step waits for its slowest game, as a dead player's is, so large batches pay.
  envs: 8192
  lr: 0.004
  n_steps: 4
  batch_size: 1024
  epochs: 1
  gae_lambda: 0.7
  entropy: 0.0
  entropy_final: 0.0
