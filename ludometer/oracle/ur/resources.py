"""Checking before a long solve that the machine can finish it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from ludometer.errors import InputError

_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def require_memory(needed: int) -> None:
    """Refuse work that needs more bytes of memory than this process can get."""
    in_use = psutil.Process().memory_info().rss
    free = min([psutil.virtual_memory().available, *(cap - in_use for cap in _memory_caps())])
    if needed > free:
        raise InputError(
            f"solving this game needs about {_size(needed)} of memory, and {_size(free)} is free. "
            "Free some, or solve a game with fewer pieces."
        )


def require_disk(folder: Path, needed: int) -> None:
    """Refuse work that would write more bytes than `folder` has room for."""
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise InputError(
            f"solving this game needs {_size(needed)} of disk in {folder}, and {_size(free)} is "
            "free. Free some, or set LUDOMETER_CACHE to a folder with more room."
        )


def _memory_caps() -> Iterator[int]:
    """Limits from Linux's control groups, which is how containers and Slurm set theirs."""
    with suppress(OSError):
        for line in _OWN_GROUPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            group = Path(name.lstrip("/"))
            # Version 2 of control groups names no controller; version 1 has a tree for each.
            file = "memory.limit_in_bytes" if controllers else "memory.max"
            for level in (group, *group.parents):
                with suppress(OSError, ValueError):
                    yield int((_ALL_GROUPS / controllers / level / file).read_text())


def _size(count: int) -> str:
    return f"{max(count, 0) / 1e6:,.1f} MB"
