"""A game's rules applied to many states at once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.game import Game, State
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot
from ludometer.support.pickling import Rebuildable
from ludometer.support.threads import Array, by_rows


class Engine(Rebuildable, ABC):
    """The methods of `Game` over arrays of encoded states.

    An engine holds no game in progress and only `step_over` changes its arguments, though `settle`
    may return its own. It trusts its caller: `Batch` checks that actions are legal.

    Codes are any array with a state in each row. Callers never look inside them or at their type:
    they go by `compiled`, `chance_follows_moves`, `keys` and `numbering`.
    """

    # Whether stepping never calls rules in Python, so that it costs little beside a network.
    compiled: bool = True
    # False promises that all chance comes before the first move.
    chance_follows_moves: bool = True

    def __init__(self, game: Game) -> None:
        self.game = game
        self.observation_size: int = len(game.observe(game.start(), 0))

    @abstractmethod
    def encode(self, states: Sequence[State]) -> Codes:
        """The codes of the game's own states."""

    @abstractmethod
    def decode(self, codes: Codes) -> list[State]:
        """The inverse of `encode`."""

    @abstractmethod
    def movers(self, codes: Codes) -> Ints:
        """Per state: a player's index, `CHANCE` or `OVER`."""

    @abstractmethod
    def masks(self, codes: Codes) -> Bools:
        """Legal actions, states × actions. All false where no player is to move."""

    @abstractmethod
    def step(self, codes: Codes, actions: Ints) -> Codes:
        """The states just after these legal actions, before any chance move."""

    @abstractmethod
    def settle(self, codes: Codes, rng: np.random.Generator) -> Codes:
        """Play chance moves until a player is to move or the game is over.

        For a single state this draws from `rng` exactly as `LoopEngine` does, so one seed deals
        the same game on every engine.
        """

    @abstractmethod
    def outcomes(self, codes: Codes) -> Floats:
        """Results scaled to 0..1, states × players. Zero where the game is not over."""

    @abstractmethod
    def observe(self, codes: Codes, players: Ints) -> Observations:
        """Each state as the matching player sees it, whoever is to move."""

    def keys(self, codes: Codes) -> Sequence[Hashable]:
        """A value for each state that is equal only for equal states, from call to call."""
        return self.decode(codes)

    def numbering(self) -> Callable[[Codes], Ints]:
        """A function that gives `keys` as integers, to be compared only with its own."""
        seen: dict[Hashable, int] = {}
        return lambda codes: np.array(
            [seen.setdefault(key, len(seen)) for key in self.keys(codes)], np.int64
        )

    def numbers(self, codes: Codes) -> Ints:
        """`keys` as integers, to be compared only with each other."""
        return self.numbering()(codes)

    def routes(self, codes: Codes) -> list[Sequence[int]] | None:
        """The moves that led to each state, if this engine's codes record them."""
        return None

    def turns(self, codes: Codes) -> Ints | None:
        """The game's `turn_of` each state, with -1 for None, if this engine's codes record it."""
        return None

    def step_over(self, codes: Codes, actions: Ints) -> Codes:
        """`step`, but free to overwrite `codes`, which saves copying large states."""
        return self.step(codes, actions)

    def branch(self, codes: Codes, limits: Ints) -> tuple[Ints, Floats, Codes]:
        """For every move from these chance states: its state's row, probability and result.

        A state is left out if its moves are drawn, or are more than its limit. This version needs
        a `step` that takes chance moves too.
        """
        rows, moves, chances = [], [], []
        for row, state in enumerate([] if hasattr(self.game, "draw") else self.decode(codes)):
            possible = [(move, chance) for move, chance in self.game.chances(state) if chance > 0]
            if len(possible) <= limits[row]:
                rows += [row] * len(possible)
                moves += [move for move, _ in possible]
                chances += [chance for _, chance in possible]
        origins = np.array(rows, np.int64)
        return (
            origins,
            np.array(chances, float),
            self.step(codes[origins], np.array(moves, np.int64)),
        )

    def adopt(self, source: "Engine", codes: Codes) -> Codes:
        """Another engine's states of the same game, in this one's encoding."""
        return self.encode(source.decode(codes))

    def by_rows(self, function: Callable[..., Array], *arrays: NDArray[Any]) -> Array:
        """`function(*arrays)`, shared among the `row_threads` if this engine is safe on several.

        `function` may call any method that does not draw.
        """
        return by_rows(function, *arrays) if self.compiled else function(*arrays)

    def start(self, count: int) -> Codes:
        """`count` copies of the start state, before any chance move."""
        return np.repeat(self.encode([self.game.start()]), count, axis=0)

    def pack(self, codes: Codes) -> Snapshot:
        """The codes as plain numeric arrays."""
        return {"codes": codes.copy()}

    def unpack(self, snapshot: Snapshot) -> Codes:
        """The inverse of `pack`."""
        return snapshot["codes"].copy()


class NumberedEngine(Engine):
    """An engine whose codes are integers, one for each state, and so are their own keys."""

    def keys(self, codes: Codes) -> Sequence[Hashable]:
        keys: list[int] = codes.tolist()
        return keys

    def numbering(self) -> Callable[[Codes], Ints]:
        return np.asarray
