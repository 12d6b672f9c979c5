"""A game whose rules have been checked, with its engine and its oracle, each built once."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, cast

from ludometer.engine import Engine
from ludometer.envs import bounds
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.limits import (
    MOST_STATES,
    OPTIONAL_STATE_LIMIT,
    QUICK_STATE_LIMIT,
    EndlessError,
    Proven,
    TooLargeError,
    UnprovenError,
)
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.registry import as_game, identify, is_fixed, make_game, registration
from ludometer.envs.validation.transcript import plays_as_now
from ludometer.game import Game
from ludometer.scale import scale_of
from ludometer.support.errors import NoOracleError
from ludometer.support.pool import Pool
from ludometer.support.user_code import watch_imports

if TYPE_CHECKING:
    from ludometer.oracle.base import Oracle


class PreparedGame:
    """What `prepare` returns, and what all code behind the public functions is handed."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.registration = registration(game)
        is_new, modules = self.registration.external, set(sys.modules)
        outcomes = resolve_name(self.registration.checks)(game) if is_new else set()
        self.identity = identify(game)
        if is_new and is_fixed(game):
            watch_imports(modules)  # a rule may import as it runs
        self.oracle_is_required = self._could_wait_longer = False
        self._proof_effort: float | None = None
        self.proven: Proven = {}  # by a search that gave no oracle
        # A game may count some of its own states, and a refused listing raises the count.
        self._fewest_states: int = getattr(game, "_fewest_states", 1)
        self._listed: GraphEngine | None = None
        self._why_endless: str | None = None
        self._oracles_engine: Engine | None = None
        self._whole: PreparedGame | None = None  # set by `without_oracle`
        if self.registration.external and bounds.may_be_loose(scale_of(game), outcomes):
            self._fit_bounds(outcomes)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process lists and solves the game again, or opens its table from the cache."""
        if self._whole:
            return PreparedGame.without_oracle, (self._whole,)
        game = self.game.declared if isinstance(self.game, bounds.Narrowed) else self.game
        kept = ("identity", "_fewest_states", "_proof_effort")
        return prepare, (game,), {name: getattr(self, name) for name in kept}

    def pool(self) -> Pool:
        """Worker processes that each hold a copy of this game, on the same kind of engine."""
        return Pool(self.engine, self, self.game, is_true_copy=plays_as_now(self.game))

    @property
    def engine(self) -> Engine:
        """The oracle's once there is one. Else compiled, or a graph if it is small, or a loop."""
        return self._oracles_engine or self._listed or self._quick_engine

    @property
    def listed_states(self) -> int | None:
        """The number of states, if they have all been listed."""
        return len(self._listed.graph.states) if self._listed else None

    @property
    def looks_listable(self) -> bool:
        """Whether nothing so far has shown that a listing for `oracle` would be refused."""
        hopeless = hasattr(self.game, "draw") or self._why_endless
        return not hopeless and self._fewest_states <= OPTIONAL_STATE_LIMIT

    @property
    def proof_effort(self) -> float:
        """What `allow_proof` has set. Without that, only a required oracle is worth a search."""
        return float(self.oracle_is_required) if self._proof_effort is None else self._proof_effort

    def allow_proof(self, effort: float) -> None:
        """Let the oracle of a large game without luck come from this much search, or from none."""
        found = vars(self).get("solution")
        is_proof = not isinstance(found, str | None) and found.searches
        if effort != self.proof_effort and (self._could_wait_longer or is_proof):
            self._forget_solution()
        self._proof_effort = effort

    def listed(self, limit: int | None = None, optional: bool = False) -> GraphEngine:
        """The game with every state listed. Raises `NoOracleError` if there are too many.

        Once `require_oracle` has been called, memory is the only default limit. An `optional`
        listing may be given up short of its limit.
        """
        optional |= limit is None and not self.oracle_is_required
        if limit is None:
            limit = MOST_STATES if self.oracle_is_required else OPTIONAL_STATE_LIMIT
        if self._why_endless:
            raise EndlessError(self._why_endless)
        if not self._listed:
            try:
                listing = resolve_name(self.registration.listing)
                self._listed = cast(
                    GraphEngine, listing(self.game, limit, self._fewest_states, optional)
                )
            except TooLargeError as error:
                self._fewest_states = max(self._fewest_states, error.states)
                raise
            except EndlessError as error:
                self._why_endless = str(error)
                raise
        self._listed.recipe = self._listed.recipe or partial(self.listed, MOST_STATES)
        return self._listed

    @cached_property
    def solution(self) -> "Oracle | str":
        """The oracle, or a sentence on why there is none."""
        try:
            oracle: Oracle = resolve_name(self.registration.oracle)(self)
        except NoOracleError as error:
            self._could_wait_longer = isinstance(error, TooLargeError)
            self.proven = error.proven if isinstance(error, UnprovenError) else {}
            return f"{self.identity} has no oracle: {error}"
        if isinstance(self.game, bounds.Narrowed):
            oracle.notes += (self.game.note,)
        self._oracles_engine = oracle.engine
        oracle.recipe = self.require_oracle
        if isinstance(oracle.engine, GraphEngine):
            oracle.engine.recipe = oracle.engine.recipe or self._engine_once_solved
        return oracle

    @property
    def oracle(self) -> "Oracle | None":
        return None if isinstance(self.solution, str) else self.solution

    def without_oracle(self) -> "PreparedGame":
        """The same game, as if it could not be solved."""
        unsolved = object.__new__(PreparedGame)  # `copy` would hand back the shared one
        vars(unsolved).update(vars(self))
        unsolved.solution = f"{self.identity} was not solved, as oracle=false."
        unsolved._whole = self
        unsolved._oracles_engine, unsolved._could_wait_longer = None, False
        return unsolved

    def require_oracle(self) -> "Oracle":
        """The oracle, or a refusal that points to what still works."""
        if self._could_wait_longer and not self.oracle_is_required:
            self._forget_solution()
        self.oracle_is_required = True
        if isinstance(self.solution, str):
            raise NoOracleError(
                f"{self.solution} `analyse` estimates the skill score without one, and `evaluate` "
                "takes other opponents, such as opponents=random."
            )
        return self.solution

    def _forget_solution(self) -> None:
        del self.solution
        self._oracles_engine, self._could_wait_longer, self.proven = None, False, {}

    def _fit_bounds(self, outcomes: set[float]) -> None:
        """Narrow loose bounds, which takes a listing. These `outcomes` are known without one."""
        declared = scale_of(self.game)
        # Only a loose lower bound costs digits, so only that is worth a long wait.
        costly = bounds.narrowed(declared, outcomes).low != declared.low
        with suppress(NoOracleError):
            listed = self.listed(OPTIONAL_STATE_LIMIT if costly else QUICK_STATE_LIMIT)
            outcomes = bounds.all_outcomes(self.game, listed.graph)
            if (scale := bounds.narrowed(declared, outcomes)) != declared:
                self.game = bounds.Narrowed(self.game, scale)
                self._listed = type(listed)(self.game, bounds.rescaled(self.game, listed.graph))
                self.listed()
        bounds.require_digits(scale_of(self.game), outcomes)

    def _engine_once_solved(self) -> Engine:
        return self.require_oracle().engine

    @cached_property
    def _quick_engine(self) -> Engine:
        if self.registration.engine:
            compiled: Engine = resolve_name(self.registration.engine)(self.game)
            return compiled
        try:
            return self.listed(QUICK_STATE_LIMIT)
        except NoOracleError:
            return LoopEngine(self.game)


class Playable(Protocol):
    """`Rules`, which lie in a later layer."""

    def play(self) -> Any: ...


AnyGame: TypeAlias = Game | Playable | str | PreparedGame


def prepare(game: AnyGame) -> PreparedGame:
    """Check a game's rules. Pass the result in the game's place, and it is solved only once.

    Every public function calls this. Your own game object may change between calls, so it is
    prepared afresh each time. What `make_game` returns cannot, so the latest few are kept.
    """
    if isinstance(game, PreparedGame):
        return game
    game = make_game(game) if isinstance(game, str) else as_game(game)
    return _prepare_fixed(game) if is_fixed(game) else PreparedGame(game)


_prepare_fixed: Callable[[Any], PreparedGame] = lru_cache(maxsize=4)(PreparedGame)
