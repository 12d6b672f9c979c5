# @package _global_
steps: 500000
agent:
  hidden: [64]
  lr: 0.03
  gae_lambda: 0.95
  entropy: 0.3
  entropy_final: 0.3
