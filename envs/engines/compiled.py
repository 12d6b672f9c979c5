"""Compiling kernels with Numba, cached on disk so that only their first use is slow."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import cpu_target

from ludometer.storage.files import cache_folder, writable_folder
from ludometer.support.errors import InputError
from ludometer.support.terminal import notify

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHED = "Compiling kernels for first use. Later runs load them from the cache."
_UNCACHED = (
    "Compiling kernels. The cache folder is read-only, so every run will: "
    "set LUDOMETER_CACHE to a folder that you can write to."
)


def compiler(*sources: str, **options: Any) -> Callable[[Function], Function]:
    """A decorator that compiles a function, passing `options` to `numba.njit`.

    Numba's cache notices a change to the function's own file only, and would keep running stale
    copies of kernels and constants from elsewhere. Name those modules or packages in `sources`.
    """

    def compile_kernel(function: Function) -> Function:
        if (root := _cache_root()) is None:
            return cast(Function, numba.njit(nogil=True, **options)(function))
        folder = root / _digest(sources)
        # Numba reads this setting once per function, when it is decorated.
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        finally:
            numba.config.CACHE_DIR = usual

    return compile_kernel


@cache
def _cache_root() -> Path | None:
    """The first place that takes files. Numba would fail, or use one that ignores `sources`."""
    ours = cache_folder() / "kernels"
    for root in (Path(os.environ.get("NUMBA_CACHE_DIR") or ours).expanduser(), ours):
        with suppress(InputError):
            return writable_folder(root / _machine())
    return None


def _machine() -> str:
    """Nodes with different CPUs that shared one index could load each other's code."""
    target = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr(target).encode()).hexdigest()[:8]


@cache
def _digest(sources: tuple[str, ...]) -> str:
    digest = hashlib.sha256()
    for name in sources:
        spec = find_spec(name)
        assert spec is not None, f"no module {name}"
        origin = Path(str(spec.origin))
        for file in sorted(origin.parent.glob("*.py")) if origin.stem == "__init__" else [origin]:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause, the first time that one of our kernels is not in the cache."""

    announced = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("ludometer.") and not self.announced:
            self.announced = True
            notify(_CACHED if _cache_root() else _UNCACHED)

    def on_end(self, compilation: Any) -> None:
        """Numba requires both methods."""


event.register("numba:compile", _Announcer())
