"""Checking before a long solve that the machine can finish it."""

import shutil
from pathlib import Path

from ludometer.support.errors import InputError
from ludometer.support.resources import available_memory


def require_memory(needed: int) -> None:
    """Refuse work that needs more bytes of memory than this process can get."""
    free = available_memory()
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


def _size(count: int) -> str:
    return f"{max(count, 0) / 1e6:,.1f} MB"
