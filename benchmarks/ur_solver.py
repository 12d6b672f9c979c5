"""Time `solve game=ur` from an empty cache, compiling included. Arguments go to the command.

The floors are then added to that table, so the full solve's times are the two runs' sum.
"""

import os
import sys
import tempfile
from pathlib import Path

from ludometer.support.terminal import show_table
from support.commands import measure


def main() -> None:
    rows, costs = [], []
    with tempfile.TemporaryDirectory() as folder:
        tables, kernels = Path(folder, "tables"), Path(folder, "kernels")
        os.environ.update(LUDOMETER_CACHE=str(tables), NUMBA_CACHE_DIR=str(kernels))
        for floor in ("floor=false", "floor=true"):
            costs.append(
                measure("solve", "game=ur", floor, f"out={folder}/{len(costs)}", *sys.argv[1:])
            )
            figures = (
                sum(cost.seconds for cost in costs),
                sum(cost.cpu_seconds for cost in costs),
                max(cost.peak_bytes for cost in costs) / 1e6,
                sum(file.stat().st_size for file in tables.glob("*/*")) / 1e6,
            )
            rows.append([floor, *(f"{figure:,.0f}" for figure in figures)])
    show_table("Solving Ur", ("", "seconds", "CPU seconds", "peak memory, MB", "stored, MB"), rows)


if __name__ == "__main__":
    main()
