"""`analyse`: from a game to one page on it, for the function and for the command.

The oracle finds the figures of optimal play, or else estimate/ forecasts them. Then measure/
watches that play and looks for flaws, and report/ draws the page from result.json alone.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from pydantic import Field, field_validator

from ludometer.api.depth import estimated_top, field, own_entrants, solved_top
from ludometer.api.job import Job
from ludometer.api.solve import solve
from ludometer.api.tournament import named_players, require_distinct
from ludometer.conf import default_config
from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.limits import OPTIONAL_STATE_LIMIT, QUICK_STATE_LIMIT, UnprovenError
from ludometer.envs.prepared import AnyGame, PreparedGame, prepare
from ludometer.estimate.journal import is_begun
from ludometer.figure import Figure
from ludometer.game import move_cap
from ludometer.glossary import in_own_units
from ludometer.measure.balance.study import Balance, estimated_balance, solved_balance
from ludometer.measure.depth import Entrant, measure_depth
from ludometer.measure.play_statistics.analysis import read_analysis
from ludometer.measure.play_statistics.findings import check_for_flaws
from ludometer.measure.play_statistics.records import PlayStatistics
from ludometer.measure.play_statistics.rehearsal import rehearse
from ludometer.measure.play_statistics.story import tell_a_game
from ludometer.measure.play_statistics.study import play_statistics
from ludometer.measure.scores import is_settled, undefined_notes
from ludometer.measure.turns import turns_per_game
from ludometer.oracle.base import Oracle
from ludometer.oracle.hidden.limit import require_few_histories
from ludometer.policy import Player, Policy
from ludometer.report.analysis.page import PAGE_FILE, write_analysis
from ludometer.result import Result
from ludometer.scale import scale_of
from ludometer.storage.documents import RESULT_FILE, read_result
from ludometer.storage.files import remove_own
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.errors import NoOracleError
from ludometer.support.resources import one_blas_thread
from ludometer.support.seeding import generator
from ludometer.support.settings import Settings
from ludometer.support.terminal import notify
from ludometer.support.text import counted

if TYPE_CHECKING:
    from ludometer.estimate.findings import Estimate

# Turns are counted in games of their own: one for this many that the statistics had.
_GAMES_PER_COUNT_OF_TURNS = 4
# Solving a listed game takes about as long again as listing it did.
_SOLVING_PER_LISTING = 2
_SECONDS_TO_WATCH = 10
_MOST_PLAYERS = 12


class AnalyseSettings(Settings):
    effort: float = Field(gt=0, le=1000)
    oracle: bool
    players: list[str] = Field(max_length=_MOST_PLAYERS)
    seed: int = Field(ge=0)

    @field_validator("players")
    @classmethod
    def _distinct(cls, names: list[str]) -> list[str]:
        require_distinct(names)
        return names


@one_blas_thread()
def analyse(
    game: AnyGame,
    *,
    effort: float = 1,
    oracle: bool = True,
    players: Sequence[Player] | Mapping[str, Player] = (),
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> Result:
    """Analyse a game as the command does. The result's `out` is the folder with report.html.

    `effort` scales the time spent. With `oracle=False`, even a game that could be solved is
    estimated. `players` are strategies to place on the ladder, as `tournament` takes them.
    """
    named = named_players(players)
    names = [name for name, _ in named]
    settings = AnalyseSettings(effort=effort, oracle=oracle, players=names, seed=seed)
    folder = Path(default_config("analyse", []).out if out is None else out).expanduser()
    job = Job("analyse", prepare(game), settings, folder, dict(named))
    with job.claim():
        run_analysis(job)
        return Result(read_result(folder), out=str(folder))


def run_analysis(job: Job[AnalyseSettings]) -> None:
    """Leave a result and its page in the job's folder, unless they are there at this effort."""
    folder, page = job.folder, job.folder / PAGE_FILE
    spent = read_result(folder)["config"]["effort"] if (folder / RESULT_FILE).exists() else None
    if finished := spent == job.settings.effort:
        notify("This run has already finished.")
    else:
        _rehearse(job.prepared)
        own = own_entrants(job.prepared, job.entrants())
        # Solving comes before an estimate, and is tried again only with more effort.
        solving = job.settings.oracle and not is_begun(folder, job.settings.effort)
        body = (solving and _try_solving(job, own)) or _estimated(job, own, spent)
        body["defaults"] = _defaults(job.prepared)
        scale = scale_of(job.prepared.game)
        checks, findings = check_for_flaws(
            body["play"], scale, body["settled"], body["options"], body["deals"]
        )
        job.finish(body | {"findings": findings, "checks": checks})
    if not (finished and page.exists()):
        write_analysis(page, read_analysis(folder))


def _try_solving(job: Job[AnalyseSettings], own: list[Entrant]) -> dict[str, Any] | None:
    job.prepared.allow_proof(job.settings.effort)
    try:
        oracle = _find_oracle(job.prepared)
        return _solved(job, oracle, own) if oracle else None
    except UnprovenError as error:  # the start is proven, but not some position that play reached
        notify(f"{error} The other figures will be estimated.")
        job.prepared.proven = error.proven
        return None


def _solved(job: Job[AnalyseSettings], oracle: Oracle, own: list[Entrant]) -> dict[str, Any]:
    effort, seed = job.settings.effort, job.settings.seed
    remove_own(job.folder / POLICY_FILES[None])  # of an estimate at a lower effort
    result = solve(job.prepared, effort=effort, seed=seed)
    play = play_statistics(oracle, oracle, {}, effort, seed)
    gains = (figures.get("best_response_gain") for figures in result.roles.values())
    # Wins and losses have a spread of a half, and points are judged as if they had too.
    settled = is_settled(gains, 0.5 / (play.spread or 1))
    known = all(result.knows(one) for role in result.roles.values() for one in role.values())
    result["options"], result["deals"] = solved_balance(oracle, play, effort, seed)
    ladder = field(job.prepared, solved_top(oracle, play.perfect), own)
    result["depth"] = measure_depth(oracle.engine, play, ladder, effort, seed)
    result["sample_game"] = tell_a_game(oracle, oracle, play, seed)
    return result | {"settled": settled and known, "play": play}


def _estimated(
    job: Job[AnalyseSettings], own: list[Entrant], lower: float | None
) -> dict[str, Any]:
    from ludometer.estimate.estimate import estimate  # imports torch

    effort, seed, game = job.settings.effort, job.settings.seed, job.prepared.game
    # A resumed run lists nothing, so an unbroken one must not play on a listing left by the solver.
    fresh = (PreparedGame(game) if job.prepared.listed_states else job.prepared).without_oracle()
    found = estimate(fresh, effort, seed, job.folder, job.prepared.proven, lower)
    play, scale = _watched(found, effort, seed), scale_of(game)
    ladder = field(fresh, estimated_top(found.quick, found.best, found.search_steps), own)
    depth = measure_depth(found.values.engine, play, ladder, effort, seed)
    if depth.better:
        forecast, found = found.optimal, found.beaten(contested=play.contested)
        if found.optimal != forecast:  # every seat's result rests on it
            play = _watched(found, effort, seed)
    roles = {role: in_own_units(figures, scale) for role, figures in found.roles.items()}
    if len(play.seats) == 1 and (random := roles[play.seats[0].role]["random"]):
        play = replace(play, seats=[replace(play.seats[0], random=random)])
    optional = {
        "game_turns": _turns(found.values.engine, found.watched, play, seed),
        "capped_rate": play.capped if move_cap(game) else None,
    }
    return {
        **job.prepared.identity.header,
        "outcome_bounds": [*scale],
        "notes": found.notes + (undefined_notes(roles, scale) if found.settled else []),
        "roles": roles,
        "game_length": play.moves.mean,
        **{name: figure for name, figure in optional.items() if figure},
        "settled": found.settled,
        "evidence": found.evidence,
        "play": play,
        **_estimated_balance(fresh, found, play, effort, seed)._asdict(),
        "depth": depth,
        "sample_game": tell_a_game(found.values, found.watched, play, seed),
    }


def _watched(found: "Estimate", effort: float, seed: int) -> PlayStatistics:
    return play_statistics(found.values, found.watched, found.optimal, effort, seed)


def _estimated_balance(
    prepared: PreparedGame, found: "Estimate", play: PlayStatistics, effort: float, seed: int
) -> Balance:
    from ludometer.agents.policies.threads import torch_threads  # imports torch

    with torch_threads(1), prepared.pool() as pool:
        return estimated_balance(
            found.values, found.quick, found.adapt, found.optimal, play, effort, seed, pool
        )


def _defaults(prepared: PreparedGame) -> dict[str, float]:
    """The numbers that a user's class takes for arguments that are left out."""
    return getattr(prepared.game, "_numeric_defaults", {})


def _turns(engine: Engine, best: Policy, play: PlayStatistics, seed: int) -> Figure | None:
    if play.capped.value and not move_cap(engine.game):
        return None
    lineup, games = [best] * len(play.seats), play.games // _GAMES_PER_COUNT_OF_TURNS
    return turns_per_game(engine, lineup, games, play.moves.mean.value, generator(seed, "turns"))


def _rehearse(prepared: PreparedGame) -> None:
    """Find a bug in `stats`, `describe` or `render` now, and not after minutes of work."""
    if prepared.registration.external:
        moves = counted(round(rehearse(prepared.game)), "move")
        notify(f"The rules passed their checks. A random game has about {moves}.")


def _find_oracle(prepared: PreparedGame) -> Oracle | None:
    """Say what is planned, and solve the game if that can be done."""
    if plan := _plan(prepared):
        notify(f"Plan: {plan}")
    if isinstance(prepared.solution, str):
        notify(f"{prepared.solution} Its figures will be estimated.")
    return prepared.oracle


def _plan(prepared: PreparedGame) -> str | None:
    """None for a game that the solver will refuse at once."""
    game, watch = prepared.game, "and watch perfect play. That should take"
    if not game.perfect_information:
        try:
            require_few_histories(game)
        except NoOracleError:
            return None
        return f"find an equilibrium, {watch} from seconds to a few minutes."
    if prepared.registration.engine:
        if prepared.registration.external:
            return (
                "solve the game if its states can be listed or, without luck, if a search can "
                f"prove it, {watch} from seconds to a few minutes."
            )
        return f"use the game's own solver, {watch} from seconds to a few minutes."
    started = perf_counter()
    if isinstance(engine := prepared.engine, GraphEngine):
        states = counted(len(engine.graph.states), "state")
        return f"solve the game's {states}, {watch} about {_duration(_SECONDS_TO_WATCH)}."
    if not prepared.looks_listable:
        return None
    listing = (perf_counter() - started) * OPTIONAL_STATE_LIMIT / QUICK_STATE_LIMIT
    return (
        f"list the game's states, of which there are over {QUICK_STATE_LIMIT:,}, solve it, {watch} "
        f"up to about {_duration(_SOLVING_PER_LISTING * listing + _SECONDS_TO_WATCH)}. If there "
        f"look to be well over {OPTIONAL_STATE_LIMIT:,}, it will be estimated or, without "
        "luck, first searched for a proof."
    )


def _duration(seconds: float) -> str:
    if seconds < 55:
        return counted(max(round(seconds / 5) * 5, 5), "second")
    return counted(round(seconds / 60), "minute")
