# @package _global_
# Every learner, on five seeds: ludometer train +sweep=blackjack
defaults:
  - override /game: blackjack

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      agent: ppo,dqn,td
      seed: range(5)
