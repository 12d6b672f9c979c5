# A sweep's jobs side by side on this machine: -m hydra/launcher=local
defaults:
  - joblib

# Each job's numerical libraries get an equal share of the cores.
n_jobs: ${ludometer.jobs_that_fit:${oc.select:threads,1}}
# One job at a time to each worker, so that no job waits behind a long one.
batch_size: 1
