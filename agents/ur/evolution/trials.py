"""Many filters against perfect play, all with the same dice.

Filters that seldom disagree then play mostly the same games, and the gap between them is measured
far more sharply than either's own win rate.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Final, cast

import numba
import numpy as np
from numpy.typing import NDArray

from ludometer.agents.ur.evolution.genomes import Genome
from ludometer.agents.ur.principles import Filter
from ludometer.agents.ur.scores import SOURCES, survivors
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import count, lowest
from ludometer.envs.ur.game import Ur
from ludometer.envs.ur.rules import MAX_PIECES, THROWS, Rules
from ludometer.game import OVER
from ludometer.oracle.base import Oracle
from ludometer.support.arrays import Floats, Ints

kernel = compiler(*SOURCES)

_GAMES_PER_SHARE: Final = 4096
# Knuth's linear congruential generator. Each side of each game has a stream of its own, so its
# rolls stay the same when another choice of move shifts the turns.
_MULTIPLIER: Final = np.uint64(6364136223846793005)
_INCREMENT: Final = np.uint64(1442695040888963407)

_GAME = np.dtype(
    [
        ("state", np.int64),
        ("dice", np.uint64, 2),
        ("tie_break", np.float64),
        ("principles", np.int64),
        ("seat", np.int64),
        ("regret", np.float64),
    ]
)
Games = NDArray[np.void]


def adjusted_scores(
    oracle: Oracle, genomes: list[Genome], pairs: int, rng: np.random.Generator
) -> Floats:
    """Pairs × genomes: the oracle-adjusted win rate over a pair of games, one in each seat."""
    rules = cast(Ur, oracle.engine.game).rules
    principles = np.array([Filter(genome).packed for genome in genomes])
    dice = rng.integers(2**64, size=(pairs, 2, 2), dtype=np.uint64)

    def play_share(share: NDArray[np.uint64]) -> Floats:
        # With the filters innermost, games that are still alike read the same part of the table.
        games = np.zeros((len(share), 2, len(genomes)), _GAME)
        games["state"], games["dice"] = ur.start(rules), share[:, :, None]
        games["principles"], games["seat"] = principles, np.arange(2)[:, None]
        _play(oracle, rules, games.reshape(-1))
        scores: Floats = oracle.optimal().mean() - games["regret"].mean(axis=1)
        return scores

    shares = min(pairs, -(-2 * pairs * len(genomes) // _GAMES_PER_SHARE))
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        return np.concatenate(list(pool.map(play_share, np.array_split(dice, shares))))


def _play(oracle: Oracle, rules: Rules, games: Games) -> None:
    options = np.empty(len(games) * MAX_PIECES, np.int64)
    while listed := _list_options(rules, games, options):
        _choose(rules, games, options, oracle.values(options[:listed]))


@kernel
def _list_options(rules: Rules, games: Games, options: Ints) -> int:
    """Play each game up to its next choice, and list the states that its moves lead to."""
    listed = 0
    for game in games:
        while ur.mover(game.state) != OVER:
            _, _, player, _ = ur.unpack(game.state)
            game.dice[player] = game.dice[player] * _MULTIPLIER + _INCREMENT
            uniform = (game.dice[player] >> np.uint64(32)) / 2**32
            # The roll takes the number's first four bits. The rest break ties.
            game.tie_break = uniform * THROWS % 1
            game.state = ur.after_roll(game.state, ur.roll_from(rules, uniform))
            legal = ur.actions(rules, game.state)
            if count(legal) == 1:
                game.state = ur.after_action(rules, game.state, lowest(legal))
                continue
            while legal:
                options[listed] = ur.after_action(rules, game.state, lowest(legal))
                listed += 1
                legal &= legal - 1
            break
    return listed


@kernel
def _choose(rules: Rules, games: Games, options: Ints, values: Floats) -> None:
    """Make each game's choice among its listed options, and add up what the filter gives away."""
    end = 0
    for game in games:
        player, legal = ur.mover(game.state), ur.actions(rules, game.state)
        if player == OVER:
            continue
        first, end = end, end + count(legal)
        best = first
        for option in range(first + 1, end):
            best = option if values[option, player] > values[best, player] else best
        chosen = best
        if player == game.seat:
            kept = survivors(rules, game.principles, game.state)
            ties = count(kept)
            for tie in range(ties):
                option = first + count(legal & (1 << lowest(kept)) - 1)
                game.regret += (values[best, player] - values[option, player]) / ties
                chosen = option if tie == int(game.tie_break * ties) else chosen
                kept &= kept - 1
        game.state = options[chosen]
