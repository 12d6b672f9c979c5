# @package _global_
steps: 800000
protocol:
  random_starts: 0.0  # the deal explores
agent:
  hidden: [64]
  lr: 0.03
  batch_size: 2048
  gae_lambda: 0.95
  entropy_final: 0.3
