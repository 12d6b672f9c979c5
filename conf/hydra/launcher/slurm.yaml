# A sweep as a Slurm job array: -m hydra/launcher=slurm hydra.launcher.partition=NAME
defaults:
  - submitit_slurm

gpus_per_node: 1  # null asks for none
cpus_per_task: ${oc.select:threads,1}
mem_gb: 8
timeout_min: 240
# This long before its limit, a job saves a checkpoint and goes back in the queue.
signal_delay_s: 120
max_num_timeout: 20
additional_parameters:
  # Some clusters requeue a pre-empted job only if it asks.
  requeue: true
