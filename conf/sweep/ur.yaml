# @package _global_
# Every learner, on three seeds: ludometer train +sweep=ur
defaults:
  - override /game: ur

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent: ppo,dqn,td
      seed: range(3)
