# @package _global_
steps: 500000
