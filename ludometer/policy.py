"""Policies: a batch of decisions in, action probabilities out."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ludometer.engine import Engine
from ludometer.game import Game, State
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.errors import InputError

# Loose enough for a float32 softmax.
_SUM_TOLERANCE = 1e-4
# A policy answers with a number for every action, legal or not.
_NUMBERS_PER_ANSWER = 2**23


class Memories:
    """What recurrent policies remember of the games in a batch.

    Each that asks has an array: games × players × its own shape, zero in a new game.
    """

    def __init__(self, games: int, players: int) -> None:
        self._seats = games, players
        self._arrays: dict[Hashable, NDArray[np.float32]] = {}
        self._restored: Snapshot = {}

    def of(self, policy: Hashable, shape: tuple[int, ...]) -> NDArray[np.float32]:
        if policy not in self._arrays:
            self._arrays[policy] = np.zeros((*self._seats, *shape), np.float32)
            self._arrays[policy] += self._restored.get(str(shape), 0)
        return self._arrays[policy]

    def forget(self, rows: Ints) -> None:
        for array in (*self._arrays.values(), *self._restored.values()):
            array[rows] = 0

    def snapshot(self) -> Snapshot:
        """A policy has no name to be saved by. But a seat has one policy, so one shape suffices."""
        merged = {shape: array.copy() for shape, array in self._restored.items()}
        for array in self._arrays.values():
            shape = str(array.shape[2:])
            before = self._restored.get(shape, 0)
            merged[shape] = np.where(array != before, array, merged.get(shape, before))
        return merged

    def restore(self, snapshot: Snapshot) -> None:
        self._arrays, self._restored = {}, {name: a.copy() for name, a in snapshot.items()}


class Decisions:
    """Positions that await an action. Only what a policy reads is computed.

    Public: `len()`, `observations`, `masks`, `players` and, with perfect information, `states`.
    """

    def __init__(
        self,
        engine: Engine,
        codes: Codes,
        players: Ints,
        masks: Bools,
        rng: np.random.Generator | None = None,
        memories: tuple[Memories, Ints] | None = None,
    ) -> None:
        self._engine = engine
        self._codes = codes
        self._rng = rng
        self._memories = memories  # with the row of each decision's game
        self.players = players
        self.masks = masks

    def __len__(self) -> int:
        return len(self.players)

    def __getitem__(self, rows: Ints | Bools | slice) -> "Decisions":
        codes, players, masks = self._codes[rows], self.players[rows], self.masks[rows]
        memories = self._memories and (self._memories[0], self._memories[1][rows])
        return Decisions(self._engine, codes, players, masks, self._rng, memories)

    @cached_property
    def observations(self) -> Observations:
        """What each mover sees, decisions × features."""
        return self._engine.by_rows(self._engine.observe, self._codes, self.players)

    @cached_property
    def states(self) -> list[State]:
        """The game's own states."""
        engine, codes = positions(self)
        return engine.decode(codes)


# Returns probabilities, decisions × actions, or simply an action for each decision.
Policy = Callable[[Decisions], ArrayLike]

# A policy for each player.
Lineup = Sequence[Policy]


class Model(Protocol):
    """A Stable-Baselines3 model, which this layer cannot import."""

    def predict(self, observation: Any) -> Any: ...


# What the public functions take for a policy, and for one in each role.
Player = Policy | str | PathLike[str] | Model
Players = Player | Mapping[str, Player]


def decisions_at(engine: Engine, codes: Codes) -> Decisions:
    """The decisions in states where a player is to move."""
    return Decisions(engine, codes, engine.movers(codes), engine.masks(codes))


def decisions_at_once(game: Game) -> int:
    """How many decisions to ask a policy about, so that its answer takes little memory."""
    return max(1, _NUMBERS_PER_ANSWER // int(game.num_actions))


def positions(decisions: Decisions) -> tuple[Engine, Codes]:
    """The full states behind decisions, which a game of hidden information withholds."""
    if not decisions._engine.game.perfect_information:
        raise InputError("this game has hidden information: a policy may read observations only.")
    return decisions._engine, decisions._codes


def require_perfect_information(game: Game, searcher: str) -> None:
    """Refuse a game in which searching would be cheating."""
    if not game.perfect_information:
        raise InputError(
            f"{searcher} searches from the whole state, so in a game of hidden information it "
            "would see what its player may not. Use a policy that reads observations, such as a "
            "`train` run's."
        )


def samples(policy: Policy) -> bool:
    """Whether a policy declares, by `samples = True`, that each answer is a random draw.

    One answer then says little about how it plays, so no figure about it can be exact.
    """
    return getattr(policy, "samples", False) is True


def on_forced(policy: Policy) -> Callable[[Decisions], object] | None:
    """What a policy with a memory wants called at forced moves, which may show it something."""
    return getattr(policy, "on_forced", None)


def generator_for(decisions: Decisions) -> np.random.Generator:
    """What a policy that samples draws from: the stream of the games, which is seeded and saved."""
    if decisions._rng is None:
        raise InputError(
            "a policy that samples cannot be evaluated exactly. If yours calls one, such as mcts, "
            "give it the attribute `samples = True`."
        )
    return decisions._rng


def memory_for(
    policy: Policy, decisions: Decisions, shape: tuple[int, ...]
) -> tuple[NDArray[np.float32], tuple[Ints, Ints]]:
    """An array for a policy to update in place, and the index of each decision's part of it."""
    if decisions._memories is None:
        raise InputError(
            "this policy remembers its game, so it cannot answer for a position by itself. Let it "
            "play whole games, as in `evaluate` or as an environment's `opponents`. In your own "
            "loop, step a Stable-Baselines3 model with its `predict`."
        )
    memories, rows = decisions._memories
    return memories.of(policy, shape), (rows, decisions.players)


def game_rows(decisions: Decisions) -> Ints:
    """The row of each decision's game, in the batch that it came from."""
    assert decisions._memories
    return decisions._memories[1]


def codes_in(engine: Engine, decisions: Decisions) -> Codes:
    """The states behind decisions in `engine`'s encoding, whichever engine dealt them.

    This is for oracles and measurements. It shows hidden states, so no other policy may use it.
    """
    source, codes = decisions._engine, decisions._codes
    return codes if source is engine else engine.adopt(source, codes)


def decisions_in(engine: Engine, decisions: Decisions) -> Decisions:
    """The same decisions of the same games, as another engine observes them."""
    codes, players, masks = codes_in(engine, decisions), decisions.players, decisions.masks
    return Decisions(engine, codes, players, masks, decisions._rng, decisions._memories)


def whole_states(decisions: Decisions) -> tuple[Game, list[State]]:
    """The game and the states behind decisions, for code that itself withholds what is hidden."""
    return decisions._engine.game, decisions._engine.decode(decisions._codes)


def afterstates(engine: Engine, decisions: Decisions) -> tuple[Ints, Ints, Codes]:
    """For every legal move: its decision's row, its action, and the position that it leads to."""
    rows, actions = np.divmod(np.flatnonzero(decisions.masks), decisions.masks.shape[1])
    return rows, actions, engine.step(codes_in(engine, decisions)[rows], actions)


def uniform(allowed: Bools) -> Floats:
    """Equal probabilities over each row's allowed actions."""
    probabilities: Floats = allowed / allowed.sum(axis=1, keepdims=True)
    return probabilities


def random_policy(decisions: Decisions) -> Floats:
    """Uniform over the legal actions."""
    return uniform(decisions.masks)


def with_noise(policy: Policy, noise: float) -> Policy:
    """Play a random legal action with probability `noise`, else as `policy` does."""
    return _Noisy(policy, noise) if noise else policy


@dataclass(frozen=True, eq=False)
class _Noisy:
    policy: Policy
    noise: float

    @property
    def samples(self) -> bool:
        return samples(self.policy)

    @property
    def on_forced(self) -> Callable[[Decisions], object] | None:
        return on_forced(self.policy)

    def __call__(self, decisions: Decisions) -> Floats:
        own, random = probabilities(self.policy, decisions), random_policy(decisions)
        return (1 - self.noise) * own + self.noise * random


def combine(lineup: Lineup) -> Policy:
    """One policy that plays each player's decisions with that player's policy."""
    return lineup[0] if all(policy is lineup[0] for policy in lineup) else Combined(lineup)


@dataclass(frozen=True, eq=False)
class Combined:
    """What `combine` makes of players with different policies."""

    lineup: Lineup

    @property
    def samples(self) -> bool:
        return any(map(samples, self.lineup))

    @property
    def on_forced(self) -> Callable[[Decisions], object] | None:
        return self._show if any(map(on_forced, self.lineup)) else None

    def _show(self, decisions: Decisions) -> None:
        for policy, rows in _shares(self.lineup, decisions.players):
            if show := on_forced(policy):
                show(decisions[rows])

    def __call__(self, decisions: Decisions) -> Floats:
        result = np.zeros(decisions.masks.shape)
        for policy, rows in _shares(self.lineup, decisions.players):
            result[rows] = probabilities(policy, decisions[rows])
        return result


def _shares(lineup: Lineup, players: Ints) -> Iterator[tuple[Policy, Ints]]:
    """Each distinct policy with its rows, so that a shared network runs once."""
    for policy in {id(policy): policy for policy in lineup}.values():
        rows = np.flatnonzero(np.array([seated is policy for seated in lineup])[players])
        if len(rows):
            yield policy, rows


def substitute(lineup: Lineup, player: int, policy: Policy) -> list[Policy]:
    """The lineup with one player's policy replaced."""
    return [policy if index == player else seated for index, seated in enumerate(lineup)]


def probabilities(policy: Policy, decisions: Decisions) -> Floats:
    """Ask a policy, and refuse an answer that is not a distribution over the legal actions."""
    return _as_distributions(np.asarray(policy(decisions)), decisions)


def _is_actions(answer: NDArray[Any], decisions: Decisions) -> bool:
    return answer.shape == (len(decisions),) and answer.dtype.kind in "iub"


def _as_distributions(answer: NDArray[Any], decisions: Decisions) -> Floats:
    if _is_actions(answer, decisions):
        answer = answer[:, None] == np.arange(decisions.masks.shape[1])
    if answer.shape != decisions.masks.shape or answer.dtype.kind not in "iubf":
        raise InputError(
            "a policy must return an action for each decision, or probabilities of shape "
            f"{decisions.masks.shape} (decisions × actions), not {answer.dtype} of {answer.shape}."
        )
    answer = answer.astype(np.float64, copy=False)
    totals = answer.sum(axis=1, keepdims=True)
    if not (np.all(np.abs(totals - 1) <= _SUM_TOLERANCE) and answer.min(initial=0) >= 0):
        raise InputError(
            "a policy must give each decision one of the game's actions, or probabilities that "
            "are at least 0 and sum to 1."
        )
    if np.any((answer > 0) & ~decisions.masks):
        raise InputError("a policy gave probability to an illegal action: apply decisions.masks.")
    normalised: Floats = answer / totals
    return normalised


def sample(distributions: Floats, rng: np.random.Generator) -> Ints:
    """One action from each row's distribution."""
    cumulative = distributions.cumsum(axis=1)
    thresholds = rng.random((len(distributions), 1)) * cumulative[:, -1:]
    actions: Ints = (cumulative > thresholds).argmax(axis=1)
    return actions


def has_choice(masks: Bools) -> Bools:
    """Which rows have more than one legal action."""
    several: Bools = masks.sum(axis=1) > 1
    return several


def choose(policy: Policy, decisions: Decisions, rng: np.random.Generator) -> Ints:
    """An action for each decision. The policy is not asked about forced moves."""
    actions: Ints = decisions.masks.argmax(axis=1)
    choosing = np.flatnonzero(is_choice := has_choice(decisions.masks))
    if (show := on_forced(policy)) and not is_choice.all():
        show(decisions[~is_choice])
    at_once = decisions_at_once(decisions._engine.game)
    for first in range(0, len(choosing), at_once):
        rows = choosing[first : first + at_once]
        asked = decisions[rows]
        asked._rng = rng
        answer = np.asarray(policy(asked))
        # Actions need no sampling, and the batch that plays them checks that they are legal.
        direct = _is_actions(answer, asked)
        actions[rows] = answer if direct else sample(_as_distributions(answer, asked), rng)
    return actions
