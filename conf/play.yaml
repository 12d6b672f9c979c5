defaults:
  - game: ur
  - common
  - _self_
  - override hydra/job_logging: none

seed: null  # null deals a new game each time
out: null  # `play` writes no files
opponents: null  # a POLICY; null is the oracle, or else the game's scripted player
role: null  # null draws lots
hints: true  # false plays without the oracle, so the game need not be solved first
device: auto
