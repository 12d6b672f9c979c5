# @package _global_
# Bang! with networks and batches sized for a GPU: ludometer train +preset=bang_gpu
# These values have not been tuned, or timed on a GPU.
defaults:
  - override /game: bang

device: cuda
steps: 3000000
agent:
  hidden: [1024, 512, 256]
  envs: 2048
  n_steps: 128
  batch_size: 8192
  epochs: 2
  lr: 0.0007
