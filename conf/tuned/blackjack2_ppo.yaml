# @package _global_
steps: 500000
protocol:
  noise: 0.0  # it would shift the equilibrium, and random starts explore enough
agent:
  hidden: [64]
  lr: 0.03
  batch_size: 2048
  gae_lambda: 0.95
  entropy_final: 0.3
