"""Train agents and score them against the oracle: `ludometer train game=blackjack`."""

import sys

from omegaconf import DictConfig

from ludometer.agents.config import TrainSettings
from ludometer.results import RESULT_FILE, RESULT_FORMAT, read_document
from ludometer.runs import CHECKPOINT_FILE
from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import open_job
from ludometer.scripts._shell import run
from ludometer.scripts._summary import show_result
from ludometer.terminal import notify


def _job(config: DictConfig) -> None:
    with open_job("train", config, TrainSettings) as job:
        if (job.folder / RESULT_FILE).exists():
            notify("This run has already finished.")
            result = read_document(job.folder / RESULT_FILE, RESULT_FORMAT)
        else:
            from ludometer.agents.protocol import train  # imports torch

            notify(f"Training in {job.folder}\nWatch with: tensorboard --logdir {job.folder}")
            result = job.finish(train(job.game, job.settings, job.folder, job.config))
        (job.folder / CHECKPOINT_FILE).unlink(missing_ok=True)
        show_result(result, job.folder)


def main(arguments: list[str]) -> None:
    launch("train", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
