"""Picking the positions to show, from a ledger of mistakes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from pydantic import TypeAdapter

from ludometer.engine import Engine
from ludometer.envs.registry import registration
from ludometer.envs.validation.commentary import ask_each
from ludometer.figure import Figure, exact
from ludometer.game import State
from ludometer.measure.play_statistics.mistakes import in_words
from ludometer.measure.regret.ledger import Ledger
from ludometer.measure.regret.records import Slip
from ludometer.scale import scale_of
from ludometer.support.arrays import Floats, Ints

_SHOWN, _CANDIDATES = 3, 50
# A slip that a sample shows less often than this may be no habit at all.
_FEWEST_SIGHTINGS = 3
# Times a game. An exact ledger holds blunders that nobody would ever see.
_RAREST_BLUNDER = 1e-4


def costliest(ledger: Ledger, engine: Engine) -> list[Slip]:
    """The slips that add most to the regret, each in a different position.

    The largest of many noisy counts are too high, so half of a sample picks and half measures.
    """
    firsts, slips = _distinct(ledger, engine)
    picking_games, rates = 0, ledger.rates
    if ledger.sample:
        picking_games = ledger.sample.size // 2
        rates = (ledger.sample.games < picking_games).astype(np.float64)
    often = np.bincount(slips, rates)
    losses = often * ledger.costs[firsts]
    eligible = np.flatnonzero(often >= (_FEWEST_SIGHTINGS if ledger.sample else 0))

    def candidates() -> Iterator[Slip]:
        # Under `max_moves`, one position is listed once for each number of moves that reaches it.
        seen = set()
        for slip in _largest(losses, eligible):
            per_game = ledger.frequency(slips == slip, picking_games)
            found = _slip(ledger, engine, firsts[slip], per_game)
            if found.position not in seen:
                seen.add(found.position)
                yield found

    return list(islice(candidates(), _SHOWN))


def blunder(ledger: Ledger, engine: Engine) -> Slip | None:
    """The slip that costs most at one stroke, of those that are not vanishingly rare."""
    firsts, slips = _distinct(ledger, engine)
    met = np.bincount(slips, ledger.rates) >= (0 if ledger.sample else _RAREST_BLUNDER)
    worst = _largest(ledger.costs, firsts[met])
    return _slip(ledger, engine, worst[0], None) if len(worst) else None


def _distinct(ledger: Ledger, engine: Engine) -> tuple[Ints, Ints]:
    """A slip is a position and an action. Each one's first row, and each row's slip."""
    keys = ledger.places * engine.game.num_actions + ledger.actions
    _, firsts, slips = np.unique(keys, return_index=True, return_inverse=True)
    return firsts, slips


def _largest(amounts: Floats, among: Ints) -> Ints:
    return among[np.argsort(-amounts[among], kind="stable")[:_CANDIDATES]]


def _slip(ledger: Ledger, engine: Engine, row: int, per_game: Figure | None) -> Slip:
    game, place = engine.game, ledger.places[row]
    best, played = int(ledger.best[place]), int(ledger.actions[row])
    cost = exact(scale_of(game).number(ledger.costs[row], "difference"))

    def worded(_: int, state: State) -> Slip:
        _, position, right, wrong = in_words(game, state, best, played)
        pictured = not registration(game).external
        plain = TypeAdapter(type(state)).dump_python(state, mode="json") if pictured else None
        return Slip(position, plain, right, wrong, cost, per_game)

    return ask_each(engine, ledger.codes[place : place + 1], worded)[0]
