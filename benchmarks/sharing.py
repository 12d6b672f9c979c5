"""Commands alone, and two at once, which should take no more than twice as long."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.commands import measure

# The default networks and threads, for a few short iterations.
BANG = [
    *("game=bang", "steps=16000", "protocol.imitation_scale=1", "protocol.selfplay_scale=2"),
    *("protocol.response_scale=1", "agent.envs=256", "agent.n_steps=64", "agent.parts=2"),
    *("curve.points=1", "curve.games=100", "games=200"),
]


def side_by_side(copies: int, out: Path, *command: str) -> tuple[float, float]:
    """The seconds that the slowest copy takes, and the CPU seconds of each."""
    with ThreadPoolExecutor(copies) as pool:
        costs = list(pool.map(lambda n: measure(*command, f"out={out / str(n)}"), range(copies)))
    return max(cost.seconds for cost in costs), sum(cost.cpu_seconds for cost in costs) / copies


if __name__ == "__main__":
    for name in [name for name in os.environ if name.endswith(("_NUM_THREADS", "_WAIT_POLICY"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as scratch:
        network = Path(scratch, "network")
        measure("train", *BANG, f"out={network}")  # also compiles the kernels
        evaluate = ["game=bang", f"policy={network}", f"opponents={network}", "games=2000"]
        for command in (["evaluate", *evaluate], ["train", *BANG]):
            one, two = (
                side_by_side(n, Path(scratch, command[0], str(n)), *command) for n in (1, 2)
            )
            print(
                f"{command[0]}: {one[0]:.1f} s alone and {two[0]:.1f} s side by side, "
                f"for {one[1]:.1f} and {two[1]:.1f} CPU seconds each",
                flush=True,
            )
