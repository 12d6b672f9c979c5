defaults:
  - game: ur
  - common
  - _self_
  - override hydra/job_logging: none

seed: null  # null deals a new game each time
out: null  # a CSV file, or a folder for games.csv, to which finished games are added
opponents: null  # a POLICY or `human`, or a list with one for each other seat; null is the strongest that is ready
names: []  # the people's, yours first
role: null  # yours; null draws lots
hints: true  # false gives no hints and no review, and never solves the game unasked
browser: false
port: 0  # for browser=true; 0 takes a free one
device: auto
