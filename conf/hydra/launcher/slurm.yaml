# Another name for slurm_gpu. The default networks are too small for a GPU: use slurm_cpu for those.
defaults:
  - slurm_gpu
