"""What a whole `ludometer` command costs, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

# The unit of a process's peak memory.
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Cost:
    """CPU time counts every process. Memory is the largest one's, and never below the caller's."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    printed: str


def measure(command: str, *arguments: object, may_fail: bool = False) -> Cost:
    line = [sys.executable, "-m", f"ludometer.scripts.{command}", *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(line, stdout=output, stderr=output)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        printed = output.read()
    if process.returncode and not may_fail:
        sys.exit(f"{command} failed:\n{printed}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * MAXRSS_BYTES, printed)
