defaults:
  - game: blackjack
  - common
  - _self_
  - override hydra/job_logging: none

effort: 1  # scales the time spent; more narrows the intervals
oracle: true  # false estimates even a game that could be solved
players: []  # your own strategies, each a POLICY, to place on the page's ladder
