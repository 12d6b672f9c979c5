# @package _global_
steps: 500000
protocol:
  random_starts: 0.0  # the deal explores
agent:
  hidden: [64]
  lr: 0.005
  buffer_size: 500000
  advantage_scale: 1.0
  epsilon: 1.0
  epsilon_final: 1.0
