"""Bounds on the values of positions, within a budget."""

import threading
from collections.abc import Iterator
from time import thread_time
from typing import NamedTuple

import numpy as np

from ludometer.engine import Engine
from ludometer.envs.engines.limits import UnprovenError
from ludometer.game import CHANCE, OVER, move_cap, player_of, role_names
from ludometer.interests import kind_of, sides_of
from ludometer.oracle.proof import search
from ludometer.oracle.proof.rows import RowSearch
from ludometer.oracle.proof.search import DEEPEST, DEPTH, PAUSE, QUESTION, SLOTS, STEPS, Line
from ludometer.oracle.proof.states import StateSearch
from ludometer.policy import sample
from ludometer.rules.engine import RulesEngine
from ludometer.scale import scale_of
from ludometer.support.arrays import Bools, Codes, Floats
from ludometer.support.resources import available_memory
from ludometer.support.terminal import activity

# Steps are the budget, so that results repeat. Only rules that are far slower than usual first
# run out of CPU seconds, of which an effort under 1 has as many as 1 does.
_SECONDS_PER_EFFORT = 100
_BYTES_PER_EFFORT, _SHARE_OF_MEMORY = 2**29, 0.25
_TRIAL_GAMES, _TRIAL_MOVES = 32, 500

_NOT_FOR_A_PROOF = {
    search.LUCK: "A search for a proof met a move of chance.",
    search.OTHER_SUM: (
        "A search for a proof met an ending whose outcomes do not add up as the others' do, such "
        "as a game that `max_moves` stops."
    ),
}


class Sides(NamedTuple):
    """Each player's outcome is its offset, plus its sign times the first player's outcome."""

    offsets: Floats
    signs: Floats

    def outcomes(self, values: Floats) -> Floats:
        """Values × players."""
        return (self.offsets + self.signs * values[:, None]).clip(0, 1)


def find_sides(engine: Engine) -> Sides | None:
    """As random games show them. None unless those have no luck, and one side or two opposed."""
    outcomes, rounding = [], scale_of(engine.game).rounding
    for codes, ended in _random_play(engine):
        if (engine.movers(codes) == CHANCE).any():
            return None
        outcomes.append(engine.outcomes(codes[ended]))
    if not len(endings := np.concatenate(outcomes)):
        return None
    is_duel = kind_of(endings, rounding) == "duel"
    sides = np.arange(2) if is_duel else sides_of(endings, rounding)
    signs = np.where(sides == sides[0], 1.0, -1.0)
    found = Sides(endings[0] - signs * endings[0, 0], signs)
    return found if np.abs(found.outcomes(endings[:, 0]) - endings).max() <= rounding else None


def _random_play(engine: Engine) -> Iterator[tuple[Codes, Bools]]:
    """The positions of a few games after each move, and which of them have ended."""
    codes, rng = engine.start(_TRIAL_GAMES), np.random.default_rng(0)
    for moves in range(_TRIAL_MOVES):
        ended = (engine.movers(codes) == OVER) | (moves == move_cap(engine.game))
        yield codes, ended
        if not len(codes := codes[~ended]):
            return
        codes = engine.step(codes, sample(engine.masks(codes).astype(np.float64), rng))


class Prover:
    """Work is counted in units of effort. A search that passes `limit` raises `UnprovenError`.

    With no `limit`, each position may take `effort` by itself, and at least 1.
    """

    def __init__(self, engine: Engine, sides: Sides, effort: float) -> None:
        self.engine, self.sides, self.effort = engine, sides, effort
        self.limit: float | None = None
        line = _empty_line(sides, scale_of(engine.game).rounding)
        room = int(min(_BYTES_PER_EFFORT * max(effort, 1), _SHARE_OF_MEMORY * available_memory()))
        self._search: RowSearch | StateSearch
        if isinstance(engine, RulesEngine):
            usual = np.concatenate([codes for codes, _ in _random_play(engine)])
            self._search = RowSearch(engine.game, line, room, usual)
        else:
            self._search = StateSearch(engine, line, room)
        self._lock, self._seconds = threading.Lock(), 0.0
        self.bounds(engine.start(1), np.zeros(1))
        self._seconds = 0.0  # compiling is no part of the budget

    @property
    def steps(self) -> int:
        """The moves that the rules have made, and the positions asked about."""
        return int(self._search.line.tally[STEPS])

    @property
    def spent(self) -> float:
        by_time = self._seconds / _SECONDS_PER_EFFORT * min(self.effort, 1)
        return max(self.steps / self._search.steps_per_effort, by_time)

    def values(self, codes: Codes) -> Floats:
        """The first player's, under perfect play."""
        return self.bounds(codes, np.full(len(codes), np.nan))[0]

    def bounds(self, codes: Codes, targets: Floats) -> tuple[Floats, Floats]:
        """Lows and highs of `values`, where the low reaches its target or the high does not."""
        lows, highs = np.empty((2, len(codes)))
        with self._lock, activity() as show:
            tally, question, limit = self._search.line.tally, -1, 0.0
            tally[QUESTION] = tally[DEPTH] = 0
            while (stop := self._go_on(codes, targets, lows, highs)) == search.PAUSED:
                if tally[QUESTION] != question:
                    question, limit = (
                        tally[QUESTION],
                        self.limit or self.spent + max(self.effort, 1),
                    )
                if self.spent >= limit:
                    break
                tally[PAUSE] = self.steps + self._search.steps_per_pause
                show(f"Searching for a proof: {self.steps:,} steps so far")
        if stop:
            raise self._failure(stop)
        return lows, highs

    def _go_on(self, codes: Codes, targets: Floats, lows: Floats, highs: Floats) -> int:
        started = thread_time()
        stop = self._search.answer(codes, targets, lows, highs)
        self._seconds += thread_time() - started
        return stop

    def _failure(self, stop: int) -> UnprovenError:
        """With what is proven of the start, unless the game has turned out to be another kind."""
        if stop in _NOT_FOR_A_PROOF:
            return UnprovenError(_NOT_FOR_A_PROOF[stop])
        game, scale = self.engine.game, scale_of(self.engine.game)
        (low,), (high,) = self.bounds(self.engine.start(1), np.zeros(1))
        ends = [
            (min(own), max(own)) for own in self.sides.outcomes(np.array([low, high])).T.tolist()
        ]
        proven = {role: ends[player_of(game, role)] for role in role_names(game)}
        why = (
            f"A search for a proof stopped after {self.steps:,} steps, which `effort` raises."
            if stop == search.PAUSED
            else "A search for a proof met a line of play too long to follow, as when positions "
            "repeat."
        )
        if (low, high) == (0, 1):
            return UnprovenError(why)
        worth = " to ".join(map(scale.show, sorted({low, high})))
        return UnprovenError(f"{why} It proved that {game.roles[0]} can get {worth}.", proven)


def _empty_line(sides: Sides, rounding: float) -> Line:
    return Line(
        sides.offsets.tolist(),
        sides.signs.tolist(),
        rounding,
        sign=[0.0] * SLOTS,
        low=[0.0] * SLOTS,
        high=[0.0] * SLOTS,
        trait=[0] * SLOTS,
        work=[0] * SLOTS,
        path=[0] * (DEEPEST + 1),
        ends=[1] * (DEEPEST + 1),
        history=[0] * search.TRAITS,
        target=[0.0],
        tally=[0] * (PAUSE + 1),
    )
