"""A round robin with Elo ratings: `ludometer tournament game=ur players=[random,hit,oracle]`."""

import re
import sys
from typing import Self

from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import DictConfig
from pydantic import Field, model_validator

from ludometer.agents.config import Device
from ludometer.agents.loading import load_policy
from ludometer.analysis.skill import Sampling
from ludometer.envs.registry import identify
from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import open_job
from ludometer.scripts._shell import run
from ludometer.terminal import say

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
        if len(self.entrants) < 2:
            raise ValueError("a tournament needs two players or more, as in players=[random,hit].")
        for name in self.entrants:
            if self.entrants.count(name) > 1:
                raise ValueError(f"{name!r} is entered twice. Name each player once.")
        return self


def _job(config: DictConfig) -> None:
    with open_job("tournament", config, TournamentSettings) as job:
        from ludometer.analysis.tournament import require_two_players, run_tournament
        from ludometer.analysis.tournament_plots import plot_standings
        from ludometer.scripts._standings import show_matches, show_ratings

        game, settings, identity = job.game, job.settings, identify(job.game)
        require_two_players(game)
        players = {n: load_policy(game, n, device=settings.device) for n in settings.entrants}
        rival = settings.against
        pairs = None if rival is None else [(name, rival) for name in settings.players]
        standings = run_tournament(game, players, settings.games, settings.seed, pairs)
        header = {"game": {"name": identity.name, "settings": identity.settings}}
        job.finish(header | standings.as_result())
        plot_standings(job.folder, standings, f"{identity.name}: {settings.games:,} games a match")

        show_ratings(str(identity), standings)
        show_matches("Matches", standings)
        for note in standings.notes:
            say(f"Note: {note}")
        say(f"Results are in {job.folder}")


def _quote_players(argument: str) -> str:
    """Hydra would read a folder named 2026_01 as a number, and refuse one with an accent."""
    if not (plain_list := re.fullmatch(r"""players=\[([^][$'"]+)\]""", argument)):
        return argument
    names = (QuotedString(name.strip(), Quote.single) for name in plain_list[1].split(","))
    return f"players=[{','.join(name.with_quotes() for name in names)}]"


def main(arguments: list[str]) -> None:
    launch("tournament", _job, list(map(_quote_players, arguments)))


if __name__ == "__main__":
    sys.exit(run(main))
