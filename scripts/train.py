"""Train agents and score them against the oracle: `ludometer train game=blackjack`."""

import sys
from math import nan

from omegaconf import DictConfig

from ludometer.agents.training.settings import TrainSettings
from ludometer.api.train import parse_training, run_training
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.report.summary import show_result


def _job(config: DictConfig) -> float:
    """Returns the objective, for a sweeper to minimise."""
    objective = None  # of a job that is skipped
    with open_job("train", config, TrainSettings, parse_training) as job:
        show_result(result := run_training(job), job.folder)
        objective = result["objective"]
    return nan if objective is None else float(objective)


def main(arguments: list[str]) -> None:
    launch("train", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
