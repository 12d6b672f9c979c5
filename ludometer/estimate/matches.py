"""Measuring one lineup as sharply as its budget allows."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from ludometer.agents.policies.value_network import ValueNetwork
from ludometer.batch import Batch
from ludometer.engine import Engine
from ludometer.envs.engines.chance import tally
from ludometer.estimate.weighing import Score
from ludometer.game import CHANCE
from ludometer.measure.intervals import Rate
from ludometer.measure.matches import Playouts, play_batch
from ludometer.policy import Decisions, Lineup, codes_in, combine
from ludometer.scale import Scale, scale_of
from ludometer.support.arrays import Floats, Ints
from ludometer.support.seeding import generator

FIRST_DEAL, _LARGEST_DEAL = 128, 8192
_REPLAYS = 4
_FEWEST_GAMES_TO_ADJUST = 200


@dataclass(frozen=True)
class Sampling:
    """A match ends after `games` games, or after the deal in which it uses up its `moves`.

    Every match of one `purpose` gets the same random numbers for chance, and so the same deals.
    """

    engine: Engine
    seed: int
    purpose: str
    games: int
    moves: float
    # A game that goes on longer is stopped. It counts as a loss for all, but might have been a win.
    longest: int
    first_deal: int = FIRST_DEAL

    def play(
        self, lineup: Lineup, network: ValueNetwork | None, advance: Callable[[float], None]
    ) -> list[Score]:
        """Each player's score. With a value network, the luck that it can see is taken out."""
        played = moves = 0
        deals, lucks = list[Playouts](), list[Floats]()
        for number in count():
            size = min(max(played, self.first_deal), _LARGEST_DEAL, self.games - played)
            deal, luck = self._deal(lineup, network, number, size)
            deals.append(deal)
            lucks.append(luck)
            played, moves = played + size, moves + int(deal.lengths.sum())
            if (
                played == self.games
                or moves * (1 + min(1, _LARGEST_DEAL / played) / 2) > self.moves
            ):
                break
        advance(1)
        games, scale = Playouts.join(deals), scale_of(self.engine.game)
        by_player = zip(games.outcomes.T, np.concatenate(lucks).T, strict=True)
        return [_score(*own, games.stopped.mean(), scale) for own in by_player]

    def _deal(
        self, lineup: Lineup, network: ValueNetwork | None, number: int, size: int
    ) -> tuple[Playouts, Floats]:
        chance, choices, replays = (
            generator(self.seed, self.purpose, stream, number)
            for stream in ("chance", "choices", "replays")
        )
        batch = Batch(self.engine, size, chance, self.longest)
        if network is None:
            return play_batch(batch, combine(lineup), choices), np.zeros((size, len(lineup)))
        luck = _Luck(batch, network, replays)
        return play_batch(batch, combine(lineup), choices, luck.expect), luck.totals()


class _Luck:
    """The value of where chance led, less that of where it led when replayed.

    The two are drawn alike, so the mean is 0 however wrong the network is.
    """

    def __init__(self, batch: Batch, network: ValueNetwork, rng: np.random.Generator) -> None:
        self._batch, self._network, self._rng = batch, network, rng
        self._totals = np.zeros((len(batch), len(network.engine.game.roles)))
        # The games in which chance follows the latest move.
        self._pending = np.empty(0, np.int64)

    def expect(self, rows: Ints, decisions: Decisions, actions: Ints) -> None:
        """Replay the chance that will follow these moves."""
        engine, totals = self._network.engine, self.totals()
        after = engine.step(codes_in(engine, decisions), actions)
        if (by_chance := engine.movers(after) == CHANCE).any():
            self._pending = rows[by_chance]
            again = tally(engine, after[by_chance], _REPLAYS, self._rng)
            totals[self._pending] -= again.average(self._network.values(again.codes))

    def totals(self) -> Floats:
        """Games × players, over the moves that have been made."""
        rows, self._pending = self._pending, self._pending[:0]
        if len(rows):
            reached = codes_in(self._network.engine, self._batch.decisions(rows))
            self._totals[rows] += self._network.values(reached)
        return self._totals


def _score(outcomes: Floats, luck: Floats, stopped: float, scale: Scale) -> Score:
    figure = Rate.counted(outcomes, scale).figure
    if len(outcomes) >= _FEWEST_GAMES_TO_ADJUST and luck.std() > 0 and outcomes.std() > 0:
        slope = np.cov(outcomes, luck)[0, 1] / luck.var(ddof=1)
        adjusted = Rate.adjusted(outcomes - slope * luck, scale).figure
        narrower = adjusted.high - adjusted.low < 0.9 * (figure.high - figure.low)
        figure = adjusted if narrower and 0 <= adjusted.low <= adjusted.high <= 1 else figure
    high = min(figure.high + float(stopped), 1)
    return Score(figure.value, figure.low, high, float(outcomes.std()))
