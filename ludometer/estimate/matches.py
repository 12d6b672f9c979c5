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
from ludometer.game import CHANCE, OVER
from ludometer.measure.intervals import Rate
from ludometer.playout import turns
from ludometer.policy import Lineup, choose, codes_in, combine
from ludometer.scale import Scale, scale_of
from ludometer.support.arrays import Bools, Floats, Ints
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
        deals: list[tuple[Floats, Floats, Bools]] = []
        for number in count():
            size = min(max(played, self.first_deal), _LARGEST_DEAL, self.games - played)
            batch, luck = self._deal(lineup, network, number, size)
            deals.append((batch.scaled_outcomes(np.arange(size)), luck, batch.movers != OVER))
            played, moves = played + size, moves + int(batch.lengths.sum())
            if (
                played == self.games
                or moves * (1 + min(1, _LARGEST_DEAL / played) / 2) > self.moves
            ):
                break
        advance(1)
        outcomes, luck, stopped = map(np.concatenate, zip(*deals, strict=True))
        scale = scale_of(self.engine.game)
        return [_score(*own, stopped.mean(), scale) for own in zip(outcomes.T, luck.T, strict=True)]

    def _deal(
        self, lineup: Lineup, network: ValueNetwork | None, number: int, size: int
    ) -> tuple[Batch, Floats]:
        chance, choices, replays = (
            generator(self.seed, self.purpose, stream, number)
            for stream in ("chance", "choices", "replays")
        )
        engine, batch, policy = self.engine, Batch(self.engine, size, chance), combine(lineup)
        luck, drawn = np.zeros((size, len(lineup))), np.empty(0, np.int64)

        def decide(rows: Ints) -> Ints:
            nonlocal drawn
            decisions = batch.decisions(rows)
            actions = choose(policy, decisions, choices)
            if network:
                after = engine.step(codes_in(engine, decisions), actions)
                by_chance = engine.movers(after) == CHANCE
                drawn = rows[by_chance]
                # Luck is the value of where chance led, less that of where it led when replayed.
                # The two are drawn alike, so its mean is 0 however wrong the network is.
                if len(drawn):
                    again = tally(engine, after[by_chance], _REPLAYS, replays)
                    luck[drawn] -= again.average(network.values(again.codes))
            return actions

        def endless(rows: Ints) -> Bools:
            return batch.lengths[rows] >= self.longest

        for _ in turns(batch, decide, pause=endless):
            if network and len(drawn):
                luck[drawn] += network.values(codes_in(engine, batch.decisions(drawn)))
        return batch, luck


def _score(outcomes: Floats, luck: Floats, stopped: float, scale: Scale) -> Score:
    figure = Rate.counted(outcomes, scale).figure
    if len(outcomes) >= _FEWEST_GAMES_TO_ADJUST and luck.std() > 0 and outcomes.std() > 0:
        slope = np.cov(outcomes, luck)[0, 1] / luck.var(ddof=1)
        adjusted = Rate.adjusted(outcomes - slope * luck, scale).figure
        narrower = adjusted.high - adjusted.low < 0.9 * (figure.high - figure.low)
        figure = adjusted if narrower and 0 <= adjusted.low <= adjusted.high <= 1 else figure
    high = min(figure.high + float(stopped), 1)
    return Score(figure.value, figure.low, high, float(outcomes.std()))
