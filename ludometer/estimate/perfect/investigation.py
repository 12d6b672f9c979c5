"""Gathering the evidence: two runs, one player made of both, its games, and their audit."""

from dataclasses import asdict, dataclass
from functools import partial
from math import ceil
from typing import Any, TypeVar

import numpy as np
from torch import nn

from ludometer.agents.policies.evaluation_function import EvaluationFunction
from ludometer.agents.policies.files import write_policies
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.agents.search.graph import best_of
from ludometer.agents.search.networks import (
    afterstate_networks,
    at_a_glance,
    best_first,
    with_search,
)
from ludometer.agents.search.searcher import BestFirst
from ludometer.agents.search.traits import traits_of
from ludometer.batch import move_limit
from ludometer.conf import read_config
from ludometer.envs.engines.limits import Proven
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.findings import Estimate, notes_on
from ludometer.estimate.journal import Journal
from ludometer.estimate.matches import Sampling, Score
from ludometer.estimate.perfect.audit import Audit, audit
from ludometer.estimate.perfect.player import (
    Games,
    SearchedValues,
    affordable_nodes,
    scores_in,
    self_play,
)
from ludometer.estimate.perfect.weighing import Evidence, Seat, Weighing
from ludometer.estimate.recipe import Recipe
from ludometer.estimate.runs import (
    RUNS,
    announce,
    independent_runs,
    seated,
    train_all,
    train_on,
    weights_in,
)
from ludometer.game import player_of, role_names
from ludometer.interests import Kind, kind_of
from ludometer.measure.matches import Playouts
from ludometer.policy import Decisions, random_policy, substitute
from ludometer.scale import scale_of
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.arrays import Floats
from ludometer.support.pool import Advance, Pool, Task
from ludometer.support.seeding import generator
from ludometer.support.settings import Share

Seated = TypeVar("Seated")

# The match is played in this many parts, however many cores there are.
_PARTS = 2
# Random play alone is cheap, and gets this many times the games and the moves.
_RANDOM_GAMES = 2
# The page's statistics need many games. They are of the best player if a move costs it so little.
_FEW_STEPS = 4

_WITHOUT_SEARCH = (
    "The statistics of play are of the best player's network without its search, as they need many "
    "games. That plays less well than `best_found`."
)


class PerfectSettings(Recipe):
    """conf/estimate/perfect.yaml says what each one means."""

    match_share: Share
    audit_share: Share
    random_share: Share
    games: int
    fewest_games: int


@dataclass(frozen=True)
class Budget:
    """All that the clock decides. The rest of an estimate follows from this and the seed."""

    steps: int
    cpu_seconds: float


@dataclass(frozen=True)
class Match:
    """The best player's scores among its like, and the steps that a search and a move cost it."""

    scores: list[Score]
    games: int
    stopped: float
    kind: Kind
    steps_a_search: float
    steps_a_move: float


def investigate(
    prepared: PreparedGame, effort: float, seed: int, journal: Journal, pool: Pool, proven: Proven
) -> Estimate:
    """Estimate each role's figures, carrying on from whatever the journal holds."""
    settings, game = PerfectSettings(**read_config("estimate/perfect")), prepared.game
    budget = journal.once("budget", Budget, partial(_budget, prepared, settings, effort))
    announce(
        f"train two networks by search for {budget.steps:,} steps each, play by their mean, and "
        "audit that play by deeper search",
        budget.cpu_seconds,
        pool,
    )
    recipes = dict.fromkeys(RUNS, settings)
    runs = [*independent_runs(game, recipes, budget.steps, effort, seed, journal).values()]
    train_all("Step 1 of 3, two runs", runs, prepared, journal, pool)
    trained = seated(prepared, [run.player for run in runs])
    networks = [afterstate_networks(game, own)[0] for own in trained]
    study = _Study(prepared, settings, networks, budget.steps, effort, seed)
    evidence, match = _gather(study, journal, pool)

    quick = NetworkPolicy(game, study.network(), "afterstate")
    file, searcher = journal.folder / POLICY_FILES[None], study.searcher(evidence.nodes)
    searches = evidence.nodes > 1 or searcher.merges
    write_policies(
        file, prepared, dict.fromkeys(game.roles, quick), search=evidence.nodes * searches
    )
    best = with_search(game, quick, evidence.nodes) if searches else quick
    is_watched, weighing = (
        not searches or match.steps_a_move <= _FEW_STEPS,
        Weighing(evidence, proven),
    )
    notes = notes_on(weighing.settled, weighing.why_open, evidence.kind)
    return Estimate(
        weighing.roles,
        best=best,
        quick=quick,
        watched=best if is_watched else quick,
        search_steps=match.steps_a_search,
        adapt=partial(train_on, settings, weights_in(runs[0].folder), budget.steps),
        values=SearchedValues(searcher if is_watched else study.searcher(0)),
        settled=weighing.settled,
        notes=notes + [_WITHOUT_SEARCH] * (not is_watched),
        evidence=asdict(evidence),
    )


def _budget(prepared: PreparedGame, settings: PerfectSettings, effort: float) -> Budget:
    cost, _ = settings.trial(prepared.engine, effort)
    steps = ceil(effort * settings.run.affordable(cost))
    runs = 2 + settings.match_share + settings.audit_share + settings.random_share
    return Budget(steps, runs * steps * cost)


def _gather(study: "_Study", journal: Journal, pool: Pool) -> tuple[Evidence, Match]:
    game = study.prepared.game
    seats = {role: player_of(game, role) for role in role_names(game)}
    players, nodes = len(game.roles), journal.once("nodes", int, study.affordable_nodes)

    def play_and_audit() -> tuple[Match, list[Audit]]:
        parts = [partial(study.self_play, nodes, part) for part in range(_PARTS)]
        audits = [partial(study.audit, nodes, seat, players) for seat in range(players)]
        tasks: list[Task[Any]] = [*parts, *audits]
        done = pool.run_all("Step 2 of 3, games and their audit", tasks, len(tasks))
        return _match(done[:_PARTS], study), done[_PARTS:]

    match, audits = journal.once("audit", tuple[Match, list[Audit]], play_and_audit)
    # Optimal play is uniform over ties, where a network has a favourite.
    ties = [0.0, max(own.value_error for own in audits)] if players > 1 else [0.0]
    # An audit that saw every end says nothing of the bare network, which then cannot stand in.
    dearness = max(match.steps_a_move / _FEW_STEPS, 1)
    searches = dearness == 1 or all(own.finished == 1 for own in audits)
    hosts, shares = (nodes, dearness) if searches else (0, 1)
    tasks = [
        partial(study.floor, hosts, tie, seat, shares * len(seats) * len(ties))
        for seat in seats.values()
        for tie in ties
    ]
    work = partial(pool.run_all, "Step 3 of 3, random play", tasks, len(tasks))
    floors = iter(journal.once("floors", list[Score], work))
    roles = {}
    for role, seat in seats.items():
        own = Audit.worst([audits[other] for other in range(players) if game.roles[other] == role])
        roles[role] = Seat(match.scores[seat], own, [next(floors) for _ in ties])
    traits = traits_of(study.prepared.engine)
    flags, sizes = (traits.has_luck, traits.seats_are_alike), (study.steps, nodes, match.games)
    return Evidence(match.kind, players, *flags, *sizes, roles, match.stopped), match


def _match(parts: list[Games], study: "_Study") -> Match:
    steps = sum(part.meter.steps for part in parts)
    played, scale = Playouts.join([part.played for part in parts]), scale_of(study.prepared.game)
    # Good play may reach endings that random play never does.
    traits = traits_of(study.prepared.engine)
    endings = np.concatenate([traits.outcomes, played.outcomes[~played.capped]])
    return Match(
        scores_in(parts, scale),
        games=len(played),
        stopped=float(played.stopped.mean()),
        kind="other" if traits.kind == "other" else kind_of(endings, scale.rounding),
        steps_a_search=steps / max(sum(part.meter.searches for part in parts), 1),
        steps_a_move=steps / max(int(played.lengths.sum()), 1),
    )


@dataclass(frozen=True)
class _Study:
    """The measurements of the runs' `networks`. Any process can make one."""

    prepared: PreparedGame
    settings: PerfectSettings
    networks: list[nn.Module]
    steps: int
    effort: float
    seed: int

    def network(self) -> nn.Module:
        """The mean of the runs' networks, which errs less than either."""
        return EvaluationFunction.mean_of(self.networks)

    def searcher(self, nodes: int) -> BestFirst:
        """With no nodes it is the bare network, as `RUN:search0` is."""
        engine, networks = self.prepared.engine, self._seated(self.network())
        return best_first(engine, networks, nodes) if nodes else at_a_glance(engine, networks)

    def affordable_nodes(self) -> int:
        # More effort buys more games and more search, in equal measure.
        games = self.settings.fewest_games * self.effort**0.5
        steps = self.settings.match_share * self.steps / games
        return affordable_nodes(self.searcher(1), steps, self._longest)

    def self_play(self, nodes: int, part: int, advance: Advance) -> Games:
        steps, rng = self.settings.match_share * self.steps, generator(self.seed, "match", part)
        games = self_play(
            self.searcher(nodes), steps / _PARTS, self._games // _PARTS, self._longest, rng
        )
        advance(1)
        return games

    def audit(self, nodes: int, seat: int, audits: int, advance: Advance) -> Audit:
        engine, steps = self.prepared.engine, self.settings.audit_share * self.steps / audits
        networks = [best_first(engine, self._seated(own), nodes).value for own in self.networks]
        rng = generator(self.seed, "audit", seat)
        found = audit(self.searcher(nodes), networks, seat, steps, self._longest, rng)
        advance(1)
        return found

    def floor(self, nodes: int, tie: float, seat: int, shares: float, advance: Advance) -> Score:
        """A random player's score among hosts with so many nodes, to whom so small a gap ties.

        It has one of so many `shares` of the moves.
        """
        host = self.searcher(nodes)

        def play(decisions: Decisions) -> Floats:
            return best_of(host.action_values(decisions), tie)

        more = _RANDOM_GAMES if len(self.prepared.game.roles) == 1 else 1
        moves = (more if host.engine.compiled else 1) * self.settings.random_share * self.steps
        sampling = Sampling(
            host.engine, self.seed, "random", more * self._games, moves / shares, self._longest
        )
        scores = sampling.scores(substitute(self._seated(play), seat, random_policy))
        advance(1)
        return scores[seat]

    @property
    def _games(self) -> int:
        return max(ceil(self.effort * self.settings.games), 2 * _PARTS)

    @property
    def _longest(self) -> int:
        return move_limit(self.prepared.game, traits_of(self.prepared.engine).longest)

    def _seated(self, one: Seated) -> list[Seated]:
        return [one] * len(self.prepared.game.roles)
