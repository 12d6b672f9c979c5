"""The clock that times a learner. It stops while Numba compiles or loads a kernel."""

import time

from numba.core import event


class _Compiling(event.Listener):  # type: ignore[misc]
    """Its lock is taken again by each kernel that another calls."""

    seconds, _depth, _since = 0.0, 0, 0.0

    def on_start(self, _: object) -> None:
        if not self._depth:
            self._since = time.process_time()
        self._depth += 1

    def on_end(self, _: object) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += time.process_time() - self._since


event.register("numba:compiler_lock", _compiling := _Compiling())


def cpu_seconds() -> float:
    """Of all this process's threads. Only the difference between two readings has a meaning."""
    return time.process_time() - _compiling.seconds
