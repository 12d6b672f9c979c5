# @package _global_
# How many draws of chance TD's targets need: ludometer train +sweep=ur_masters
defaults:
  - override /game: ur_masters

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent: td
      agent.draws: 1,8,32
      seed: range(3)
