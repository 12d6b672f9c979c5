"""Gathering the evidence: independent runs, cross-play, responses, search, and fresh matches."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from ludometer.agents.policies.value_network import ValueNetwork
from ludometer.agents.training.plan import plan
from ludometer.envs.engines.chance import is_worth_redrawing
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.audit import Audit
from ludometer.estimate.budget import Budget, EstimateSettings
from ludometer.estimate.journal import Journal
from ludometer.estimate.matches import Sampling
from ludometer.estimate.runs import RANDOM, Player, Run, Ties, seated
from ludometer.estimate.weighing import OVER_TIES, TD, Evidence, RoleEvidence, Score, Search
from ludometer.game import player_of, role_names
from ludometer.measure.matches import play
from ludometer.oracle.interests import Kind, is_team, kind_of
from ludometer.policy import Lineup, Policy, random_policy, substitute
from ludometer.scale import ROUNDING, scale_of
from ludometer.support.arrays import Floats
from ludometer.support.pool import Advance, Pool, Task
from ludometer.support.seeding import generator

Key = TypeVar("Key")
Seats = tuple[Player, ...]

_GAMES_TO_TELL_THE_KIND = 200
# The cross-play that picks the champion gets this share of the games and of the time.
_SCREENING = 0.2
# Random play alone is cheap, and gets this many times the games.
_RANDOM_GAMES = 16
# Each role's search on the true state gets this share of the matches' moves, or these at least.
_AUDITING, _FEWEST_AUDITED = 0.1, 50_000
# A network's values never tie exactly. Those this close are taken to, in units of the spread.
# Without luck, true values are whole results, far apart. With it, few tie until a game is decided.
_TIE_WITHOUT_LUCK, _TIE_WHEN_DECIDED, _TIE_WITH_LUCK = 0.25, 0.02, 0.004


class _Match(NamedTuple):
    """Where its score goes: the role's `RoleEvidence`, a field of that, and the player tried."""

    role: str
    field: str
    name: str


class Investigation:
    """Each run's name is its key in the evidence, and names its folder."""

    def __init__(
        self,
        prepared: PreparedGame,
        settings: EstimateSettings,
        budget: Budget,
        seed: int,
        journal: Journal,
        pool: Pool,
    ) -> None:
        self._prepared, self._settings, self._budget = prepared, settings, budget
        self._seed, self._journal, self._pool = seed, journal, pool
        self._seats = len(prepared.game.roles)
        self._players = {role: player_of(prepared.game, role) for role in role_names(prepared.game)}

    def gather(self) -> tuple[Evidence, Policy, ValueNetwork]:
        """The evidence, the best policy that was found, and the values of positions under it."""
        runs = self._independent_runs()
        if imitations := [run.parent for run in runs.values() if run.parent]:
            self._train("Step 1 of 5, imitation", imitations)
        self._train("Step 1 of 5, independent runs", [*runs.values()])
        players = {name: run.player for name, run in runs.items()}
        champion = self._strongest(players)
        best = players[champion].load(self._prepared)
        game_kind, hidden = self._kind(best), not self._prepared.game.perfect_information
        later = self._hardened_runs(runs) if hidden and game_kind == "duel" else {}
        later |= self._later_runs(runs, players[champion])
        self._train("Step 3 of 5, responses", [*later.values()])
        values = self._fit_values(best)

        lineups, title = self._lineups(players, champion, later), "Step 4 of 5, fresh games"
        scores = self._play("fresh_games", title, lineups, 1 - _SCREENING, values)
        roles = {role: RoleEvidence(*({} for _ in fields(RoleEvidence))) for role in self._players}
        for (role, field, name), score in scores.items():
            getattr(roles[role], field)[name] = score[self._players[role]]
        allied, searches = self._allied(game_kind, best), self._audit(players[champion])
        return Evidence(game_kind, hidden, champion, roles, allied, searches), best, values

    def _independent_runs(self) -> dict[str, Run]:
        """Each learner at full length, and at half to show what the last doubling did."""
        runs = {}
        for suffix, share in (("", 1), (" at half", 2)):
            for learner, steps in self._budget.steps.items():
                name = learner + suffix
                seed = int(generator(self._seed, "run", name).integers(2**62))
                settings = self._settings.training(learner, steps // share, seed)
                stage, *rest = plan(self._prepared.game, settings)
                parent = None
                if stage.kind == "imitation":
                    parent, stage = Run(self._home(f"{name} imitation"), settings, stage), rest[0]
                runs[name] = Run(self._home(name), settings, stage, parent)
        return runs

    def _later_runs(self, runs: Mapping[str, Run], champion: Player) -> dict[str, Run]:
        """Each full run goes on to respond to the champion, and to exploit a random player."""
        shares = {
            "response": self._settings.response_share,
            "exploit": self._settings.exploit_share,
        }
        later, champions = {}, dict.fromkeys(range(self._seats), champion)
        for (learner, steps), (kind, share) in product(self._budget.steps.items(), shares.items()):
            parent, own_steps = runs[learner], int(steps * share / len(self._players))
            settings = self._settings.training(learner, own_steps, parent.settings.seed)
            for stage in plan(self._prepared.game, settings)[1:]:
                if stage.kind == kind:
                    player = self._players[str(stage.role)]
                    frozen = champions if kind == "response" else {player: RANDOM}
                    name = f"{learner} {kind} {player}"
                    later[name] = Run(self._home(name), settings, stage, parent, frozen)
        return later

    def _hardened_runs(self, runs: Mapping[str, Run]) -> dict[str, Run]:
        """Self-play that sometimes meets a random player tends to the equilibrium hardest on it."""
        hardened, own = {}, self._settings
        for learner, steps in self._budget.steps.items():
            parent, name = runs[learner], f"{learner} hardened"
            settings = own.training(learner, int(steps * own.hardening_share), parent.settings.seed)
            stage = replace(plan(self._prepared.game, settings)[0], lr_scale=own.later_lr_scale)
            hardened[name] = Run(self._home(name), settings, stage, parent, {}, own.random_share)
        return hardened

    def _train(self, title: str, runs: list[Run]) -> None:
        tasks = [partial(run.train, self._prepared, self._journal.folder) for run in runs]
        self._pool.run_all(title, tasks, sum(run.stage.steps for run in runs))

    def _strongest(self, players: Mapping[str, Player]) -> str:
        """The run from which the others gain least by taking one seat among its like."""
        lineups = {
            (host, guest, seat): self._among(players[host], players[guest], seat)
            for host, guest, seat in product(players, players, self._players.values())
            if self._seats > 1 or guest == host
        }
        scores = self._play("cross_play", "Step 2 of 5, cross-play", lineups, _SCREENING, None)

        def strength(name: str) -> float:
            as_guest = sum(s[seat].value for (_, guest, seat), s in scores.items() if guest == name)
            conceded = sum(s[seat].value for (host, _, seat), s in scores.items() if host == name)
            return as_guest - conceded * (self._seats > 1)

        return max(players, key=strength)

    def _fit_values(self, best: Policy) -> ValueNetwork:
        settings, rng = self._settings.values, generator(self._seed, "values")
        values = ValueNetwork(self._prepared.engine, settings, rng)
        values.fit(best, min(settings.moves, max(self._budget.steps.values()) // 4 + 1), rng)
        return values

    def _lineups(
        self, players: Mapping[str, Player], champion: str, later: Mapping[str, Run]
    ) -> dict[_Match, Seats]:
        """The matches that `RoleEvidence` holds."""
        best, witnesses, searchers = players[champion], dict(players), {}
        if TD in players and self._seats > 1:
            witnesses[OVER_TIES] = replace(players[TD], ties=self._ties(players[TD]))
        if self._budget.lookahead_moves:
            searchers[f"{TD} with lookahead"] = replace(players[TD], looks_ahead=True)
        rivals = {name: player for name, player in players.items() if name != champion}

        def trained_in(kind: str, role: str | None) -> dict[str, Player]:
            own = (
                n for n, run in later.items() if (run.stage.kind, run.stage.role) == (kind, role)
            )
            return {name: later[name].player for name in own}

        lineups = {}
        for role, seat in self._players.items():
            # The player tried takes every seat, or this one among champions, or all but this one.
            for name, player in witnesses.items():
                lineups[_Match(role, "levels", name)] = self._among(player, player, seat)
            guests = {"rivals": rivals, "challengers": trained_in("response", role) | searchers}
            for field, tried in guests.items():
                for name, guest in tried.items():
                    lineups[_Match(role, field, name)] = self._among(best, guest, seat)
            hosts = {
                "floors": witnesses,
                "exploited": trained_in("exploit", role),
                "hardened": trained_in("selfplay", None),
            }
            for field, tried in hosts.items():
                for name, host in tried.items():
                    lineups[_Match(role, field, name)] = self._among(host, RANDOM, seat)
        return lineups

    def _among(self, host: Player, guest: Player, seat: int) -> Seats:
        return tuple(guest if index == seat else host for index in range(self._seats))

    def _ties(self, td: Player) -> Ties:
        """Optimal play is uniform over ties, where a network has a favourite."""
        lineup, rng = [td.load(self._prepared)] * self._seats, generator(self._seed, "ties")
        has_luck = np.ptp(play(self._prepared, lineup, 64, rng).outcomes, axis=0).any()
        spread = 2 * self._random_outcomes.std(axis=0).max()
        near = (_TIE_WITH_LUCK, _TIE_WHEN_DECIDED) if has_luck else (_TIE_WITHOUT_LUCK,) * 2
        return Ties(_TIE_WHEN_DECIDED, spread * near[0], spread * near[1])

    def _play(
        self,
        step: str,
        title: str,
        lineups: Mapping[Key, Seats],
        share: float,
        values: ValueNetwork | None,
    ) -> dict[Key, list[Score]]:
        """Each lineup's scores. One that is there twice is played once."""
        budget, engine = self._budget, self._prepared.engine
        distinct = list(dict.fromkeys(lineups.values()))
        games, moves = int(share * budget.games), share * budget.moves / len(distinct)
        usual = Sampling(engine, self._seed, step, games, moves, budget.longest, budget.first_deal)
        # Replaying chance through plain-Python rules costs as much as the games that it saves.
        values = values if is_worth_redrawing(engine) else None
        searching = [seats for seats in distinct if any(player.looks_ahead for player in seats)]

        def task(seats: Seats) -> Task[list[Score]]:
            sampling, network = usual, values
            if set(seats) == {RANDOM}:
                cheap = replace(usual, games=_RANDOM_GAMES * games, moves=budget.moves / 4)
                sampling, network = cheap, None
            elif seats in searching:
                sampling = replace(usual, moves=min(moves, budget.lookahead_moves / len(searching)))
            return partial(_match, self._prepared, seats, sampling, network)

        work = partial(self._pool.run_all, title, list(map(task, distinct)), len(distinct))
        scores = dict(zip(distinct, self._journal.once(step, list[list[Score]], work), strict=True))
        return {key: scores[seats] for key, seats in lineups.items()}

    def _audit(self, champion: Player) -> dict[str, Search]:
        tasks = [
            partial(_search, self._prepared, champion, seat, self._budget, self._seed)
            for seat in self._players.values()
        ]
        work = partial(self._pool.run_all, "Step 5 of 5, search", tasks, len(tasks))
        return dict(
            zip(self._players, self._journal.once("search", list[Search], work), strict=True)
        )

    @cached_property
    def _random_outcomes(self) -> Floats:
        return self._outcomes([random_policy] * self._seats)

    def _outcomes(self, lineup: Lineup) -> Floats:
        rng = generator(self._seed, "kind")
        played = play(self._prepared, lineup, _GAMES_TO_TELL_THE_KIND, rng)
        return played.outcomes if played.capped.all() else played.outcomes[~played.capped]

    def _kind(self, best: Policy) -> Kind:
        outcomes, rounding = self._random_outcomes, scale_of(self._prepared.game).rounding
        if self._seats > 1 and is_team(outcomes, rounding):
            # Random players may only ever draw, where a good one would win alone.
            among_random = substitute([random_policy] * self._seats, 0, best)
            outcomes = np.vstack([outcomes, self._outcomes(among_random)])
        return kind_of(outcomes, rounding)

    def _allied(self, game_kind: Kind, best: Policy) -> list[str]:
        """The roles whose result is not seen to go against every other player's."""
        if game_kind == "duel" or self._seats == 1:
            return []
        outcomes = np.vstack([self._random_outcomes, self._outcomes([best] * self._seats)])
        opposed = (np.cov(outcomes.T) < -ROUNDING) | np.eye(self._seats, dtype=bool)
        return [role for role, player in self._players.items() if not opposed[player].all()]

    def _home(self, name: str) -> Path:
        return self._journal.networks / name.replace(" ", "_")


def _match(
    prepared: PreparedGame,
    seats: Seats,
    sampling: Sampling,
    values: ValueNetwork | None,
    advance: Advance,
) -> list[Score]:
    return sampling.play(seated(prepared, seats), values, advance)


def _search(
    prepared: PreparedGame, champion: Player, seat: int, budget: Budget, seed: int, advance: Advance
) -> Search:
    moves, rng = max(int(_AUDITING * budget.moves), _FEWEST_AUDITED), generator(seed, "audit", seat)
    found = Audit(prepared.engine, champion.load(prepared), seat, moves, budget.longest, rng).run()
    advance(1)
    return found
