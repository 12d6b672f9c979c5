"""Game length in turns, for games in which a player may move several times in one."""

import numpy as np

from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.graph import GraphEngine
from ludometer.envs.engines.loop import draw_chance
from ludometer.figure import Figure
from ludometer.game import CHANCE, OVER, Game, State
from ludometer.measure.intervals import mean
from ludometer.measure.matches import play_batch
from ludometer.policy import Lineup, combine, decisions_at_once
from ludometer.support.arrays import Codes, Ints
from ludometer.support.errors import RulesError
from ludometer.support.user_code import crash

# `turn_of` is plain Python, so long games get fewer deals.
_MOVES_TO_PLAY, _FEWEST_GAMES = 50_000, 200
_NO_TURN = -1


def turns_per_game(
    engine: Engine, lineup: Lineup, games: int, length: float, rng: np.random.Generator
) -> Figure | None:
    """The mean number of turns in up to `games` games, whose mean number of moves is `length`.

    None where it would say nothing: each move is a turn, or a lone player's game has no `turn_of`.
    """
    declared = hasattr(engine.game, "turn_of")
    if len(lineup) == 1 and not declared:
        return None
    # A batch's masks take a byte where a policy's answer takes eight.
    affordable = min(int(_MOVES_TO_PLAY / max(length, 1)), 8 * decisions_at_once(engine.game))
    games = min(games, max(_FEWEST_GAMES, affordable))
    batch = (_DeclaredTurns if declared else _MoversTurns)(engine, games, rng)
    play_batch(batch, combine(lineup), rng)
    if np.array_equal(batch.turns, batch.lengths):
        return None
    return mean(batch.turns.astype(np.float64), "sampled")


class _MoversTurns(Batch):
    """Games dealt once, in which a turn lasts until another player is to move."""

    def __init__(self, engine: Engine, size: int, rng: np.random.Generator) -> None:
        self.turns = np.zeros(size, np.int64)
        self._current = np.full(size, _NO_TURN)
        super().__init__(engine, size, rng)

    def _settle(self, rows: Ints, codes: Codes) -> None:
        super()._settle(rows, codes)
        self._count(rows, self.movers[rows])

    def _count(self, rows: Ints, turns: Ints) -> None:
        begun = (turns >= 0) & (turns != self._current[rows])
        self.turns[rows[begun]] += 1
        self._current[rows[begun]] = turns[begun]


class _DeclaredTurns(_MoversTurns):
    """Chance is played a move at a time, since it may take a whole turn from a player."""

    def _settle(self, rows: Ints, codes: Codes) -> None:
        while len(rows):
            self._place(rows, codes)
            live = self.movers[rows] != OVER
            rows, codes = rows[live], codes[live]
            self._count(rows, _turns(self._engine, codes))
            rolling = self.movers[rows] == CHANCE
            rows, codes = rows[rolling], _rolled(self._engine, codes[rolling], self._rng)


def _turns(engine: Engine, codes: Codes) -> Ints:
    if (recorded := engine.turns(codes)) is not None:
        return recorded
    return np.array([_turn_of(engine.game, state) for state in engine.decode(codes)], np.int64)


def _rolled(engine: Engine, codes: Codes, rng: np.random.Generator) -> Codes:
    if isinstance(engine, GraphEngine):
        return engine.roll(codes, rng)
    moves = [draw_chance(engine.game, state, rng) for state in engine.decode(codes)]
    return engine.step(codes, np.array(moves, np.int64))


def _turn_of(game: Game, state: State) -> int:
    try:
        turn = game.turn_of(state)  # type: ignore[attr-defined]
    except Exception as error:
        raise RulesError(f"rules bug in turn_of({state!r:.200}): {crash(error)}.") from error
    if turn is None:
        return _NO_TURN
    if not (isinstance(turn, int | np.integer) and 0 <= turn < 2**63):
        raise RulesError(
            f"rules bug in turn_of({state!r:.200}): it gave {turn!r:.200}, where a whole number "
            "from 0 or None is needed."
        )
    return int(turn)
