"""Solving Liar's Dice: the whole command, and our CFR beside OpenSpiel's C++ CFR+."""

import argparse
import tempfile
import time
from pathlib import Path

import pyspiel

from ludometer import make_game, prepare
from ludometer.oracle.hidden.cfr import CFR
from ludometer.oracle.hidden.sequence_form import SequenceForm
from ludometer.oracle.hidden.tree import HistoryEngine
from support.commands import measure

ROOT = Path(__file__).parents[1]
LIARS_DICE = f"{ROOT / 'examples' / 'liars_dice.py'}:LiarsDice"
GAP = 1e-4


def whole_command(faces: int) -> None:
    with tempfile.TemporaryDirectory() as out:
        game = ["game=custom", f"game.path={LIARS_DICE}", f"+game.args.faces={faces}"]
        cost = measure("solve", *game, f"out={out}")
    print(f"solve, {faces} faces: {cost.seconds:.1f} s, {cost.peak_bytes / 1e9:.1f} GB")


def ours() -> float:
    """Seconds an iteration. The gap is in win rate, which is half of OpenSpiel's returns."""
    form = SequenceForm(HistoryEngine(prepare(make_game("custom", path=LIARS_DICE)).listed()))
    with CFR(form) as solver:
        solver.iterate()  # loads the kernels
        seconds, iterations = 0.0, 0
        while solver.gap() > GAP:
            started = time.perf_counter()
            for _ in range(25):
                solver.iterate()
            seconds, iterations = seconds + time.perf_counter() - started, iterations + 25
    print(f"ludometer: {1000 * seconds / iterations:.2f} ms an iteration")
    print(f"  a gap of {GAP} after {iterations} iterations and {seconds:.1f} s")
    return seconds / iterations


def theirs(to_gap: bool) -> float:
    game = pyspiel.load_game("liars_dice")
    solver, seconds, iterations = pyspiel.CFRPlusSolver(game), 0.0, 0
    while not iterations or (to_gap and pyspiel.nash_conv(game, solver.average_policy()) > 2 * GAP):
        started = time.perf_counter()
        for _ in range(25):
            solver.evaluate_and_update_policy()
        seconds, iterations = seconds + time.perf_counter() - started, iterations + 25
    print(f"OpenSpiel's CFR+: {1000 * seconds / iterations:.0f} ms an iteration")
    if to_gap:
        print(f"  a gap of {GAP} after {iterations} iterations and {seconds:.1f} s")
    return seconds / iterations


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faces", type=int, nargs="*", default=[6, 7, 8])
    parser.add_argument("--peer-to-gap", action="store_true", help="takes minutes")
    options = parser.parse_args()
    print(f"{theirs(options.peer_to_gap) / ours():.0f} times as fast")
    for faces in options.faces:
        whole_command(faces)
