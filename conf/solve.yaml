defaults:
  - game: blackjack
  - common
  - _self_
  - override hydra/job_logging: none

floor: true  # false finds the optimum only
