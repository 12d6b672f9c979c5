"""Exact win rates and skill scores: `ludometer solve game=blackjack`."""

import sys
from typing import Self

from omegaconf import DictConfig
from pydantic import Field, model_validator

from ludometer.api.job import Job
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.report.summary import show_result
from ludometer.result import Result
from ludometer.support.settings import Settings
from ludometer.support.terminal import show_table


class CurveSettings(Settings):
    games: int = Field(ge=100, le=1_000_000)


class SolveSettings(Settings):
    seed: int = Field(ge=0)
    floor: bool
    effort: float = Field(ge=0, le=1000)
    skill_curve: bool
    curve: CurveSettings

    @model_validator(mode="after")
    def _curve_has_floor(self) -> Self:
        if self.skill_curve and not self.floor:
            raise ValueError("a skill curve starts from the floor. Leave out floor=false.")
        return self


def _job(config: DictConfig) -> None:
    with open_job("solve", config, SolveSettings) as job:
        from ludometer.api.solve import solve

        if job.settings.skill_curve:
            result = _with_skill_curve(job)
        else:
            floor, effort, seed = job.settings.floor, job.settings.effort, job.settings.seed
            result = job.finish(solve(job.prepared, floor=floor, effort=effort, seed=seed))
        show_result(result, job.folder)


def _with_skill_curve(job: Job[SolveSettings]) -> Result:
    from ludometer.api.solve import solve
    from ludometer.measure.skill_curve.curves import require_wins, skill_curves
    from ludometer.report.plots.skill_curve import plot_skill_curves
    from ludometer.report.skill_curve import fits_table, upsets_table

    require_wins(job.prepared.game)
    result = solve(job.prepared, effort=0, seed=job.settings.seed)
    curves = skill_curves(job.prepared, job.settings.curve.games, job.settings.seed)
    plot_skill_curves(job.folder / "skill_curve.png", curves, str(job.prepared.identity))
    # Before anything is printed, which a closed pipe would cut short.
    result = job.finish(result | {"skill_curve": curves, "notes": result["notes"] + curves.notes()})
    for table in (fits_table(curves.roles), upsets_table(curves.upsets)):
        show_table(table.title, table.header, table.rows)
    return result


def main(arguments: list[str]) -> None:
    launch("solve", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
