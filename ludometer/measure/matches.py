"""Playing many games between policies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pkgutil import resolve_name

import numpy as np

from ludometer.batch import SAFETY_CAP, Batch
from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.prepared import PreparedGame
from ludometer.game import OVER, horizon_of
from ludometer.oracle.base import Oracle
from ludometer.playout import Pause, play_out
from ludometer.policy import (
    Decisions,
    Lineup,
    Policy,
    afterstates,
    choose,
    codes_in,
    combine,
    decisions_at,
    decisions_at_once,
    game_rows,
    on_forced,
    probabilities,
    samples,
)
from ludometer.support.arrays import Bools, Floats, Ints
from ludometer.support.errors import InputError
from ludometer.support.terminal import progress

GAME_LIMIT = 10_000_000
GAMES_AT_ONCE = 8192
# Only long games are asked whether they can still end, each time that their length has doubled.
_MOVES_AT_LOOKS = frozenset(500 * 2**doublings for doublings in range(8))

# Told of each move before it is made: the games' rows, their decisions and the actions chosen.
Watch = Callable[[Ints, Decisions, Ints], None]

# A policy may draw its moves without declaring it, so a circle is confirmed by this many answers.
_ANSWERS_TO_CONFIRM = 20_000


@dataclass(frozen=True)
class Playouts:
    """A row for every game dealt, whether or not each player got to move in it.

    Outcomes are scaled to lie from 0 to 1.
    """

    outcomes: Floats
    lengths: Ints
    capped: Bools
    # The capped games that the rules would have let go on.
    stopped: Bools
    # Outcomes with the luck taken out: the start's value plus what each choice changed.
    adjusted: Floats | None = None

    def __len__(self) -> int:
        return len(self.lengths)

    @staticmethod
    def join(parts: Sequence["Playouts"]) -> "Playouts":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return Playouts(*(np.concatenate(column) for column in columns if column[0] is not None))


def play(
    prepared: PreparedGame,
    lineup: Lineup,
    games: int,
    rng: np.random.Generator,
    oracle: Oracle | None = None,
) -> Playouts:
    """Play `games` whole games. With an oracle, also score each by its players' choices alone.

    Games that are seen to circle for ever are recorded as capped, without being played that far.
    """
    compiled = prepared.registration.playouts if oracle is None else None
    if compiled and (played := resolve_name(compiled)(prepared.game, lineup, games, rng)):
        outcomes, lengths = played
        return Playouts(outcomes, lengths, *np.zeros((2, games), np.bool_))
    parts, at_once = [], min(GAMES_AT_ONCE, decisions_at_once(prepared.game))
    with progress("Playing", games) as advance:
        for first in range(0, games, at_once):
            size = min(at_once, games - first)
            parts.append(_play_lineup(prepared.engine, lineup, size, rng, oracle))
            advance(size)
    return Playouts.join(parts)


def play_batch(
    batch: Batch,
    policy: Policy,
    rng: np.random.Generator,
    watch: Watch | None = None,
    give_up: Pause | None = None,
) -> Playouts:
    """Play every game of a batch to its end. Those that are given up are recorded as capped."""

    def decide(rows: Ints) -> Ints:
        decisions = batch.decisions(rows)
        actions = choose(policy, decisions, rng)
        if watch:
            watch(rows, decisions, actions)
        return actions

    play_out(batch, decide, pause=give_up)
    outcomes, endless = batch.scaled_outcomes(np.arange(len(batch))), batch.movers != OVER
    lengths = np.where(endless, SAFETY_CAP, batch.lengths)
    return Playouts(outcomes, lengths, batch.capped | endless, batch.stopped | endless)


def _play_lineup(
    engine: Engine, lineup: Lineup, games: int, rng: np.random.Generator, oracle: Oracle | None
) -> Playouts:
    batch, policy = Batch(engine, games, rng), combine(lineup)

    def hopeless(rows: Ints) -> Bools:
        moves = int(batch.lengths[rows[0]]) + 1
        stuck = moves in _MOVES_AT_LOOKS and never_end(engine, batch.decisions(rows), policy, moves)
        return np.full(len(rows), stuck)

    if oracle is None:
        return play_batch(batch, policy, rng, give_up=hopeless)
    fallible = np.array([seated is not oracle for seated in lineup])
    changes = np.zeros((games, len(lineup)))

    def judged(decisions: Decisions) -> Floats:
        answer, own = probabilities(policy, decisions), fallible[decisions.players]
        changes[game_rows(decisions)[own]] += _value_change(oracle, decisions[own], answer[own])
        return answer

    judged.on_forced = on_forced(policy)  # type: ignore[attr-defined]
    played = play_batch(batch, judged, rng, give_up=hopeless)
    return replace(played, adjusted=oracle.optimal() + changes)


def _value_change(oracle: Oracle, decisions: Decisions, answer: Floats) -> Floats:
    """What the policy's choice does to each player's value, on average over its distribution."""
    rows, actions, after = afterstates(oracle.engine, decisions)
    change = -oracle.values(codes_in(oracle.engine, decisions))
    np.add.at(change, rows, answer[rows, actions, None] * oracle.values(after))
    return change


def never_end(engine: Engine, decisions: Decisions, policy: Policy, depth: int) -> bool:
    """Whether none of these games can end under the policy, as far as `depth` moves ahead show.

    Only a game whose states are listed can tell. It needs no oracle, which a game that rewards
    stalling does not have.
    """
    if not isinstance(engine, GraphEngine) or samples(policy) or horizon_of(engine.game):
        return False
    try:
        return _is_trapped(engine, np.unique(codes_in(engine, decisions)), policy, depth)
    except InputError:  # The policy answers only within its own games, as one with a memory does.
        return False


def _is_trapped(engine: GraphEngine, nodes: Ints, policy: Policy, depth: int) -> bool:
    reached = frontier = nodes
    for _ in range(depth):
        if not engine.graph.degrees[frontier].all():
            return False
        frontier = np.setdiff1d(_successors(engine, frontier, policy), reached)
        if not len(frontier):
            again = reached.repeat(-(-_ANSWERS_TO_CONFIRM // len(reached)))
            return bool(np.isin(_successors(engine, again, policy), reached).all())
        reached = np.concatenate([reached, frontier])
    return False


def _successors(engine: GraphEngine, nodes: Ints, policy: Policy) -> Ints:
    """Wherever one move may lead from these nodes."""
    degrees = engine.graph.degrees
    choosing = (engine.movers(nodes) >= 0) & (degrees[nodes] > 1)
    choices, others = nodes[choosing], nodes[~choosing]
    after = engine.branch(others, degrees[others])[2]
    if not len(choices):
        return after
    rows, actions = probabilities(policy, decisions_at(engine, choices)).nonzero()
    return np.concatenate([after, engine.step(choices[rows], actions)])
