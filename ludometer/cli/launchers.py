"""The local launcher, what conf/hydra/launcher/ needs, and plain words for launchers' failures."""

import shutil
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from subprocess import CalledProcessError
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.singleton import Singleton
from hydra.core.utils import JobReturn, run_job
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode, TaskFunction
from omegaconf import DictConfig, OmegaConf, open_dict

from ludometer.support.errors import InputError
from ludometer.support.pool import Advance, Pool
from ludometer.support.resources import cpu_share, one_blas_thread
from ludometer.support.terminal import notify, tolerate_any_encoding
from ludometer.support.text import counted
from ludometer.support.user_code import refusing_exit

Task = Callable[[DictConfig], Any]

_CARRY_ON = "Finished jobs are kept. To carry on, repeat the command with the same out=."


def _cpus_for(threads: object, least: int = 1) -> int:
    """`auto` takes what it is given. Any other value that is not a count is the job's to refuse."""
    return max(threads, least) if isinstance(threads, int) else least


def _jobs_that_fit(threads: object) -> int:
    return max(1, cpu_share() // _cpus_for(threads))


OmegaConf.register_new_resolver("ludometer.cpus_for", _cpus_for, replace=True)
OmegaConf.register_new_resolver("ludometer.jobs_that_fit", _jobs_that_fit, replace=True)


class LocalLauncher(Launcher):
    """A sweep's jobs on our pool, which lets each of them save before it stops."""

    def __init__(self, n_jobs: int) -> None:
        self._at_once = n_jobs if n_jobs > 0 else max(cpu_share() + 1 + n_jobs, 1)

    def setup(
        self, *, hydra_context: HydraContext, task_function: TaskFunction, config: DictConfig
    ) -> None:
        self._job = partial(_run_job, hydra_context, task_function, config)

    def launch(
        self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int
    ) -> Sequence[JobReturn]:
        jobs = [partial(self._job, *job) for job in enumerate(job_overrides, initial_job_idx)]
        size = min(self._at_once, len(jobs))
        notify(f"Running {counted(len(jobs), 'job')}, {size} at a time.")
        with _stopping_on_signals(), Pool(_HydrasState(), size=size) as pool:
            return pool.run(jobs, lambda _: None)


def offer_local_launcher() -> None:
    """Hydra takes launchers from `hydra_plugins` alone. A file there would load in every app."""
    LocalLauncher.__module__ = "hydra_plugins.ludometer"
    sys.modules[LocalLauncher.__module__] = sys.modules[__name__]
    Plugins.instance().register(LocalLauncher)


class _HydrasState:
    """Unpickling it gives a worker this process's config store and resolvers."""

    def __reduce__(self) -> tuple[Any, ...]:
        return Singleton.set_state, (Singleton.get_state(),)


def _run_job(
    context: HydraContext,
    task: TaskFunction,
    sweep: DictConfig,
    number: int,
    overrides: Sequence[str],
    _: Advance,
) -> JobReturn:
    config = context.config_loader.load_sweep_config(sweep, list(overrides))
    with open_dict(config):
        config.hydra.job.id = config.hydra.job.num = number
    return run_job(task, config, "hydra.sweep.dir", "hydra.sweep.subdir", context)


class _Terminated(KeyboardInterrupt):
    """SIGTERM, which stops a sweep as Ctrl-C does."""


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    def terminate(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # only a second Ctrl-C does not wait
        raise _Terminated

    with ExitStack() as restoring:
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGTERM, terminate)
            restoring.callback(signal.signal, signal.SIGTERM, usual or signal.SIG_DFL)
        try:
            yield
        except KeyboardInterrupt as stop:
            notify("Stopped. To carry on, repeat the command with the same out=.")
            if isinstance(stop, _Terminated):
                raise SystemExit(128 + signal.SIGTERM) from None
            raise


def require_usable_launcher(hydra: DictConfig, sweeping: bool) -> None:
    """Refuse a launcher that would be ignored or cannot work here, before anything is written."""
    choice = hydra.runtime.choices["hydra/launcher"]
    # Hydra would run the job here without a word, perhaps on a cluster's login node.
    if choice != "basic" and not sweeping:
        raise InputError(f"hydra/launcher={choice} launches sweeps only. Add -m, even for one job.")
    at_once = hydra.launcher.n_jobs if choice == "local" else 1
    if type(at_once) is not int or not at_once:
        raise InputError(f"hydra.launcher.n_jobs={at_once} is not valid: give a number from 1.")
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
            with one_blas_thread(), refusing_exit():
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
    from submitit.core.utils import FailedJobError, UncompletedJobError

    lines = str(error).strip().splitlines()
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
