"""Gathering the evidence: independent runs, cross-play, responses, search, and fresh matches."""

from collections.abc import Callable, Mapping
from dataclasses import astuple, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.special import expit

from ludometer.agents.policies.network import NetworkPolicy, afterstate_scores
from ludometer.agents.policies.value_network import Guide
from ludometer.agents.search.networks import with_lookahead
from ludometer.agents.training.plan import plan
from ludometer.envs.engines.chance import is_worth_redrawing
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.audit import Audit
from ludometer.estimate.budget import (
    EXPLOIT_SHARE,
    HARDENING_SHARE,
    RANDOM_SHARE,
    RESPONSE_SHARE,
    Budget,
    settings_for,
)
from ludometer.estimate.journal import Journal
from ludometer.estimate.matches import Sampling
from ludometer.estimate.parallel import Task, run_all
from ludometer.estimate.runs import Run
from ludometer.estimate.weighing import OVER_TIES, Evidence, Kind, RoleEvidence, Score, Search
from ludometer.game import player_of, role_names
from ludometer.measure.matches import play
from ludometer.policy import Decisions, Lineup, Policy, random_policy, substitute, uniform
from ludometer.scale import ROUNDING
from ludometer.support.arrays import Floats
from ludometer.support.seeding import generator

_GUIDE_MOVES = 100_000
_GAMES_TO_TELL_THE_KIND = 200
# The cross-play that picks the champion gets this share of the games and of the time.
_SCREENING = 0.2
_SEARCHER = "td with lookahead"
# Random play alone is cheap, and gets this many times the games.
_RANDOM_GAMES = 16
# Each role's search on the true state gets this share of the matches' moves, or these at least.
_AUDITING, _FEWEST_AUDITED = 0.1, 50_000
# A network's values never tie exactly. Those this close are taken to, in units of the spread.
# Without luck, true values are whole results, far apart. With it, few tie until a game is decided.
_TIE_WITHOUT_LUCK, _TIE_WHEN_DECIDED, _TIE_WITH_LUCK = 0.25, 0.02, 0.004


class Investigation:
    def __init__(self, prepared: PreparedGame, budget: Budget, seed: int, journal: Journal) -> None:
        self._prepared, self._budget, self._seed, self._journal = prepared, budget, seed, journal
        self._seats = len(prepared.game.roles)
        self._players = {role: player_of(prepared.game, role) for role in role_names(prepared.game)}

    def gather(self) -> tuple[Evidence, Policy, Guide]:
        """The evidence, the best policy that was found, and the values of positions under it."""
        runs = self._independent_runs()
        if copies := {name: run.parent for name, run in runs.items() if run.parent}:
            self._train("Step 1 of 5, imitation", copies)
        policies = self._train("Step 1 of 5, independent runs", runs)
        champion = self._strongest(policies)
        best = policies[champion]
        game_kind, hidden = self._kind(best), not self._prepared.game.perfect_information
        hardened = self._hardened_runs(runs) if hidden and game_kind == "duel" else {}
        later = self._train("Step 3 of 5, responses", hardened | self._later_runs(runs, best))
        guide = self._fit_guide(best)

        lineups = self._lineups(policies, champion, later)
        scores = self._play("Step 4 of 5, fresh games", lineups, 1 - _SCREENING, guide)
        roles = {}
        for role, player in self._players.items():
            kinds: dict[str, dict[str, Score]] = {kind.name: {} for kind in fields(RoleEvidence)}
            for (kind, name, owner), score in scores.items():
                if owner == role and score:
                    kinds[kind][name] = score[player]
            roles[role] = RoleEvidence(**kinds)
        allied = self._allied(game_kind, best)
        searches = self._audit(best)
        return Evidence(game_kind, hidden, champion, roles, allied, searches), best, guide

    def _audit(self, best: Policy) -> dict[str, Search]:
        budget, title = self._budget, "Step 5 of 5, search"
        moves = max(int(_AUDITING * budget.moves), _FEWEST_AUDITED)

        def search(player: int, advance: Callable[[float], None]) -> Search:
            rng = generator(self._seed, "audit", player)
            found = Audit(self._prepared.engine, best, player, moves, budget.longest, rng).run()
            advance(1)
            return found

        tasks = [partial(search, player) for player in self._players.values()]
        found = self._journal.once(
            title, lambda: [*map(astuple, run_all(title, tasks, len(tasks)))]
        )
        return {role: Search(*own) for role, own in zip(self._players, found, strict=True)}

    def _lineups(
        self, runs: Mapping[str, Policy], champion: str, later: Mapping[str, Policy]
    ) -> dict[tuple[str, str, str], Lineup]:
        """The matches that `RoleEvidence` holds, by its field, the player tried, and the role."""
        best, seats = runs[champion], self._seats
        lineups: dict[tuple[str, str, str], Lineup] = {}
        witnesses, searchers = {**runs, **self._tie_breakers(runs)}, self._searchers(runs)
        hardened = {name: policy for name, policy in later.items() if name.endswith("hardened")}
        for role, player in self._players.items():
            responses, exploiters = (
                {
                    name: policy
                    for name, policy in later.items()
                    if name.endswith(f"{kind} {player}")
                }
                for kind in ("response", "exploit")
            )
            # The player in every seat, and the one that takes this role's.
            seatings: dict[str, dict[str, tuple[Policy, Policy]]] = {
                "levels": {name: (policy, policy) for name, policy in witnesses.items()},
                "rivals": {name: (best, run) for name, run in runs.items() if name != champion},
                "challengers": {name: (best, own) for name, own in (responses | searchers).items()},
                "floors": {name: (policy, random_policy) for name, policy in witnesses.items()},
                "exploited": {name: (policy, random_policy) for name, policy in exploiters.items()},
                "hardened": {name: (policy, random_policy) for name, policy in hardened.items()},
            }
            for kind, pairs in seatings.items():
                for name, (host, guest) in pairs.items():
                    lineups[kind, name, role] = substitute([host] * seats, player, guest)
        return lineups

    def _independent_runs(self) -> dict[str, Run]:
        """Each learner at full length, and at half to show what the last doubling did."""
        runs = {}
        for suffix, share in (("", 1), (" at half", 2)):
            for learner, steps in self._budget.steps.items():
                name = learner + suffix
                seed = int(generator(self._seed, "run", name).integers(2**62))
                settings = settings_for(learner, steps // share, seed)
                stage, *rest = plan(self._prepared.game, settings)
                copy = None
                if stage.kind == "imitation":
                    copy = Run(self._prepared, self._home(f"{name} imitation"), settings, stage)
                    stage = rest[0]
                runs[name] = Run(self._prepared, self._home(name), settings, stage, parent=copy)
        return runs

    def _later_runs(self, runs: Mapping[str, Run], best: Policy) -> dict[str, Run]:
        """Each full run goes on to respond to the champion, and to exploit a random player."""
        later = {}
        for learner, steps in self._budget.steps.items():
            parent = runs[learner]
            for kind, share in (("response", RESPONSE_SHARE), ("exploit", EXPLOIT_SHARE)):
                own_steps = int(steps * share / len(self._players))
                settings = settings_for(learner, own_steps, parent.settings.seed)
                for stage in plan(self._prepared.game, settings)[1:]:
                    if stage.kind == kind:
                        player = self._players[str(stage.role)]
                        champions = dict.fromkeys(range(self._seats), best)
                        frozen = champions if kind == "response" else {player: random_policy}
                        name = f"{learner} {kind} {player}"
                        later[name] = Run(
                            self._prepared, self._home(name), settings, stage, frozen, parent
                        )
        return later

    def _hardened_runs(self, runs: Mapping[str, Run]) -> dict[str, Run]:
        """Self-play that sometimes meets a random player tends to the equilibrium hardest on it."""
        hardened = {}
        for learner, steps in self._budget.steps.items():
            parent, name = runs[learner], f"{learner} hardened"
            settings = settings_for(learner, int(steps * HARDENING_SHARE), parent.settings.seed)
            selfplay = plan(self._prepared.game, settings)[0]
            stage = replace(selfplay, lr_scale=settings.protocol.later_lr_scale)
            hardened[name] = Run(
                self._prepared, self._home(name), settings, stage, {}, parent, RANDOM_SHARE
            )
        return hardened

    def _train(self, title: str, runs: Mapping[str, Run]) -> dict[str, Policy]:
        steps = sum(run.stage.steps for run in runs.values())
        run_all(title, [run.train for run in runs.values()], steps)
        return {name: run.policy() for name, run in runs.items()}

    def _strongest(self, policies: Mapping[str, Policy]) -> str:
        """The run from which the others gain least by taking one seat among its like."""
        lineups = {
            (host, guest, role): substitute([policies[host]] * self._seats, player, policies[guest])
            for host in policies
            for guest in policies
            for role, player in self._players.items()
            if self._seats > 1 or guest == host
        }
        scores = self._play("Step 2 of 5, cross-play", lineups, _SCREENING, None)

        def strength(name: str) -> float:
            seats = [(key, scores[key][self._players[key[2]]].value) for key in scores]
            as_guest = sum(value for (_, guest, _), value in seats if guest == name)
            conceded = sum(value for (host, _, _), value in seats if host == name)
            return as_guest - conceded * (self._seats > 1)

        return max(policies, key=strength)

    def _searchers(self, policies: Mapping[str, Policy]) -> dict[str, Policy]:
        if not self._budget.lookahead_moves:
            return {}
        return {_SEARCHER: with_lookahead(self._prepared.game, policies["td"], 1)}

    def _tie_breakers(self, policies: Mapping[str, Policy]) -> dict[str, Policy]:
        """Optimal play is uniform over ties, where a network has a favourite."""
        if not isinstance(td := policies.get("td"), NetworkPolicy) or self._seats == 1:
            return {}
        rng = generator(self._seed, "ties")
        without_luck = not np.ptp(
            play(self._prepared, [td] * self._seats, 64, rng).outcomes, axis=0
        ).any()
        spread = 2 * self._random_outcomes.std(axis=0).max()

        def over_near_ties(decisions: Decisions) -> Floats:
            values = expit(afterstate_scores(td.network, decisions))
            best = values.max(axis=1, keepdims=True)
            decided = np.minimum(best, 1 - best) < _TIE_WHEN_DECIDED
            near = np.where(decided, _TIE_WHEN_DECIDED, _TIE_WITH_LUCK)
            tolerance = spread * (_TIE_WITHOUT_LUCK if without_luck else near)
            return uniform(decisions.masks & (values >= best - tolerance))

        return {OVER_TIES: over_near_ties}

    def _fit_guide(self, best: Policy) -> Guide:
        rng = generator(self._seed, "guide")
        torch.manual_seed(int(rng.integers(2**62)))
        guide = Guide(self._prepared.engine)
        guide.fit(best, min(_GUIDE_MOVES, max(self._budget.steps.values()) // 4 + 1), rng)
        return guide

    def _play(
        self, title: str, lineups: Mapping[Any, Lineup], share: float, guide: Guide | None
    ) -> dict[Any, list[Score]]:
        """Each lineup's scores. One that is there twice is played once."""
        budget, engine = self._budget, self._prepared.engine
        distinct = {tuple(map(id, lineup)): lineup for lineup in lineups.values()}
        games, moves = int(share * budget.games), share * budget.moves / len(distinct)
        usual = Sampling(engine, self._seed, title, games, moves, budget.longest, budget.first_deal)
        # Replaying chance through plain-Python rules costs as much as the games that it saves.
        helper = guide if is_worth_redrawing(engine) else None
        searching = [lineup for key, lineup in lineups.items() if _SEARCHER in key]

        def task(lineup: Lineup) -> Task[list[Score]]:
            if all(policy is random_policy for policy in lineup):
                cheap = replace(usual, games=_RANDOM_GAMES * games, moves=budget.moves / 4)
                return partial(cheap.play, lineup, None)
            if lineup in searching:
                slow = replace(usual, moves=min(moves, budget.lookahead_moves / len(searching)))
                return partial(slow.play, lineup, helper)
            return partial(usual.play, lineup, helper)

        tasks = list(map(task, distinct.values()))
        played = self._journal.once(
            title, lambda: [list(map(astuple, own)) for own in run_all(title, tasks, len(tasks))]
        )
        scores = {key: [Score(*s) for s in own] for key, own in zip(distinct, played, strict=True)}
        return {key: scores[tuple(map(id, lineup))] for key, lineup in lineups.items()}

    @cached_property
    def _random_outcomes(self) -> Floats:
        return self._outcomes([random_policy] * self._seats)

    def _outcomes(self, lineup: Lineup) -> Floats:
        rng = generator(self._seed, "kind")
        played = play(self._prepared, lineup, _GAMES_TO_TELL_THE_KIND, rng)
        return played.outcomes if played.capped.all() else played.outcomes[~played.capped]

    def _kind(self, best: Policy) -> Kind:
        if self._seats == 1:
            return "team"
        outcomes = self._random_outcomes
        if _are_shared(outcomes):
            # Random players may only ever draw, where a good one would win alone.
            among_random = substitute([random_policy] * self._seats, 0, best)
            outcomes = np.vstack([outcomes, self._outcomes(among_random)])
        is_duel = self._seats == 2 and np.ptp(outcomes.sum(axis=1)) <= ROUNDING
        only_draws = np.allclose(outcomes, 0.5)
        if _are_shared(outcomes) and not only_draws:
            return "team"
        return "duel" if is_duel else "other"

    def _allied(self, game_kind: Kind, best: Policy) -> list[str]:
        """The roles whose result is not seen to go against every other player's."""
        if game_kind == "duel" or self._seats == 1:
            return []
        outcomes = np.vstack([self._random_outcomes, self._outcomes([best] * self._seats)])
        opposed = (np.cov(outcomes.T) < -ROUNDING) | np.eye(self._seats, dtype=bool)
        return [role for role, player in self._players.items() if not opposed[player].all()]

    def _home(self, name: str) -> Path:
        return self._journal.networks / name.replace(" ", "_")


def _are_shared(outcomes: Floats) -> bool:
    return bool(np.ptp(outcomes, axis=1).max() <= ROUNDING)
