# @package _global_
defaults: [ur_ppo]
