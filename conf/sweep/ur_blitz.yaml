# @package _global_
# The size of TD's network: ludometer train +sweep=ur_blitz
defaults:
  - override /game: ur_blitz

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent: td
      agent.hidden: '[64],[128,64],[256,128]'
      seed: range(3)
