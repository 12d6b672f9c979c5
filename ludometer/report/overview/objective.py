"""One number for a finished `train` run, for a tuner to minimise."""

from pathlib import Path
from statistics import fmean

from ludometer.measure.curves import SHORTFALLS
from ludometer.report.overview.runs import read_run
from ludometer.storage.runs import CURVE_FILE
from ludometer.support.terminal import notify


def objective(folder: Path, must_mix: bool) -> float | None:
    """The mean over roles of the first figure that compares one run with another.

    A win rate is negated. After self-play the run's own is against itself, and will not do.
    """
    run = read_run(folder.name, folder)
    names = ["regret", "vs_baseline"]
    if run.settings.get("opponents"):
        names = ["agent"]
    elif must_mix:
        names.insert(0, "exploitability")
    for name in names:
        figures = [own.get(name) for own in run.record.roles.values()]
        if figures and all(figures):
            mean = fmean(figure.value for figure in figures if figure)
            return mean if name in SHORTFALLS else -mean
    problem = run.problem or f"Its {CURVE_FILE} is missing or damaged."
    notify(f"Warning: {folder} has no objective to tune by. {problem}")
    return None
