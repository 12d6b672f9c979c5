"""A round robin with Elo ratings: `ludometer tournament game=ur players=[random,hit,oracle]`."""

import sys
from typing import Self

from omegaconf import DictConfig
from pydantic import Field, model_validator

from ludometer.api.tournament import play_players, require_entrants
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.measure.scores import Sampling
from ludometer.report.summary import show_notes
from ludometer.support.settings import Device

MAX_PLAYERS = 40


class TournamentSettings(Sampling):
    players: list[str] = Field(max_length=MAX_PLAYERS)
    against: str | None
    device: Device

    @model_validator(mode="after")
    def _distinct_opponents(self) -> Self:
        require_entrants(self.players if self.against is None else [*self.players, self.against])
        return self


def _job(config: DictConfig) -> None:
    with open_job("tournament", config, TournamentSettings) as job:
        from ludometer.report.plots.tournament import plot_standings
        from ludometer.report.ratings import show_matches, show_ratings

        game, settings, identity = job.prepared, job.settings, job.prepared.identity
        standings = play_players(
            game, settings.players, settings.against, settings, settings.device
        )
        job.finish(identity.header | standings.as_result())
        plot_standings(job.folder, standings, f"{identity.name}: {settings.games:,} games a match")

        show_ratings(str(identity), standings)
        show_matches("Matches", standings)
        show_notes(standings.notes, job.folder)


def main(arguments: list[str]) -> None:
    launch("tournament", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
