"""A policy's win rate and regret: `ludometer evaluate game=blackjack policy=oracle@0.9`."""

import sys

from omegaconf import DictConfig

from ludometer.agents.config import Device
from ludometer.agents.loading import load_policy
from ludometer.analysis.skill import Sampling, evaluate
from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import open_job
from ludometer.scripts._shell import run
from ludometer.scripts._summary import show_result


class EvaluateSettings(Sampling):
    policy: str
    opponents: str
    device: Device


def _job(config: DictConfig) -> None:
    with open_job("evaluate", config, EvaluateSettings) as job:
        game, settings = job.game, job.settings
        policy = load_policy(game, settings.policy, device=settings.device)
        opponents = load_policy(game, settings.opponents, device=settings.device)
        result = evaluate(
            game, policy, opponents=opponents, games=settings.games, seed=settings.seed
        )
        show_result(job.finish(result), job.folder)


def main(arguments: list[str]) -> None:
    launch("evaluate", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
