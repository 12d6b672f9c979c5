"""Time `solve game=ur` from an empty cache, compiling included. Arguments go to the command.

The floors are then added to that table, so the full solve's times are the two runs' sum.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ludometer.terminal import show_table

# The unit of a process's peak memory.
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def solve(folder: Path, floor: str) -> None:
    caches = {"LUDOMETER_CACHE": str(folder / "tables"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
    settings = ["game=ur", f"floor={floor}", f"out={folder / floor}", *sys.argv[1:]]
    command = [sys.executable, "-m", "ludometer.scripts.solve", *settings]
    subprocess.run(command, env=os.environ | caches, stdout=subprocess.DEVNULL, check=True)


def main() -> None:
    rows, started = [], time.perf_counter()
    with tempfile.TemporaryDirectory() as name:
        for floor in ("false", "true"):
            solve(Path(name), floor)
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            stored = sum(file.stat().st_size for file in Path(name, "tables").glob("*/*"))
            seconds = (time.perf_counter() - started, usage.ru_utime + usage.ru_stime)
            megabytes = (usage.ru_maxrss * MAXRSS_BYTES / 1e6, stored / 1e6)
            rows.append([f"floor={floor}", *(f"{x:,.0f}" for x in (*seconds, *megabytes))])
    show_table("Solving Ur", ("", "seconds", "CPU seconds", "peak memory, MB", "stored, MB"), rows)


if __name__ == "__main__":
    main()
