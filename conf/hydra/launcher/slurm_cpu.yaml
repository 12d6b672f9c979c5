# A sweep as a Slurm job array: -m hydra/launcher=slurm_cpu hydra.launcher.partition=NAME
defaults:
  - submitit_slurm

cpus_per_task: ${ludometer.cpus_for:${oc.select:threads,1}}
mem_gb: 8
timeout_min: 240
# This long before its limit, a job saves a checkpoint and goes back in the queue.
signal_delay_s: 120
max_num_timeout: 20
additional_parameters:
  # Some clusters requeue a pre-empted job only if it asks.
  requeue: true
setup:
  # Since Slurm 22.05, srun may not inherit the job's CPUs.
  - export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK
  # Else the numerical libraries count the node's CPUs, or take the login shell's number.
  - export OMP_NUM_THREADS=$SLURM_CPUS_ON_NODE
