"""Compiling kernels with Numba, cached on disk so that only their first use is slow."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

from ludometer.terminal import notify

Function = TypeVar("Function", bound=Callable[..., Any])


def compiler(*sources: str, **options: Any) -> Callable[[Function], Function]:
    """A decorator that compiles a function, passing `options` to `numba.njit`.

    Numba's cache notices a change to the function's own file only, and would keep running stale
    copies of kernels and constants from elsewhere. Name those modules or packages in `sources`.
    """

    def compile_kernel(function: Function) -> Function:
        root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("ludometer") / "kernels"
        # Numba reads this setting once per function, when it is decorated.
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(Path(root, _digest(sources)))
        try:
            return cast(Function, numba.njit(cache=True, nogil=True, **options)(function))
        finally:
            numba.config.CACHE_DIR = usual

    return compile_kernel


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
            notify("Compiling kernels for first use. Later runs load them from the cache.")

    def on_end(self, compilation: Any) -> None:
        """Numba requires both methods."""


event.register("numba:compile", _Announcer())
