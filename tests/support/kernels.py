"""Run as a script, it compiles the slowest kernels, half on each core.

Each of pytest's workers would otherwise compile them all for itself.
"""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import ludometer
from ludometer.storage.files import cache_folder

KUHN = f"{Path(__file__).parents[2] / 'examples' / 'kuhn_poker.py'}:Kuhn"


def keep_kernels():
    """Tests solve their tables into a new cache each time, but kernels are slow to compile."""
    os.environ.setdefault("NUMBA_CACHE_DIR", str(cache_folder() / "kernels"))


def compile_bang():
    ludometer.evaluate("bang", "scripted", opponents="scripted", games=2)


def compile_solvers():
    ur = ludometer.make_game("ur", pieces=2)
    for game in ("blackjack2", ludometer.make_game("custom", path=KUHN), ur):
        ludometer.solve(game, floor=False)
    ludometer.evaluate(ur, "frank", games=2)


if __name__ == "__main__":
    keep_kernels()
    with tempfile.TemporaryDirectory() as tables:
        os.environ["LUDOMETER_CACHE"] = tables
        with ProcessPoolExecutor(2) as pool:
            for job in [pool.submit(compile_bang), pool.submit(compile_solvers)]:
                job.result()
