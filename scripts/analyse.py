"""A game's skill score, its flaws and one page on it: `ludometer analyse game=blackjack`."""

import sys

from omegaconf import DictConfig

from ludometer.api.analyse import AnalyseSettings, run_analysis
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.measure.play_statistics.analysis import read_analysis
from ludometer.report.analysis.answers import show_analysis
from ludometer.report.analysis.page import PAGE_FILE


def _job(config: DictConfig) -> None:
    with open_job("analyse", config, AnalyseSettings) as job:
        run_analysis(job)
        show_analysis(read_analysis(job.folder), job.folder / PAGE_FILE)


def main(arguments: list[str]) -> None:
    launch("analyse", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
