"""One number for a finished `train` run, for a tuner to minimise."""

from pathlib import Path
from statistics import fmean

from ludometer.errors import InputError
from ludometer.report.overview.runs import read_run

_LOSSES = ("exploitability", "regret")


def objective(folder: Path, must_mix: bool) -> float:
    """The mean over roles of the first figure that compares one run with another.

    A win rate is negated. After self-play the run's own is against itself, so it comes last.
    """
    run = read_run(folder.name, folder)
    names = ["regret", "vs_baseline", "agent"]
    if run.settings.get("opponents"):
        names = ["agent"]
    elif must_mix:
        names.insert(0, "exploitability")
    for name in names:
        figures = [own.get(name) for own in run.record.roles.values()]
        if figures and all(figures):
            mean = fmean(figure.value for figure in figures if figure)
            return mean if name in _LOSSES else -mean
    raise InputError(f"{folder} has no figures to tune by. {run.problem}".strip())
