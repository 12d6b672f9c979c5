"""A learner's runs on one solved game, as curves that compare between games. Some are stored."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from ludometer.measure.runs import Run, Trace, read_traces
from ludometer.scale import ROUNDING
from ludometer.storage.documents import read_document, validated
from ludometer.storage.runs import CPU_FILE
from ludometer.support.arrays import Floats

BASELINES_FORMAT = 1
BASELINES_FILE = Path(__file__).with_name("suite_baselines.json")

# So that two runs which both reach the optimum tie.
_DECIMALS = 6

# Seeds × steps.
Curves = list[list[float]]


class Trials(BaseModel):
    """Each figure is a mean over the game's roles, in its own units.

    `edge` is what optimal play gains over random play, against the oracle that `regret` is against.
    """

    edge: float
    steps: list[int]
    regret: Curves
    exploitability: Curves | None
    cpu_seconds: Curves | None

    @property
    def shares(self) -> Floats:
        """The share of the edge that is closed: 0 for random play, and 1 for optimal play."""
        shares: Floats = np.round(1 - np.array(self.regret) / self.edge, _DECIMALS)
        return shares


class Baseline(BaseModel):
    """A shipped learner's trials on the games that it can play, and what made them."""

    commit: str
    versions: dict[str, str]
    cpu: str
    seeds: list[int]
    games: dict[str, Trials]


class Baselines(BaseModel):
    """Those of one version of the suite, by learner."""

    format: int = BASELINES_FORMAT
    suite_version: int
    learners: dict[str, Baseline]


def stored_baselines() -> Baselines:
    """Those that come with the package."""
    return validated(Baselines, read_document(BASELINES_FILE, BASELINES_FORMAT), BASELINES_FILE)


def trials_of(runs: Sequence[Run]) -> Trials | None:
    """Of finished runs that differ only in their seed, less any whose curve is damaged.

    None if the optimum is not known, or is no better than random play.
    """
    roles = runs[0].record.roles.values()
    if not all("regret" in own and runs[0].result.knows(own.get("optimal")) for own in roles):
        return None
    traced = [(run, traces) for run in runs if (traces := _traces(run))]
    if not traced:
        return None
    # A file that was cut short has fewer points than the others.
    points = max(len(trace.steps) for _, traces in traced for trace in traces)
    traced = [each for each in traced if all(len(trace.steps) == points for trace in each[1])]
    firsts = [trace.series for _, traces in traced for trace in traces]
    edge = float(np.mean([own["optimal"][0, 0] - own["random"][0, 0] for own in firsts]))
    if edge <= ROUNDING * runs[0].record.outcome_bounds.span:
        return None
    steps = traced[0][1][0].steps.astype(int).tolist()
    return Trials(
        edge=edge,
        steps=steps,
        regret=[_curve(run, traces, "regret") for run, traces in traced],
        exploitability=_unless_lacking([_curve(*each, "exploitability") for each in traced]),
        cpu_seconds=_unless_lacking([_cpu_seconds(run, steps) for run, _ in traced]),
    )


def _traces(run: Run) -> list[Trace]:
    """Each role's, or none if the file is damaged."""
    traces = list(read_traces(run.folder, list(run.record.roles), run.keeps_selfplay).values())
    is_whole = len({len(trace.steps) for trace in traces}) == 1
    return traces if is_whole and all("regret" in trace.series for trace in traces) else []


def _curve(run: Run, traces: Sequence[Trace], name: str) -> list[float]:
    """It ends at the result's figure, which is of the policy that the run kept."""
    finals = [figure.value for own in run.record.roles.values() if (figure := own.get(name))]
    if len(finals) < len(traces) or any(name not in trace.series for trace in traces):
        return []
    means = np.mean([trace.series[name][0] for trace in traces], axis=0)
    return [*means[:-1], float(np.mean(finals))]


def _cpu_seconds(run: Run, steps: Sequence[int]) -> list[float]:
    """Empty unless all its learning was timed. Roles that learn apart have their times added."""
    if run.settings.get("start_from"):
        return []
    try:
        with (run.folder / CPU_FILE).open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        reached = np.array([int(row["step"]) for row in rows])
        spent = np.diff([0, *(float(row["cpu_seconds"]) for row in rows)])
        spent *= [not row["stage"].startswith("exploit") for row in rows]
    except (OSError, ValueError, LookupError, TypeError, csv.Error):
        return []
    if not set(steps) <= set(reached) or not np.isfinite(spent).all():
        return []
    return [float(spent[reached <= step].sum()) for step in steps]


def _unless_lacking(curves: Curves) -> Curves | None:
    return curves if all(curves) else None
