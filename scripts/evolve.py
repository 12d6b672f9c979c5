"""Evolve human-like players for Ur, or rank them all: `ludometer evolve [exhaustive=true]`."""

import sys
from dataclasses import asdict
from typing import Any

from omegaconf import DictConfig

from ludometer.agents.evolution.exhaustive import SearchSettings, search
from ludometer.agents.evolution.ladder import EvolutionSettings, evolve
from ludometer.envs.registry import identify
from ludometer.envs.ur.game import Ur
from ludometer.errors import InputError
from ludometer.oracle.solving import oracle_of
from ludometer.scripts._hydra import launch
from ludometer.scripts._jobs import Job, open_job
from ludometer.scripts._shell import run
from ludometer.scripts._standings import show_ratings
from ludometer.terminal import say, show_table

_CONTENDERS_SHOWN = 30


class EvolveSettings(EvolutionSettings):
    exhaustive: bool
    search: SearchSettings


def _job(config: DictConfig) -> None:
    with open_job("evolve", config, EvolveSettings) as job:
        if not isinstance(job.game, Ur):
            raise InputError("only Ur has principles to evolve. Give game=ur, or a variant of it.")
        if job.game.pieces == 1:
            raise InputError("with one piece there is never a choice. Give game.pieces=2 or more.")
        result = _search(job) if job.settings.exhaustive else _evolve(job)
        for note in result["notes"]:
            say(f"Note: {note}")
        say(f"Results are in {job.folder}")


def _evolve(job: Job[EvolveSettings]) -> dict[str, Any]:
    from ludometer.agents.evolution.plot import plot_evolution
    from ludometer.analysis.tournament_plots import plot_standings

    found = evolve(job.game, job.settings)
    body = {key: getattr(found, key) for key in ("champion", "vs_heled", "pool", "leavers")}
    result = job.finish(_header(job) | body | found.ladder.as_result())
    plot_evolution(job.folder / "evolution.png", found, job.settings.generations)
    plot_standings(job.folder, found.ladder, f"{identify(job.game).name}: the evolved ladder")

    show_ratings(f"The ladder for {identify(job.game)}", found.ladder)
    say(f"Champion: {found.champion}")
    say(f"It wins {found.vs_heled:.1%} against Heled's champion.")
    return result


def _search(job: Job[EvolveSettings]) -> dict[str, Any]:
    found = search(oracle_of(job.game), job.settings.search, job.settings.seed)
    result = job.finish(_header(job) | asdict(found))

    say(f"{identify(job.game)}: {found.filters:,} filters, {found.behaviours:,} behaviours.\n")
    show_table(
        "The best, and those that cannot be told from it",
        ["shortest filter", "filters", "behind the best"],
        (
            [contender.player, f"{1 + len(contender.alike):,}", f"{contender.behind_best:z.3%}"]
            for contender in found.contenders[:_CONTENDERS_SHOWN]
        ),
    )
    if (unshown := len(found.contenders) - _CONTENDERS_SHOWN) > 0:
        say(f"result.json lists {unshown:,} more.\n")
    say("An interval may leave out 0: the race's test is stricter, as it compares so many.\n")
    best, heled = found.best, found.heled
    say(f"The best, {best.player}, wins {best.win_rate:.2%} of fresh games against perfect play.")
    say(f"Heled's champion, {heled.player}, wins {heled.win_rate:.2%}.")
    say(f"It is {heled.behind_best:z.3%} behind, and its rank is {heled.rank:,.0f}.")
    for contender in found.contenders:
        if heled.player in contender.alike:
            say(f"It is among those that cannot be told from the best, as {contender.player}.")
    return result


def _header(job: Job[EvolveSettings]) -> dict[str, Any]:
    identity = identify(job.game)
    return {"game": {"name": identity.name, "settings": identity.settings}}


def main(arguments: list[str]) -> None:
    launch("evolve", _job, arguments)


if __name__ == "__main__":
    sys.exit(run(main))
