"""Exact win rates and skill scores: `ludometer solve game=blackjack`."""

import sys

from omegaconf import DictConfig
from pydantic import Field

from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import open_job
from ludometer.scripts._shell import run
from ludometer.scripts._summary import show_result
from ludometer.settings import Settings


class SolveSettings(Settings):
    seed: int = Field(ge=0)
    floor: bool


def _job(config: DictConfig) -> None:
    with open_job("solve", config, SolveSettings) as job:
        from ludometer.analysis.skill import solve

        result = solve(job.game, floor=job.settings.floor, seed=job.settings.seed)
        show_result(job.finish(result), job.folder)


def main(arguments: list[str]) -> None:
    launch("solve", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
