# The same as slurm_cpu, with a GPU for each job. It is for device=cuda, as in +preset=bang_gpu.
defaults:
  - slurm_cpu

gpus_per_node: 1
