"""The figures of optimal play without an oracle: plan, gather the evidence, and weigh it."""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from ludometer.agents.policies.threads import torch_threads
from ludometer.envs.engines.limits import Proven
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.audit import forgets
from ludometer.estimate.budget import Budget, EstimateSettings, make_budget
from ludometer.estimate.evidence import Investigation
from ludometer.estimate.findings import Estimate, within_proof
from ludometer.estimate.hidden.investigation import investigate
from ludometer.estimate.journal import Journal
from ludometer.estimate.weighing import weigh
from ludometer.support.terminal import notify
from ludometer.support.text import counted, listed

_FORECAST = (
    "These figures are a forecast of optimal play, from independent runs of training, their "
    "cross-play, responses to the best, and search. Its record is on the calibration page."
)
_NOT_KNOWN = "Optimal play is not known, so only the ranges count. Each value is the best found."
_SEVERAL_EQUILIBRIA = (
    "With three or more players, or results that do not add up to a constant, a game need not have "
    "one value. The intervals span the ways of playing that were found."
)


def estimate(
    prepared: PreparedGame, effort: float, seed: int, folder: Path, proven: Proven | None = None
) -> Estimate:
    """Estimate each role's figures, carrying on from whatever `folder` holds."""
    journal = Journal(folder, effort)
    if not prepared.game.perfect_information:
        with torch_threads(1), prepared.pool() as pool:
            return investigate(prepared, effort, seed, journal, pool)
    proven = journal.once("proven", Proven, lambda: proven or {})
    settings = EstimateSettings.of(prepared)
    # The runs go side by side, on a thread each.
    with torch_threads(1), prepared.pool() as pool:
        budget = journal.once("budget", Budget, partial(make_budget, prepared, settings, effort))
        seconds = budget.cpu_seconds(settings, hidden=not prepared.game.perfect_information)
        notify(*_describe(budget, seconds, pool.size))
        investigation = Investigation(prepared, settings, budget, seed, journal, pool)
        evidence, best, values = investigation.gather()
    effort = budget.effort(settings)
    roles, settled, reasons = weigh(evidence, effort, forgets(prepared))
    for role, bounds in proven.items():
        roles[role]["optimal"] = within_proof(roles[role]["optimal"], *bounds)
    notes = [_FORECAST if settled else _NOT_KNOWN, *reasons]
    notes += [_SEVERAL_EQUILIBRIA] if evidence.kind == "other" else []
    spent = {"effort": effort, "steps": budget.steps}
    return Estimate(
        roles, best, best, lambda *_: best, values, settled, notes, spent | asdict(evidence)
    )


def _describe(budget: Budget, cpu_seconds: float, workers: int) -> tuple[str, str]:
    runs = listed([f"{learner} for {steps:,} steps" for learner, steps in budget.steps.items()])
    cores = min(workers, 2 * len(budget.steps))
    minutes = max(round(cpu_seconds / cores / 60), 1)
    return (
        f"Plan: train {runs}, and each again for half as long; cross-play them; train responses to "
        f"the best; measure them all in fresh games; and check the best by search.",
        f"That should take about {counted(minutes, 'minute')} on {counted(cores, 'core')}.",
    )
