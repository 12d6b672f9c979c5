"""Many games in progress, stepped together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ludometer.engine import Engine
from ludometer.game import OVER, Game, State, horizon_of, move_cap
from ludometer.policy import Decisions, Memories
from ludometer.scale import scale_of
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot, nest, part
from ludometer.support.errors import IllegalActionError
from ludometer.support.seeding import restore_generator, save_generator

# Ends games that have no cap of their own but whose players never finish them.
SAFETY_CAP = 100_000
# A game is stopped after this many usual games' moves, and a few more. A cap ends it in any case.
_USUAL_GAMES, _USUAL_GAMES_IF_CAPPED, _SPARE_MOVES = 20, 100, 100


def move_limit(game: Game, usual: float = 100) -> int:
    """The moves after which to stop a game that seems to stall, if games take about `usual`."""
    cap = move_cap(game)
    patience = round(usual * (_USUAL_GAMES_IF_CAPPED if cap else _USUAL_GAMES)) + _SPARE_MOVES
    return min(patience, cap or SAFETY_CAP)


class Batch:
    """Games stepped as arrays; make one with `ludometer.envs.make_batch`.

    Chance is played automatically, so each game either awaits a player or is over. `movers`,
    `masks`, `lengths` (moves by players, forced ones included) and `capped` hold a row per game,
    are updated in place, and are for reading only. `rows` is an array of distinct row numbers.

    A game that reaches `longest` moves is capped, as one that reaches its own `max_moves` is.
    """

    def __init__(
        self,
        engine: Engine,
        size: int,
        rng: np.random.Generator,
        longest: int | None = None,
        starts: Codes | None = None,
        moves_made: int | Ints = 0,
    ) -> None:
        """With `starts`, the games go on from those states, which `moves_made` moves reached."""
        self._engine = engine
        self._rng = rng
        cap = move_cap(engine.game)
        self._cap = min(cap or SAFETY_CAP, longest) if longest else cap or SAFETY_CAP
        # A listed game's states count their own moves, and leave no action once those run out.
        self._may_run_out = bool(cap) and starts is not None
        self._horizon = horizon_of(engine.game)
        self._codes = engine.start(size)
        self.movers: Ints = np.zeros(size, np.int64)
        self.masks: Bools = np.zeros((size, engine.game.num_actions), np.bool_)
        self.lengths: Ints = np.zeros(size, np.int64)
        self.capped: Bools = np.zeros(size, np.bool_)
        self._memories = Memories(size, len(engine.game.roles))
        if starts is None:
            self.reset(np.arange(size))
        else:
            self.lengths[:] = moves_made
            self._settle(np.arange(size), starts)

    def __len__(self) -> int:
        return len(self.movers)

    def __getstate__(self) -> dict[str, Any]:
        # A game's own states may be of classes that another process cannot import.
        return vars(self) | {"_codes": self._engine.pack(self._codes)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _codes=state["_engine"].unpack(state["_codes"]))

    @property
    def stopped(self) -> Bools:
        """Not public: the capped games that their own rules would have let go on."""
        stopped: Bools = self.capped & (self.lengths >= self._cap)
        return stopped & (self._cap != move_cap(self._engine.game))

    def reset(self, rows: Ints) -> None:
        """Deal new games. One may be over at once, with no move made."""
        if not len(rows):
            return
        self.lengths[rows] = 0
        self._memories.forget(rows)
        self._settle(rows, self._engine.start(len(rows)))

    def step(self, rows: Ints, actions: ArrayLike) -> None:
        """Play one action in each of these games. If any is illegal, none is played."""
        legal_actions = require_legal(self.masks, rows, actions)
        after = self._engine.by_rows(self._after, rows, legal_actions)
        self.lengths[rows] += 1
        self._settle(rows, after)

    def decisions(self, rows: Ints) -> Decisions:
        """What a policy needs to move in these unfinished games."""
        codes, masks = self._codes.take(rows, axis=0), self.masks.take(rows, axis=0)
        memories = self._memories, np.asarray(rows)
        return Decisions(self._engine, codes, self.movers[rows], masks, self._rng, memories)

    def observe(self, rows: Ints, players: Ints) -> Observations:
        """Each game as the matching player sees it."""
        codes = self._codes.take(rows, axis=0)
        return self._engine.by_rows(self._engine.observe, codes, players)

    def outcomes(self, rows: Ints) -> Floats:
        """Results in the game's own units, games × players.

        An unfinished game gives 0, and a capped one the lowest outcome.
        """
        game = self._engine.game
        if not (scale := scale_of(game)).in_points:
            return self.scaled_outcomes(rows)
        outcomes, capped = np.zeros((len(rows), len(game.roles))), self.capped[rows]
        outcomes[capped] = scale.low
        ended = np.flatnonzero((self.movers[rows] == OVER) & ~capped)
        # The rules are asked again, as scaling there and back would not give their exact numbers.
        states = self._engine.decode(self._codes.take(np.asarray(rows)[ended], axis=0))
        for place, state in zip(ended, states, strict=True):
            outcomes[place] = list(game.outcome(state))
        return outcomes

    def scaled_outcomes(self, rows: Ints) -> Floats:
        """Not public: results from 0 to 1. Zero for a game that is unfinished or capped."""
        outcomes = self._engine.outcomes(codes := self._codes.take(rows, axis=0))
        if horizon := self._horizon:
            drawn = (self.lengths[rows] >= horizon.moves) & (self._engine.movers(codes) != OVER)
            outcomes[drawn] = scale_of(self._engine.game).share(horizon.outcome)
        return outcomes

    def state(self, row: int) -> State:
        """One game's state, as its `Game` knows it."""
        return self._engine.decode(self._codes[row : row + 1])[0]

    def snapshot(self) -> Snapshot:
        """Everything needed to carry on from here, as plain arrays."""
        games = nest("games", self._engine.pack(self._codes))
        games |= nest("memories", self._memories.snapshot())
        return games | {"lengths": self.lengths.copy(), "rng": save_generator(self._rng)}

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot of a batch of the same game and size."""
        self.lengths[:] = snapshot["lengths"]
        self._memories.restore(part("memories", snapshot))
        restore_generator(self._rng, snapshot["rng"])
        self._place(np.arange(len(self)), self._engine.unpack(part("games", snapshot)))

    def _after(self, rows: Ints, actions: Ints) -> Codes:
        return self._engine.step_over(self._codes.take(rows, axis=0), actions)

    def _settle(self, rows: Ints, codes: Codes) -> None:
        self._place(rows, self._engine.settle(codes, self._rng))

    def _place(self, rows: Ints, codes: Codes) -> None:
        movers, masks = self._engine.movers(codes), self._engine.by_rows(self._engine.masks, codes)
        if self._horizon:
            drawn = self.lengths[rows] >= self._horizon.moves
            movers[drawn], masks[drawn] = OVER, False
        capped = (self.lengths[rows] >= self._cap) & (movers != OVER)
        if self._may_run_out:
            capped |= ~masks.any(axis=1) & (movers != OVER)
        if capped.any():
            movers[capped], masks[capped] = OVER, False
        self._codes[rows] = codes
        self.movers[rows], self.masks[rows], self.capped[rows] = movers, masks, capped


def is_legal(masks: Bools, rows: Ints, actions: Ints) -> Bools:
    """Whether each action is allowed by its row's mask."""
    in_range = (actions >= 0) & (actions < masks.shape[1])
    legal: Bools = in_range & masks[rows, actions * in_range]
    return legal


def as_actions(actions: ArrayLike, count: int) -> Ints:
    """Exactly `count` whole numbers, as an array."""
    given = np.asarray(actions)
    if given.shape != (count,) or (count and given.dtype.kind not in "iu"):
        raise IllegalActionError(f"expected {count} whole-number action(s), not {actions!r}.")
    return given.astype(np.int64, copy=False)


def require_legal(masks: Bools, rows: Ints, actions: ArrayLike) -> Ints:
    """The actions as an array, or an error that names the first illegal one."""
    chosen = as_actions(actions, len(rows))
    legal = is_legal(masks, rows, chosen)
    if not legal.all():
        first = legal.argmin()
        allowed = np.flatnonzero(masks[rows[first]]).tolist()
        raise IllegalActionError(f"action {chosen[first]} is illegal here. Legal: {allowed}.")
    return chosen
