# A sweep's jobs side by side on this machine: -m hydra/launcher=local
_target_: hydra_plugins.ludometer.LocalLauncher  # in ludometer/cli/launchers.py

# Each job gets an equal share of the cores.
n_jobs: ${ludometer.jobs_that_fit:${oc.select:threads,1}}
