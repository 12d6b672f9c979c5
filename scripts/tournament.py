"""A round robin with Elo ratings: `ludometer tournament game=ur players=[random,hit,oracle]`."""

import sys
from typing import Self

from omegaconf import DictConfig
from pydantic import Field, model_validator

from ludometer.agents.policies.players import load_policy
from ludometer.agents.training.settings import Device
from ludometer.api.solve import Sampling
from ludometer.cli.hydra_app import launch
from ludometer.cli.jobs import open_job
from ludometer.cli.shell import run
from ludometer.measure.tournament import require_entrants, require_two_players, run_tournament
from ludometer.report.summary import show_notes

MAX_PLAYERS = 40


class TournamentSettings(Sampling):
    players: list[str] = Field(max_length=MAX_PLAYERS)
    against: str | None
    device: Device

    @property
    def entrants(self) -> list[str]:
        return self.players if self.against is None else [*self.players, self.against]

    @model_validator(mode="after")
    def _distinct_opponents(self) -> Self:
        require_entrants(self.entrants)
        return self


def _job(config: DictConfig) -> None:
    with open_job("tournament", config, TournamentSettings) as job:
        from ludometer.report.plots.tournament import plot_standings
        from ludometer.report.ratings import show_matches, show_ratings

        game, settings, identity = job.prepared, job.settings, job.prepared.identity
        require_two_players(game.game)
        players = {n: load_policy(game, n, device=settings.device) for n in settings.entrants}
        rival = settings.against
        pairs = None if rival is None else [(name, rival) for name in settings.players]
        standings = run_tournament(game, players, settings.games, settings.seed, pairs)
        job.finish(identity.header | standings.as_result())
        plot_standings(job.folder, standings, f"{identity.name}: {settings.games:,} games a match")

        show_ratings(str(identity), standings)
        show_matches("Matches", standings)
        show_notes(standings.notes, job.folder)


def main(arguments: list[str]) -> None:
    launch("tournament", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
