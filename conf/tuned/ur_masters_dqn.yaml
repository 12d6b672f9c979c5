# @package _global_
defaults: [ur_dqn]
