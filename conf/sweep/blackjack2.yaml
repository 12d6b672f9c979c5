# @package _global_
# How much noise self-play needs: ludometer train +sweep=blackjack2
defaults:
  - override /game: blackjack2

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      protocol.noise: 0.0,0.05,0.2
      seed: range(5)
