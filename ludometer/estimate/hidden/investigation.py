"""Gathering the evidence: two runs, cross-play, responses, search, and fresh games."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import permutations

import numpy as np

from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.findings import Estimate, notes_on
from ludometer.estimate.hidden.budget import Budget, HiddenSettings, make_budget
from ludometer.estimate.hidden.recall import forgets
from ludometer.estimate.hidden.search import Search, SearchSettings
from ludometer.estimate.hidden.sides import Side, Sides, find_sides
from ludometer.estimate.hidden.values import ValueNetwork
from ludometer.estimate.hidden.weighing import Evidence, Searched, Seat, Weighing
from ludometer.estimate.journal import Journal
from ludometer.estimate.matches import Sampling, Score
from ludometer.estimate.runs import (
    RANDOM,
    RUNS,
    Player,
    Run,
    announce,
    independent_runs,
    seated,
    self_play_run,
    train_all,
    train_on,
    weights_in,
)
from ludometer.game import player_of, role_names
from ludometer.policy import random_policy, substitute
from ludometer.scale import ROUNDING, scale_of
from ludometer.storage.files import atomic_path
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.arrays import Floats
from ludometer.support.pool import Advance, Pool
from ludometer.support.seeding import generator

Seating = tuple[Player, ...]

# The cross-play that picks the champion gets this share of the games and of the moves.
_SCREENING = 0.15
# Random play alone is cheap, and may have this many times the games.
_RANDOM_GAMES = 8


def investigate(
    prepared: PreparedGame, effort: float, seed: int, journal: Journal, pool: Pool
) -> Estimate:
    """Estimate each role's figures, carrying on from whatever the journal holds."""
    settings = HiddenSettings.of(prepared)
    budget = journal.once("budget", Budget, partial(make_budget, prepared, settings, effort))
    announce(
        f"train two runs of {budget.steps:,} steps, try to beat the better by training and by "
        "search, and measure them all in fresh games",
        budget.cpu_seconds,
        pool,
    )
    recipes = dict(zip(RUNS, (settings, settings.of_second_run(prepared.engine)), strict=True))
    evidence, champion = _Investigation(prepared, recipes, budget, seed, journal, pool).gather()
    with atomic_path(journal.folder / POLICY_FILES[None]) as copy:
        shutil.copyfile(champion.player, copy)
    (best,), rng = seated(prepared, [champion.player]), generator(seed, "values")
    values = ValueNetwork(prepared.engine, settings.values, rng)
    values.fit(best, min(settings.values.moves, budget.steps // 4 + 1), rng)

    weighing = Weighing(evidence)
    return Estimate(
        weighing.roles,
        best=best,
        quick=best,
        watched=best,
        search_steps=0,
        adapt=partial(
            train_on, recipes[evidence.champion], weights_in(champion.folder), budget.steps
        ),
        values=values,
        settled=weighing.settled,
        notes=notes_on(weighing.settled, weighing.why_open, evidence.kind),
        evidence={"steps": budget.steps} | asdict(evidence),
    )


class _Investigation:
    def __init__(
        self,
        prepared: PreparedGame,
        recipes: Mapping[str, HiddenSettings],
        budget: Budget,
        seed: int,
        journal: Journal,
        pool: Pool,
    ) -> None:
        self._prepared, self._recipes, self._budget = prepared, recipes, budget
        self._settings = recipes[RUNS[0]]
        self._seed, self._journal, self._pool = seed, journal, pool
        self._everyone = tuple(range(len(prepared.game.roles)))
        self._runs = independent_runs(
            prepared.game, recipes, budget.steps, budget.effort, seed, journal
        )

    def gather(self) -> tuple[Evidence, Run]:
        """The evidence, and the run that it calls the champion."""
        self._train("Step 1 of 5, two runs", self._runs.values())
        name = self._strongest()
        champion, kind = self._runs[name], self._sides.kind
        hardened = {} if kind == "team" else {"hardened": self._hardened(champion)}
        responses = {side: self._response(champion, side) for side in self._studied_sides}
        self._train("Step 3 of 5, responses", [*hardened.values(), *responses.values()])

        runs = {name: run.player for name, run in self._runs.items()}
        hosts = runs | {name: run.player for name, run in hardened.items()}
        scripted = {name: name for name in self._prepared.registration.baselines}
        rivals = {other: player for other, player in runs.items() if other != name}
        matches = {}
        for seat in self._studied:
            side = self._sides.of[seat]
            guests = rivals | scripted | {"response": responses[side].player}
            matches[seat] = [
                {name: self._among(run, run, side) for name, run in runs.items()},
                {name: self._among(champion.player, guest, side) for name, guest in guests.items()},
                {name: self._among(host, RANDOM, (seat,)) for name, host in hosts.items()},
            ]
        seatings = {s: None for groups in matches.values() for g in groups for s in g.values()}
        sampling = self._sampling("fresh games", 1 - _SCREENING, len(seatings) + len(responses))
        searches = self._search(champion.player, sampling)
        scores = self._play("Step 5 of 5, fresh games", seatings, sampling)

        seats = []
        for seat, groups in matches.items():
            levels, challengers, floors = (
                {name: scores[seating][seat] for name, seating in group.items()} for group in groups
            )
            role, side = self._prepared.game.roles[seat], self._sides.of[seat]
            seats.append(Seat(role, side, levels, challengers, searches[side][seat], floors))
        effort = self._budget.steps / self._settings.run.count
        return Evidence(kind, name, seats, effort, forgets(self._prepared)), champion

    def _hardened(self, champion: Run) -> Run:
        """Self-play that sometimes meets a random player tends to the equilibrium hardest on it."""
        run = self._run("hardened", self._settings.hardening_share, champion)
        return replace(run, random_share=self._settings.random_share)

    def _response(self, champion: Run, side: Side) -> Run:
        """Allies train together, as they may gain what neither can alone."""
        share = self._settings.response_share / len(self._studied_sides)
        run = self._run("_".join(map(str, ("response", *side))), share, champion)
        role = self._prepared.game.roles[side[0]]
        frozen = {seat: champion.player for seat in self._everyone if seat not in side}
        stage = replace(run.stage, kind="response", role=role, players=side)
        return replace(run, stage=stage, frozen=frozen)

    def _run(self, name: str, share: float, parent: Run) -> Run:
        folder, steps = self._journal.networks / name, share * self._budget.steps
        recipe = self._recipes[parent.folder.name]
        return self_play_run(self._prepared.game, recipe, folder, steps, self._seed, parent.folder)

    def _train(self, title: str, runs: Iterable[Run]) -> None:
        train_all(title, runs, self._prepared, self._journal, self._pool)

    @cached_property
    def _outcomes(self) -> Floats:
        """Of random play, a run's, and a mix: either alone may only ever draw."""
        (run,), seats = seated(self._prepared, [self._runs[RUNS[0]].player]), len(self._everyone)
        random, sampling = [random_policy] * seats, self._sampling("sides", 0, 1)
        played = [sampling.play(one) for one in (random, [run] * seats, substitute(random, 0, run))]
        ended = np.vstack([games.outcomes[~games.capped] for games in played])
        return ended if len(ended) > 1 else played[0].outcomes

    @cached_property
    def _sides(self) -> Sides:
        return find_sides(self._outcomes, scale_of(self._prepared.game).rounding)

    @cached_property
    def _studied(self) -> list[int]:
        """Each role's first seat. A duel needs a seat of each side, even if they share a role."""
        game = self._prepared.game
        seats = [player_of(game, role) for role in role_names(game)]
        seats += [side[0] for side in self._sides.of] if self._sides.kind == "duel" else []
        return list(dict.fromkeys(seats))

    @property
    def _studied_sides(self) -> list[Side]:
        return list(dict.fromkeys(self._sides.of[seat] for seat in self._studied))

    def _strongest(self) -> str:
        """The run that scores more as a guest of the other, one side at a time."""
        seatings = {
            (guest, side): self._among(self._runs[host].player, self._runs[guest].player, side)
            for host, guest in permutations(RUNS)
            for side in self._studied_sides
        }
        distinct = dict.fromkeys(seatings.values())
        sampling = self._sampling("cross-play", _SCREENING, len(distinct))
        scores = self._play("Step 2 of 5, cross-play", distinct, sampling)

        def strength(name: str) -> float:
            return sum(scores[seatings[name, s]][s[0]].value for s in self._studied_sides)

        return max(RUNS, key=strength)

    def _search(self, champion: Player, sampling: Sampling) -> Mapping[Side, list[Searched]]:
        sides, settings = self._studied_sides, self._settings.search
        moves = self._budget.search_moves // len(sides)
        spread = max(2 * float(self._outcomes.std(axis=0).max()), ROUNDING)
        tasks = [
            partial(_search, self._prepared, champion, side, settings, spread, moves, sampling)
            for side in sides
        ]
        work = partial(self._pool.run_all, "Step 4 of 5, search", tasks, moves * len(sides))
        return dict(
            zip(sides, self._journal.once("search", list[list[Searched]], work), strict=True)
        )

    def _play(
        self, title: str, seatings: Iterable[Seating], sampling: Sampling
    ) -> Mapping[Seating, list[Score]]:
        tasks = [partial(_match, self._prepared, seating, sampling) for seating in seatings]
        work = partial(self._pool.run_all, title, tasks, len(tasks))
        scores = self._journal.once(sampling.purpose, list[list[Score]], work)
        return dict(zip(seatings, scores, strict=True))

    def _sampling(self, purpose: str, share: float, matches: int) -> Sampling:
        budget, engine = self._budget, self._prepared.engine
        games, moves = int(share * budget.games), share * budget.match_moves / matches
        return Sampling(engine, self._seed, purpose, games, moves, budget.longest)

    def _among(self, host: Player, guest: Player, side: Side) -> Seating:
        return tuple(guest if seat in side else host for seat in self._everyone)


def _match(
    prepared: PreparedGame, seating: Seating, sampling: Sampling, advance: Advance
) -> list[Score]:
    if set(seating) == {RANDOM}:
        sampling = replace(sampling, games=_RANDOM_GAMES * sampling.games)
    scores = sampling.scores(seated(prepared, seating))
    advance(1)
    return scores


def _search(
    prepared: PreparedGame,
    champion: Player,
    side: Side,
    settings: SearchSettings,
    spread: float,
    moves: int,
    sampling: Sampling,
    advance: Advance,
) -> list[Searched]:
    """For each player. The search is measured where it was made, so its table need not be kept."""
    (host,), rng = seated(prepared, [champion]), generator(sampling.seed, "search", *side)
    search = Search(prepared.engine, host, side, settings, spread, rng)
    search.learn(moves, sampling.longest, advance)
    own, random = (search.coverage(one, sampling.longest) for one in (search, random_policy))
    lineup = [search if seat in side else host for seat in range(len(prepared.game.roles))]
    return [Searched(score, own, random) for score in sampling.scores(lineup)]
