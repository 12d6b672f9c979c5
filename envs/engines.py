"""Choosing the fastest engine that a game allows, and building it once."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.checks import check_rules
from ludometer.envs.fingerprint import fingerprint
from ludometer.envs.graph_engine import GraphEngine
from ludometer.envs.loop import LoopEngine
from ludometer.envs.registry import as_game, extension, registration
from ludometer.envs.tabulation import STATE_LIMIT, tabulate
from ludometer.errors import InputError, NoOracleError
from ludometer.game import Game
from ludometer.settings import Settings

# Merely to step a game, listing more states than this is not worth the wait.
_QUICK_STATE_LIMIT = 100_000
_GAMES_REMEMBERED = 4


@dataclass
class _Memo:
    game: Game  # held so that no other object can take its id
    contents: bytes
    built: dict[str, Any] = field(default_factory=dict)


_memos: dict[object, _Memo] = {}


def memo(game: Game) -> dict[str, Any]:
    """A place to keep what was built for a game. It empties if the game's attributes change.

    Everything is built through here, so this is where a user's rules are checked on first use.
    """
    return _memo(game).built


def _memo(game: Game) -> _Memo:
    key = (type(game), repr(vars(game))) if isinstance(game, Settings) else id(game)
    held = _memos.pop(key, None)
    if held is None or held.contents != _contents(game):
        if registration(game).foreign:
            check_rules(game)
        held = _Memo(game, _contents(game))
    _memos[key] = held
    if len(_memos) > _GAMES_REMEMBERED:
        del _memos[next(iter(_memos))]
    return held


def _contents(game: Game) -> bytes:
    """Only a user's own object can change: what `make_game` returns is fixed by its settings."""
    fixed = isinstance(game, Settings) or hasattr(game, "_identity")
    return b"" if fixed else fingerprint(game)


def graph_engine_of(game: Game, limit: int = STATE_LIMIT) -> GraphEngine:
    """The game, tabulated."""
    held = _memo(game)
    if "graph" not in held.built:
        try:
            held.built["graph"] = GraphEngine(game, tabulate(game, limit))
        finally:
            # Whatever the rules did to themselves meanwhile, such as fill a cache, is no change.
            held.contents = _contents(game)
    engine: GraphEngine = held.built["graph"]
    return engine


def engine_of(game: Game) -> Engine:
    """The game's compiled engine, else its graph if that is small or already built, else a loop."""
    built = memo(game)
    if compiled := extension(game, "engine"):
        built["engine"] = built.get("engine") or compiled(game)
    elif "engine" not in built or "graph" in built:
        try:
            built["engine"] = graph_engine_of(game, _QUICK_STATE_LIMIT)
        except NoOracleError:
            built["engine"] = LoopEngine(game)
    engine: Engine = built["engine"]
    return engine


def make_batch(game: Game | str, size: int, seed: int | None = None) -> Batch:
    """`size` freshly dealt games, to be stepped together."""
    if size < 1:
        raise InputError(f"a batch needs at least 1 game, not {size}.")
    return Batch(engine_of(as_game(game)), size, np.random.default_rng(seed))
