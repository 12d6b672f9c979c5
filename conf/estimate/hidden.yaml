# Laid over perfect.yaml for a game of hidden information: two runs of the regularised PPO.
learners:
  ppo A: &ppo
    steps: 10000000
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
  ppo B: *ppo

scale_lr: true  # small iterations are too noisy for its rate
random_starts: 0.0  # they would teach wrong beliefs
