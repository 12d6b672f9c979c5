# @package _global_
# PPO's entropy weight, with and without past selves: ludometer train +sweep=bang
defaults:
  - override /game: bang

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent.entropy: 0.003,0.01,0.03
      protocol.pool: 0,4
      seed: range(3)
