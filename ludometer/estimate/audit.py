"""Checking the champion by search on the true state, which lacks the learners' blind spots.

The search lists what can follow a position, merging equal states, while the other seats play as the
champion does. What it finds is only a plan. The plan's gain is then measured in fresh playouts.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.chance import expand
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.weighing import Search
from ludometer.game import CHANCE
from ludometer.measure.intervals import mean
from ludometer.measure.matches import play_batch
from ludometer.policy import (
    Decisions,
    Policy,
    codes_in,
    combine,
    decisions_at,
    has_choice,
    probabilities,
    random_policy,
    substitute,
    uniform,
)
from ludometer.support.arrays import Codes, Floats, Ints

# States are expanded this many at a time, so a search passes its limit by little.
_CHUNK = 128
_MOST_SWEEPS, _CONVERGED = 2000, 1e-9
# Searching the whole game: the deals that its plan is tried on, and the draws of unlisted chance.
_DEALS, _DRAWS = 128, 512
# It is complete if its plan meets no more choices a game than this that it never saw.
_UNFORESEEN = 0.01
# Searching single choices: the games that they come from, and the limits of each action's search.
_GAMES, _WIDEST, _EDGES = 8, 16, 4000
# The choices that look worst are played out again, this often with the plan and without it.
_SUSPECTS, _RETRIALS = 8, 256
# An observation's memory is tried on this many random games, for this many moves.
_RECALL_GAMES, _RECALL_MOVES = 512, 100


def forgets(prepared: PreparedGame) -> bool:
    """Whether a game from outside is seen to lack perfect recall, which search would not notice.

    It does if a player has a choice that looks the same after two pasts that it could tell apart.
    """
    if prepared.game.perfect_information or not prepared.registration.external:
        return False
    if getattr(prepared.game, "_has_no_memory", False):
        return True
    rng, forgot = np.random.default_rng(0), False
    pasts = np.zeros((_RECALL_GAMES, len(prepared.game.roles)), int)
    past_behind: dict[int, int] = {}

    def compare(rows: Ints, decisions: Decisions, actions: Ints) -> None:
        nonlocal forgot
        seats, choosing = decisions.players, has_choice(decisions.masks)
        for row, player, seen, action, is_choice in zip(
            rows, seats, _looks(decisions), actions, choosing, strict=True
        ):
            look, past = hash((player, seen)), pasts[row, player]
            forgot |= bool(is_choice and past_behind.setdefault(look, past) != past)
            pasts[row, player] = hash((past, look, action))

    batch = Batch(prepared.engine, _RECALL_GAMES, rng, _RECALL_MOVES)
    play_batch(batch, random_policy, rng, compare, lambda rows: np.full(len(rows), forgot))
    return forgot


def _looks(decisions: Decisions) -> list[bytes]:
    return [row.tobytes() for row in np.hstack([decisions.observations, decisions.masks])]


@dataclass(frozen=True)
class Audit:
    """`player` searches among champions. Each search takes about `moves` steps of the rules."""

    engine: Engine
    champion: Policy
    player: int
    moves: int
    # A playout that goes on longer is a loss.
    longest: int
    rng: np.random.Generator

    def run(self) -> Search:
        """Search the whole game if it fits, and otherwise the choices of a few games."""
        found = self._whole_game()
        if found.complete or not self.engine.game.perfect_information:
            return found
        return max(self._single_choices(), found, key=lambda search: search.gain)

    def _whole_game(self) -> Search:
        deals, game = self.engine.start(_DEALS), self.engine.game
        if game.perfect_information and hasattr(game, "draw"):
            # An open deal is searched as it falls, however many others there are.
            deals = self.engine.settle(deals, self.rng)
        tree = _Tree(self, deals, _DRAWS)
        if not tree.grow(widest=self.moves, most_edges=self.moves):
            return Search()
        plan = tree.solve(np.empty(0))
        _, length = self._play(deals, self.champion)
        repeats = int(np.clip(self.moves // max(length, 1), 8, 128))
        gains = self._gains(deals.repeat(repeats, 0), plan).reshape(_DEALS, repeats)
        gain = mean(gains.mean(axis=1), "sampled")
        if plan.unforeseen > _UNFORESEEN * gains.size:
            # A plan for only some of the deals still shows what the champion has missed.
            shown = max(gain.low, 0)
            return Search(shown, shown, shown)
        return Search(gain.value, gain.low, gain.high, complete=True)

    def _single_choices(self) -> Search:
        met = [self.engine.start(0)]
        self._play(self.engine.start(_GAMES), self.champion, met)
        if not len(choices := self.rng.permutation(np.concatenate(met))):
            return Search(complete=True)  # this player has nothing to get wrong
        suspects: list[tuple[float, Codes, _Plan]] = []
        spent = 0
        while spent < self.moves and len(suspects) < len(choices):
            choice = choices[len(suspects) : len(suspects) + 1]
            promise, plan, cost = self._best_plan(choice)
            suspects.append((promise, choice, plan))
            spent += cost
        suspects.sort(key=lambda suspect: -suspect[0])
        # Only what is beyond doubt counts, as most suspects merely had lucky playouts.
        found = 0.0
        for _, choice, plan in suspects[:_SUSPECTS]:
            gains = self._gains(choice.repeat(_RETRIALS, 0), plan)
            found += max(gains.mean() - 3 * gains.std() / np.sqrt(_RETRIALS), 0)
        gain = float(found * len(choices) / len(suspects) / _GAMES)
        return Search(gain, gain, gain)

    def _best_plan(self, choice: Codes) -> tuple[float, "_Plan", int]:
        """Each action has a search of its own, so a wide one cannot crowd out a long, narrow one.

        Returns what the best action seems to gain, a plan that starts with it, and the steps taken.
        """
        decision = decisions_at(self.engine, choice)
        actions, values, plans, cost = np.flatnonzero(decision.masks[0]), [], [], 0
        for after in self.engine.step(choice.repeat(len(actions), 0), actions)[:, None]:
            tree = _Tree(self, after, _WIDEST)
            tree.grow(_WIDEST, _EDGES)
            results, moves = self._play(tree.leaves, self.champion)
            plans.append(tree.solve(results))
            # The search's own value is too high, as it picked the luckiest playouts.
            results, more = self._play(after.repeat(_WIDEST, 0), plans[-1])
            values.append(results.mean())
            cost += tree.edges + moves + more
        best = int(np.argmax(values))
        plans[best].actions[plans[best].keys(decision)[0]] = int(actions[best])
        own = probabilities(self.champion, decision)[0, actions] @ values
        return float(values[best] - own), plans[best], cost

    def _gains(self, codes: Codes, plan: Policy) -> Floats:
        return self._play(codes, plan)[0] - self._play(codes, self.champion)[0]

    def _play(
        self, codes: Codes, own: Policy, met: list[Codes] | None = None
    ) -> tuple[Floats, int]:
        """The player's results from these states, and the moves made. `met` gains its choices."""
        engine = self.engine

        def record(_: Ints, decisions: Decisions, __: Ints) -> None:
            if met is not None:
                mine = (decisions.players == self.player) & has_choice(decisions.masks)
                met.append(codes_in(engine, decisions)[mine])

        lineup = substitute([self.champion] * len(engine.game.roles), self.player, own)
        batch = Batch(engine, len(codes), self.rng, self.longest, codes)
        played = play_batch(batch, combine(lineup), self.rng, record)
        return played.outcomes[:, self.player], int(played.lengths.sum())


@dataclass(eq=False)
class _Plan:
    """The searched action where there is one, and elsewhere the champion's."""

    audit: Audit
    actions: dict[Hashable, int] = field(default_factory=dict)
    unforeseen: int = 0

    def keys(self, decisions: Decisions) -> Sequence[Hashable]:
        """What the player may go by: the whole state, unless some of it is hidden."""
        engine = self.audit.engine
        if engine.game.perfect_information:
            return engine.keys(codes_in(engine, decisions))
        return _looks(decisions)

    def __call__(self, decisions: Decisions) -> Floats:
        planned = np.array([self.actions.get(key, -1) for key in self.keys(decisions)])
        answer: Floats = 1.0 * (planned[:, None] == np.arange(decisions.masks.shape[1]))
        if (unknown := planned < 0).any():
            answer[unknown] = probabilities(self.audit.champion, decisions[unknown])
            self.unforeseen += int(unknown.sum())
        return answer


class _Tree:
    """The states that follow some roots, breadth first, each numbered once."""

    def __init__(self, audit: Audit, roots: Codes, draws: int) -> None:
        self._audit, self._draws = audit, draws
        self._numbers: dict[Hashable, int] = {}
        # The states that are not yet expanded, which are those with the last numbers.
        self.leaves, self.edges = roots[:0], 0
        self._roots = self._number(roots)
        self._results: list[Floats] = []
        # For each edge: its two states, its probability, and the player's option or -1.
        self._edges: list[tuple[Ints, Ints, Floats, Ints]] = []
        # An option is an action in one situation. Several states share a situation that is hidden.
        self._options: dict[tuple[Hashable, int], int] = {}

    def grow(self, widest: int, most_edges: int) -> bool:
        """Expand until there are too many leaves or edges. Returns whether every line has ended."""
        while 0 < len(self.leaves) <= widest and self.edges < most_edges:
            first = len(self._numbers) - len(self.leaves)
            codes, self.leaves = self.leaves[:_CHUNK], self.leaves[_CHUNK:]
            self._results.append(self._audit.engine.outcomes(codes)[:, self._audit.player])
            for rows, chances, after, options in (self._by_chance(codes), self._by_moves(codes)):
                self._edges.append((first + rows, self._number(after), chances, options))
                self.edges += len(rows)
        return not len(self.leaves)

    def solve(self, leaf_values: Floats) -> _Plan:
        """The best plan, by value iteration."""
        ends = np.concatenate([*self._results, leaf_values])
        sources, targets, chances, options = map(np.concatenate, zip(*self._edges, strict=True))
        own, numbers = options >= 0, dict[Hashable, int]()
        situations = np.array(
            [numbers.setdefault(key, len(numbers)) for key, _ in self._options], np.int64
        )
        hidden = not self._audit.engine.game.perfect_information
        beliefs = self._visits(sources, targets, chances)[sources[own]] if hidden else 1.0
        values, best = ends, np.zeros(len(situations), np.bool_)
        for _ in range(_MOST_SWEEPS):
            worth = np.bincount(options[own], beliefs * values[targets[own]], len(situations))
            # An option is kept until another is better, so that a tie never turns into a circle.
            order = np.lexsort((~best, -worth, situations))
            best[:] = False
            best[order[np.diff(situations[order], prepend=-1) > 0]] = True
            chances[own] = best[options[own]]
            before, values = (
                values,
                ends + np.bincount(sources, chances * values[targets], len(ends)),
            )
            if np.abs(values - before).max() <= _CONVERGED * values.max():
                break
        actions = dict(option for option, kept in zip(self._options, best, strict=True) if kept)
        return _Plan(self._audit, actions)

    def _visits(self, sources: Ints, targets: Ints, chances: Floats) -> Floats:
        """How often each state is met, if the player picks uniformly."""
        visits = arrivals = np.bincount(self._roots, minlength=len(self._numbers)).astype(float)
        for _ in range(_MOST_SWEEPS):
            arrivals = np.bincount(targets, chances * arrivals[sources], len(visits)).astype(float)
            visits = visits + arrivals
            if arrivals.sum() <= _CONVERGED:
                break
        return visits

    def _by_chance(self, codes: Codes) -> tuple[Ints, Floats, Codes, Ints]:
        engine = self._audit.engine
        pending = np.flatnonzero(engine.movers(codes) == CHANCE)
        rows, chances, after = expand(engine, codes[pending], self._draws, self._audit.rng)
        return pending[rows], chances, after, np.full(len(rows), -1)

    def _by_moves(self, codes: Codes) -> tuple[Ints, Floats, Codes, Ints]:
        audit, decisions = self._audit, decisions_at(self._audit.engine, codes)
        choosing, mine = has_choice(decisions.masks), decisions.players == audit.player
        chances = decisions.masks.astype(np.float64)
        if (theirs := choosing & ~mine).any():
            chances[theirs] = probabilities(audit.champion, decisions[theirs])
        options = np.full(chances.shape, -1)
        if len(own := np.flatnonzero(choosing & mine)):
            chances[own] = uniform(decisions.masks[own])
            for row, key in zip(own, _Plan(audit).keys(decisions[own]), strict=True):
                for action in np.flatnonzero(chances[row]).tolist():
                    options[row, action] = self._options.setdefault(
                        (key, action), len(self._options)
                    )
        rows, actions = np.nonzero(chances)
        after = audit.engine.step(codes[rows], actions)
        return rows, chances[rows, actions], after, options[rows, actions]

    def _number(self, codes: Codes) -> Ints:
        """Each state's number. New states become leaves."""
        numbers, known = self._numbers, len(self._numbers)
        keys = self._audit.engine.keys(codes)
        found = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)
        distinct, firsts = np.unique(found, return_index=True)
        self.leaves = np.concatenate([self.leaves, codes[firsts[distinct >= known]]])
        return found
