"""What the presets in conf/hydra/launcher/ need, and plain words for a launcher's failures."""

import shutil
import traceback
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ludometer.errors import InputError

Task = Callable[[DictConfig], Any]

_SLURM_CHOICES = ("hydra/launcher=slurm", "hydra/launcher=submitit_slurm")
_NO_SLURM = (
    "this machine has no Slurm: `sbatch` and `srun` are not both on PATH. Run the sweep on the "
    "cluster's login node, or here with hydra/launcher=local."
)
_CARRY_ON = "Finished jobs are kept. To carry on, repeat the command with the same out=."


def _jobs_that_fit(threads: object) -> int:
    from joblib import cpu_count  # type: ignore[import-untyped]

    # A value that is not a count is each job's to refuse.
    each = threads if isinstance(threads, int) and threads > 0 else 1
    return max(1, int(cpu_count()) // each)


OmegaConf.register_new_resolver("ludometer.jobs_that_fit", _jobs_that_fit, replace=True)


def require_slurm_if_chosen(arguments: Sequence[str]) -> None:
    """Refuse a Slurm launcher where there is no Slurm, before Hydra writes anything."""
    if set(arguments) & set(_SLURM_CHOICES) and not all(map(shutil.which, ("sbatch", "srun"))):
        raise InputError(_NO_SLURM)


class Refusal(BaseException):
    """Carries bad input past Hydra, which announces any `Exception` in words of its own."""

    def __init__(self, error: InputError) -> None:
        self.error = error


def guarded(task: Task) -> Task:
    """The task, refusing a launcher that would be ignored and saying what a failed job means."""

    @wraps(task)
    def job(config: DictConfig) -> Any:
        hydra = HydraConfig.get()
        launcher = hydra.runtime.choices["hydra/launcher"]
        single = hydra.mode == RunMode.RUN
        try:
            # Hydra would run it here without a word, perhaps on a cluster's login node.
            if single and launcher != "basic":
                raise InputError(
                    f"hydra/launcher={launcher} launches sweeps only. Add -m, even for one job."
                )
            return task(config)
        except InputError as error:
            if single:
                raise Refusal(error) from None
            raise InputError(
                f"a job failed: {error}\nThe others were still run, and "
                f"`ludometer report {hydra.sweep.dir}` lists every failure."
            ) from error
        except Exception as error:
            if launcher != "basic":
                # A traceback does not survive the journey from another process.
                error.add_note(f"In the job's own process:\n{traceback.format_exc()}")
            raise

    return job


def explain_launch(error: Exception) -> InputError | None:
    """The error to show if a launcher failed, or None if the fault lies elsewhere."""
    from joblib.externals.loky.process_executor import (  # type: ignore[import-untyped]
        TerminatedWorkerError,
    )
    from submitit.core.utils import FailedJobError, UncompletedJobError

    lines = str(error).strip().splitlines()
    if isinstance(error, TerminatedWorkerError):
        return InputError(
            "a job was killed, perhaps for want of memory, which stopped the sweep. Fewer run at "
            f"once with hydra.launcher.n_jobs=N. {_CARRY_ON}"
        )
    if isinstance(error, FailedJobError) and "sbatch" in str(error.__cause__):
        return InputError(
            f"Slurm refused the sweep: {' '.join(lines)}. Set what this cluster needs, as in "
            "hydra.launcher.partition=NAME, or hydra.launcher.gpus_per_node=null for no GPU."
        )
    if isinstance(error, UncompletedJobError):
        return InputError(
            f"a job ended without a result, and others may still be running: {' '.join(lines[:2])} "
            f"Its log is under .submitit/ in the sweep's folder. {_CARRY_ON}"
        )
    if isinstance(error, RuntimeError) and 'Could not detect "srun"' in str(error):
        return InputError(_NO_SLURM)
    return None
