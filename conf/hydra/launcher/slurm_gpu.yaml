# The same as slurm_cpu, with a GPU for each job. It is for device=cuda, as in +preset=bang_gpu.
defaults:
  - slurm_cpu

gpus_per_node: 1
# The GPU waits while games are stepped, which is done on all of these.
cpus_per_task: ${ludometer.cpus_for:${oc.select:threads,1},8}
mem_gb: 16
