# Bang!'s learner, which has a central critic. These replace whole keys of hidden.yaml.
agent:
  name: ppo
  whole_games: true
  critic: central
  optimizer: soap
  bfloat16: true
  envs: 1024
  hidden: [128, 64]
  lr: 0.003
  n_steps: 16
  batch_size: 2048
  epochs: 1
  gae_lambda: 0.8
  clip_range: 0.2
  entropy: 0.008
  entropy_final: 0.002
  greedy: true
among_allies: {}

fewest_iterations: 100  # its optimiser is slow on small iterations
