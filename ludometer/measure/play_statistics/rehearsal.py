"""A few random games before the long work, to find bugs in the rules' words."""

import numpy as np

from ludometer.batch import move_limit
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.validation.commentary import ask_each, checked_stats
from ludometer.game import Game, render
from ludometer.measure.play_statistics.naming import Offers
from ludometer.measure.play_statistics.watching import Table
from ludometer.policy import random_policy

_GAMES, _KEEP = 32, 0.25


def rehearse(game: Game) -> float:
    """The games' mean length. Raises `RulesError` for a bug in `stats`, `describe` or `render`."""
    engine = LoopEngine(game)
    table = Table(engine, move_limit(game), np.random.default_rng(0))
    games = table.watch(random_policy, _GAMES, keep=_KEEP)
    checked_stats(engine, games.endings)
    Offers.at(engine, games.sample.codes)
    ask_each(engine, games.sample.codes, lambda _, state: render(game, state, game.mover(state)))
    return float(games.lengths.mean())
