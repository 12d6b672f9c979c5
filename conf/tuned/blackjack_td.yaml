# @package _global_
steps: 500000
protocol:
  random_starts: 0.0  # the deal explores
