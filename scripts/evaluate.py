"""A policy's win rate and regret: `ludometer evaluate game=blackjack policy=oracle@0.9`."""

import sys

from omegaconf import DictConfig

from ludometer.agents.policies.players import as_policy
from ludometer.api.evaluate import evaluate
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.measure.scores import Sampling
from ludometer.report.summary import show_result
from ludometer.support.settings import Device


class EvaluateSettings(Sampling):
    policy: str
    opponents: str
    device: Device


def _job(config: DictConfig) -> None:
    with open_job("evaluate", config, EvaluateSettings) as job:
        game, settings = job.prepared, job.settings
        policy = as_policy(game, settings.policy, device=settings.device)
        opponents = as_policy(game, settings.opponents, device=settings.device)
        result = evaluate(
            game, policy, opponents=opponents, games=settings.games, seed=settings.seed
        )
        show_result(job.finish(result), job.folder)


def main(arguments: list[str]) -> None:
    launch("evaluate", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
