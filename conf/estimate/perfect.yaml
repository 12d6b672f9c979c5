# What `analyse` trains and plays at effort 1, in a game of perfect information that it cannot solve.
# The other files here replace whole keys of this one. A change needs `make calibration`.

# The evidence goes by these names. Each `agent` is laid over its file in conf/agent/.
learners:
  td:
    steps: 800000  # of a full run
    agent:
      name: td
      envs: 1024
      hidden: [128, 64]
      lr: 0.003
      n_steps: 2
      batch_size: 128
      draws: 16
      epsilon: 0.3
      epsilon_final: 0.1
  ppo:
    steps: 600000
    agent:
      name: ppo
      whole_games: true
      envs: 512
      hidden: [128, 64]
      lr: 0.005
      n_steps: 8
      batch_size: 1024
      epochs: 2
      gae_lambda: 0.5
      clip_range: 0.2
      entropy: 0.3
      entropy_final: 0.05
      greedy: true

run_seconds: 50  # of CPU, at most, for a full run
fewest_iterations: 100  # a short stage takes fewer games at a time, so that it learns this often
fewest_envs: 32
scale_lr: false  # and then a lower rate, by the square root of its share of `envs`
imitation_share: 0.0  # of a run, in which it first copies the game's scripted player
most_imitation_steps: 2000000
random_starts: 0.8
later_lr_scale: 0.5

# What each full run goes on to, as shares of its steps.
response_share: 0.4  # all its responses to the champion
exploit_share: 0.2  # all its exploiters of a random player
hardening_share: 0.4  # in a duel of hidden information: more self-play,
random_share: 0.2  # in which a random player takes this share of the other seats

games: 25000  # of each match that the figures rest on
one_deal: false  # play them all at once, rather than in deals that double while moves last
moves: 24000000  # of all matches together
match_seconds: 80  # of CPU, at most, for those moves
lookahead_moves: 1000000  # of them, at most, for TD with lookahead
lookahead_share: 0.25  # of those seconds

# The network that is fitted to the champion's games.
values:
  moves: 100000
  noise: 0.05  # the share of random moves, or it would never see what a mistake leads to
  hidden: [128, 64]
  td_lambda: 0.8
  epochs: 10
  batch_size: 512
  lr: 0.003
  draws: 8  # of the chance after an action that it judges
