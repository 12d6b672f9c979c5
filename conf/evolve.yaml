defaults:
  - game: ur
  - common
  - _self_
  - override hydra/job_logging: none

generations: 300
pool: 8  # members
games: 1000  # between a child and each member

ladder:
  rungs: 9  # at most, between the random player and the champion
  games: 10000  # per pair, in the pool's final round robin and in the ladder's

exhaustive: false  # in place of evolving, rank every filter against perfect play

search:  # for exhaustive=true
  screen_games: 4000  # supply the positions on which every filter is screened
  leaders: 1000  # the screen's best behaviours, which go on to race
  race_games: 2000000  # against perfect play, shared among the leaders still in the race
