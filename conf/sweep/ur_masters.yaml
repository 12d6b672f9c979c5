# @package _global_
# How far TD's targets look ahead: ludometer train +sweep=ur_masters
defaults:
  - override /game: ur_masters

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent: td
      agent.td_lambda: 0.0,0.5,0.9
      seed: range(3)
