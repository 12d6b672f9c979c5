# @package _global_
# One long run of TD, with a larger network: ludometer train +sweep=ur_long
defaults:
  - override /game: ur
  - override /agent: td

protocol:
  selfplay_scale: 130
agent:
  hidden: [384, 128, 64]
  lr: 0.003
  batch_size: 2048
  draws: 192
  bfloat16: true

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      seed: 0
