"""Evolve human-like players for Ur, or rank them all: `ludometer evolve [exhaustive=true]`."""

import sys
from dataclasses import asdict
from typing import Any

from omegaconf import DictConfig

from ludometer.agents.ur.evolution.exhaustive import SearchSettings, search
from ludometer.agents.ur.evolution.ladder import EvolutionSettings, evolve
from ludometer.api.job import Job
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.envs.ur.game import Ur
from ludometer.report.evolution import show_evolution, show_search
from ludometer.report.summary import show_notes
from ludometer.support.errors import InputError


class EvolveSettings(EvolutionSettings):
    exhaustive: bool
    search: SearchSettings


def _job(config: DictConfig) -> None:
    with open_job("evolve", config, EvolveSettings) as job:
        if not isinstance(game := job.prepared.game, Ur):
            raise InputError("only Ur has principles to evolve. Give game=ur, or a variant of it.")
        if game.pieces == 1:
            raise InputError("with one piece there is never a choice. Give game.pieces=2 or more.")
        result = _search(job) if job.settings.exhaustive else _evolve(job)
        show_notes(result["notes"], job.folder)


def _evolve(job: Job[EvolveSettings]) -> dict[str, Any]:
    from ludometer.report.plots.evolution import plot_evolution
    from ludometer.report.plots.tournament import plot_standings

    found = evolve(job.prepared, job.settings)
    body = {key: getattr(found, key) for key in ("champion", "vs_heled", "pool", "leavers")}
    result = job.finish(job.prepared.identity.header | body | found.ladder.as_result())
    plot_evolution(job.folder / "evolution.png", found, job.settings.generations)
    plot_standings(job.folder, found.ladder, f"{job.prepared.identity.name}: the evolved ladder")
    show_evolution(job.prepared.identity, found)
    return result


def _search(job: Job[EvolveSettings]) -> dict[str, Any]:
    found = search(job.prepared.require_oracle(), job.settings.search, job.settings.seed)
    result = job.finish(job.prepared.identity.header | asdict(found))
    show_search(job.prepared.identity, found)
    return result


def main(arguments: list[str]) -> None:
    launch("evolve", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
