"""Sending objects to other processes, as `SubprocVecEnv` and Ray do. We store no pickle."""

from collections.abc import Callable
from typing import Any, SupportsIndex


class Rebuildable:
    """Once it has a `recipe`, it is pickled as that call, and not as its tables."""

    recipe: Callable[[], Any] | None = None

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        return (self.recipe, ()) if self.recipe else super().__reduce_ex__(protocol)
