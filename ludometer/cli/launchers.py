"""What the presets in conf/hydra/launcher/ need, and plain words for a launcher's failures."""

import shutil
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from subprocess import CalledProcessError
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ludometer.cli.local_stops import stoppable
from ludometer.support.errors import InputError
from ludometer.support.resources import usable_cpus
from ludometer.support.terminal import tolerate_any_encoding
from ludometer.support.user_code import refusing_exit

Task = Callable[[DictConfig], Any]

_CARRY_ON = "Finished jobs are kept. To carry on, repeat the command with the same out=."


def _cpus_for(threads: object) -> int:
    """`auto` takes what it is given. Any other value that is not a count is the job's to refuse."""
    return threads if isinstance(threads, int) and threads > 0 else 1


def _jobs_that_fit(threads: object) -> int:
    return max(1, usable_cpus() // _cpus_for(threads))


OmegaConf.register_new_resolver("ludometer.cpus_for", _cpus_for, replace=True)
OmegaConf.register_new_resolver("ludometer.jobs_that_fit", _jobs_that_fit, replace=True)


def require_usable_launcher(hydra: DictConfig, sweeping: bool) -> None:
    """Refuse a launcher that would be ignored or cannot work here, before anything is written."""
    choice = hydra.runtime.choices["hydra/launcher"]
    # Hydra would run the job here without a word, perhaps on a cluster's login node.
    if choice != "basic" and not sweeping:
        raise InputError(f"hydra/launcher={choice} launches sweeps only. Add -m, even for one job.")
    on_slurm = hydra.launcher._target_.endswith(".SlurmLauncher")
    if on_slurm and not all(map(shutil.which, ("sbatch", "srun"))):
        raise InputError(
            "this machine has no Slurm: `sbatch` and `srun` are not both on PATH. Run the sweep on "
            "the cluster's login node, or here with hydra/launcher=local."
        )


class _Refusal(BaseException):
    """Carries bad input or a closed pipe past Hydra, which announces any `Exception` itself."""


def guarded(task: Task) -> Task:
    """The task, saying what its failure means. It is launched within `explaining_failures`."""

    @wraps(task)
    def job(config: DictConfig) -> Any:
        hydra = HydraConfig.get()
        tolerate_any_encoding()  # a launcher's process does not start in `shell.run`
        try:
            with stoppable(), refusing_exit():
                return task(config)
        except BrokenPipeError as error:
            raise _Refusal(error) from None
        except InputError as error:
            if hydra.mode == RunMode.RUN:
                raise _Refusal(error) from None
            raise InputError(
                f"a job failed: {error.lines[0]}",
                *error.lines[1:],
                f"The others were still run, and `ludometer report {hydra.sweep.dir}` lists every "
                "failure.",
            ) from error
        except Exception as error:
            if hydra.runtime.choices["hydra/launcher"] != "basic":
                # A traceback does not survive the journey from another process.
                error.add_note(f"In the job's own process:\n{traceback.format_exc()}")
            raise

    return job


@contextmanager
def explaining_failures() -> Iterator[None]:
    """Raise a job's bad input, or a launcher's failure, as an `InputError`."""
    try:
        yield
    except _Refusal as refusal:
        raise refusal.args[0] from None
    except RuntimeError as error:
        if explained := _explain(error):
            raise explained from error
        raise


def _explain(error: RuntimeError) -> InputError | None:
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
    if isinstance(error, FailedJobError) and isinstance(error.__cause__, CalledProcessError):
        return InputError(
            f"Slurm refused the sweep: {' '.join(lines)}. Set what this cluster needs, as in "
            "hydra.launcher.partition=NAME, or hydra/launcher=slurm_cpu for no GPU."
        )
    if isinstance(error, UncompletedJobError):
        return InputError(
            f"a job ended without a result, and others may still be running: {' '.join(lines[:2])} "
            f"Its log is under .submitit/ in the sweep's folder. {_CARRY_ON}"
        )
    return None
