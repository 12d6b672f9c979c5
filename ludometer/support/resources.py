"""The memory and CPUs that this process may use, within a container's or a job's limits."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from threadpoolctl import threadpool_limits

# Linux's control groups, which is how containers and most Slurm clusters set their limits.
_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")
# For versions 2 and 1: the limit's file, the usage's file, and the prefix of the statistics.
_MEMORY_FILES = (
    ("memory.max", "memory.current", ""),
    ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
)


def available_memory() -> int:
    """How many more bytes this process can take before it swaps or is killed."""
    free = psutil.virtual_memory().available
    return max(0, int(min(free, *_room_in_groups(), _room_in_job(), _room_in_address_space())))


def usable_cpus() -> int:
    """How many CPUs this process can keep busy."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min([allowed or 1, *map(math.ceil, _cpu_quotas()), *_cpus_of_job()]))


def cpu_share() -> int:
    """How many of them to use. Our pool and joblib give a worker its share in Numba's variable."""
    return capped_by("NUMBA_NUM_THREADS", usable_cpus())


def capped_by(variable: str, count: int) -> int:
    """This many threads, or fewer if that environment variable says so."""
    most = os.environ.get(variable, "")
    return min(int(most), count) if most.isdecimal() and int(most) else count


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For a while. Our products are small, and BLAS's idle threads spin on other jobs' cores."""
    with threadpool_limits(1, "blas"):
        yield


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's groups and of their ancestors, whose limits all apply."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            # Version 2 names no controller; version 1 has a tree for each.
            if not controllers or controller in controllers.split(","):
                group = Path(name.lstrip("/"))
                yield from (_ALL_GROUPS / controllers / level for level in (group, *group.parents))


def _room_in_groups() -> Iterator[int]:
    for group in _groups("memory"):
        for limit, usage, prefix in _MEMORY_FILES:
            with suppress(OSError, ValueError):  # no such version, or a limit of "max"
                yield int((group / limit).read_text()) - _held(group, usage, prefix)


def _held(group: Path, usage: str, prefix: str) -> int:
    """A group's memory, less the cached files that the kernel drops to make room."""
    try:
        statistics = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        cached = sum(int(statistics[f"{prefix}{kind}_file"]) for kind in ("active", "inactive"))
        return int((group / usage).read_text()) - cached
    except (OSError, KeyError):  # some sandboxes show only the limit
        return int(psutil.Process().memory_info().rss)


def _room_in_job() -> float:
    """Without control groups, Slurm polls a job and kills it if it holds more than it asked for."""
    per_node, per_cpu, cpus = (
        int(os.environ.get(f"SLURM_{name}") or 0)
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    megabytes = per_node or per_cpu * cpus
    return megabytes * 2**20 - psutil.Process().memory_info().rss if megabytes else math.inf


def _room_in_address_space() -> float:
    """What `ulimit -v` leaves."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return math.inf
    process = psutil.Process()
    limit, _ = process.rlimit(psutil.RLIMIT_AS)
    return math.inf if limit == psutil.RLIM_INFINITY else limit - process.memory_info().vms


def _cpus_of_job() -> list[int]:
    """Some clusters grant a job its CPUs without binding it to them."""
    granted = os.environ.get("SLURM_CPUS_ON_NODE")
    return [int(granted)] if granted else []


def _cpu_quotas() -> Iterator[float]:
    for group in _groups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with suppress(OSError, ValueError):  # no such version, or a quota of "max"
                quota, period = " ".join((group / file).read_text() for file in files).split()
                if int(quota) > 0:
                    yield int(quota) / int(period)
