"""Proofs of Connect Four: the start alone, and then the whole `analyse` command."""

import argparse
import tempfile
import time
from pathlib import Path

from ludometer import make_game, prepare
from ludometer.envs.engines.limits import UnprovenError
from ludometer.oracle.proof.prover import Prover, find_sides
from ludometer.storage.documents import read_result
from support.commands import measure

RULES = Path(__file__).parents[1] / "examples" / "connect_four.py"
# Width, height and effort. The full board is beyond a proof, and shows what giving up costs.
BOARDS = {"5x5": (5, 5, 1), "6x4": (6, 4, 1), "6x5": (6, 5, 4), "7x6": (7, 6, 1)}


def prove(width: int, height: int, effort: float) -> tuple[bool, str]:
    game = make_game("custom", path=f"{RULES}:ConnectFour", args={"width": width, "height": height})
    engine = prepare(game).engine
    sides = find_sides(engine)
    assert sides
    prover, started = Prover(engine, sides, effort), time.process_time()
    try:
        value = prover.values(engine.start(1))[0]
    except UnprovenError:
        value = None
    seconds = time.process_time() - started
    return value is not None, f"value {value}, {prover.steps:,} steps, {seconds:.1f} CPU seconds"


def analyse(width: int, height: int, effort: float) -> str:
    board = f"+game.args.width={width}", f"+game.args.height={height}"
    with tempfile.TemporaryDirectory() as out:
        cost = measure("analyse", RULES, *board, f"effort={effort}", f"out={out}")
        optimal = read_result(Path(out))["roles"]["first"]["optimal"]
    spent = f"{cost.seconds:.0f} s, {cost.cpu_seconds:.0f} of CPU, {cost.peak_bytes / 1e9:.1f} GB"
    return f"{optimal['value']} ({optimal['method']}), {spent}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", nargs="+", choices=BOARDS, default=BOARDS)
    for name in parser.parse_args().boards:
        is_proven, said = prove(*BOARDS[name])
        print(f"{name}, the start: {said}", flush=True)
        if is_proven:
            print(f"{name}, analyse: {analyse(*BOARDS[name])}", flush=True)
