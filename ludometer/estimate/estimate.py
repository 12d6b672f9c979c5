"""The figures of optimal play without an oracle, by the path that suits the game."""

from pathlib import Path

from ludometer.agents.policies.threads import torch_threads
from ludometer.envs.engines.limits import Proven
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.findings import Estimate
from ludometer.estimate.hidden import investigation as hidden
from ludometer.estimate.journal import Journal
from ludometer.estimate.perfect import investigation as perfect


def estimate(
    prepared: PreparedGame,
    effort: float,
    seed: int,
    folder: Path,
    proven: Proven | None = None,
    lower: float | None = None,
) -> Estimate:
    """Estimate each role's figures, carrying on from whatever `folder` holds.

    `proven` has bounds on `optimal`. `lower` is the effort of an analysis that finished there.
    """
    journal = Journal(folder, effort, lower)
    # The runs go side by side, on a thread each.
    with torch_threads(1), prepared.pool() as pool:
        if not prepared.game.perfect_information:
            return hidden.investigate(prepared, effort, seed, journal, pool)
        bounds = journal.once("proven", Proven, lambda: proven or {})
        return perfect.investigate(prepared, effort, seed, journal, pool, bounds)
