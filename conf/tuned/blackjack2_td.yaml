# @package _global_
steps: 1000000
protocol:
  noise: 0.0  # it would shift the equilibrium, and random starts explore enough
