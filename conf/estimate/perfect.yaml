# What `analyse` trains and plays at effort 1, in a game with nothing hidden that it cannot solve.
# A change needs `make calibration`.

# The learner of both runs, laid over its file in conf/agent/.
agent:
  name: search
random_starts: 0.2
fewest_iterations: 400  # a short stage takes fewer games at a time, so that it learns this often
fewest_envs: 32
later_lr_scale: 0.5  # of a stage that carries on from another

# The steps of each of the two runs. They are cut if they would take more than its seconds of CPU.
run: {count: 12000000, seconds: 115}

# What is then measured, as shares of a run's steps.
match_share: 0.5  # the best player among its like
audit_share: 0.4  # its choices, by deeper search
random_share: 0.2  # a random player among good ones
games: 40000  # of one match, at most
fewest_games: 1500  # the player searches as far as leaves its match this many
