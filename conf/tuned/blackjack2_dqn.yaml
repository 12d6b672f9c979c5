# @package _global_
steps: 1000000
protocol:
  noise: 0.0  # it would shift the equilibrium, and random starts explore enough
agent:
  hidden: [64]
  lr: 0.005
  buffer_size: 500000
  advantage_scale: 1.0
  epsilon: 1.0
  epsilon_final: 1.0
