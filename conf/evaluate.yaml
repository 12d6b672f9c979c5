defaults:
  - game: blackjack
  - common
  - _self_
  - override hydra/job_logging: none

policy: ???  # random, oracle, oracle@0.9, a scripted player, or a run's folder
opponents: oracle
games: 20000  # for each figure that cannot be exact
device: auto
