defaults:
  - game: ur
  - common
  - _self_
  # The players and games of one of Joseph Heled's tables: against_random, principles or ladder.
  - preset: null
  - override hydra/job_logging: none

players: []  # each is random, oracle, oracle@0.9, a scripted player, or a run's folder
games: 10000  # per pair, half in each seat
against: null  # a POLICY that each player meets, in place of a round robin
device: auto
