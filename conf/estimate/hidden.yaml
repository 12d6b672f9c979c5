# What `analyse` trains, searches and plays at effort 1, in a game of hidden information that it
# cannot solve. A change needs `make calibration`.

# The learner of both runs, laid over its file in conf/agent/.
agent:
  name: ppo
  whole_games: true
  magnet: 0.05
  envs: 1024
  hidden: [128, 64]
  lr: 0.01
  n_steps: 16
  batch_size: 512
  epochs: 1
  gae_lambda: 0.5
  clip_range: 0.2
  entropy: 0.003
  entropy_final: 0.0015
  greedy: false
# Laid over that for the second run, where there are allies. Plain PPO drifts into the conventions
# that they need, which a magnet holds it back from.
among_allies: {magnet: null, gae_lambda: 0.9, entropy: 0.01, entropy_final: 0.002}
random_starts: 0.0  # they would teach wrong beliefs
fewest_iterations: 400  # a short stage takes fewer games at a time, so that it learns this often
fewest_envs: 32
later_lr_scale: 0.5  # of a stage that carries on from another

# Each count is cut if it would take more than its seconds of CPU.
run: {count: 10000000, seconds: 55}  # steps of each of the two runs
searches: {count: 8000000, seconds: 80}  # moves of all searches together
matches: {count: 12000000, seconds: 60}  # moves of all matches together
games: 40000  # of one match, at most

# What the champion goes on to, as shares of a run's steps.
response_share: 0.6  # all the responses together
hardening_share: 0.5  # more self-play,
random_share: 0.4  # in which a random player takes this share of the other seats

search:
  exploration: 0.2  # how often a tree's trunk takes a random action
  prior_playouts: 30  # the network's opinion of an action counts as this many playouts
  hidden: [128, 64]
  passes: 4  # over each choice that is played out
  batch_size: 256
  lr: 0.003

# The network that is fitted to the champion's games, to describe them.
values:
  moves: 100000
  noise: 0.05  # the share of random moves, or it would never see what a mistake leads to
  hidden: [128, 64]
  td_lambda: 0.8
  epochs: 10
  batch_size: 512
  lr: 0.003
  draws: 8  # of the chance after an action that it judges
