"""Whole games of Ur between filters or random players, in compiled code on every core."""

from concurrent.futures import ThreadPoolExecutor
from typing import Final

import numba
import numpy as np

from ludometer.agents.ur.principles import Filter
from ludometer.agents.ur.scores import SOURCES, survivors
from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur import rules as ur
from ludometer.envs.ur.bits import count, lowest
from ludometer.envs.ur.game import Ur
from ludometer.envs.ur.rules import MAX_PIECES, THROWS, Rules
from ludometer.game import OVER
from ludometer.policy import Lineup, random_policy
from ludometer.support.arrays import Floats, Ints

kernel = compiler(*SOURCES)

# Each share has a seed of its own, so results do not depend on the number of threads.
_GAMES_PER_SHARE: Final = 500


def play_compiled(
    game: Ur, lineup: Lineup, games: int, rng: np.random.Generator
) -> tuple[Floats, Ints] | None:
    """Each game's outcome and length, or None if a player is neither a filter nor random."""
    filters = [Filter(()) if policy is random_policy else policy for policy in lineup]
    principles = tuple(policy.packed for policy in filters if type(policy) is Filter)
    if len(principles) < len(lineup):
        return None
    rules, outcomes, lengths = game.rules, np.empty((games, 2)), np.empty(games, np.int64)

    def play_share(first: int, seed: int) -> None:
        share = slice(first, first + _GAMES_PER_SHARE)
        _play(rules, principles, np.random.default_rng(seed), outcomes[share], lengths[share])

    firsts = range(0, games, _GAMES_PER_SHARE)
    with ThreadPoolExecutor(numba.config.NUMBA_NUM_THREADS) as pool:
        list(pool.map(play_share, firsts, rng.integers(2**63, size=len(firsts))))
    return outcomes, lengths


@kernel
def _play(
    rules: Rules,
    principles: tuple[int, ...],
    rng: np.random.Generator,
    outcomes: Floats,
    lengths: Ints,
) -> None:
    """Play the games in step, so that the loops over them compile to vector instructions."""
    playing, length = len(lengths), 0
    states, rows = np.full(playing, ur.start(rules)), np.arange(playing)
    uniforms, kept = np.empty(playing), np.empty(playing, np.int64)
    while playing:
        for game in range(playing):
            uniforms[game] = rng.random()
        for game in range(playing):
            states[game] = ur.after_roll(states[game], ur.roll_from(rules, uniforms[game]))
            kept[game] = ur.actions(rules, states[game])
        if max(principles):
            for game in range(playing):
                kept[game] = survivors(rules, principles[ur.mover(states[game])], states[game])
        for game in range(playing):
            # The roll took the number's first four bits. The rest break ties.
            throw = uniforms[game] * THROWS
            action = _pick(kept[game], throw - int(throw))
            states[game] = ur.after_action(rules, states[game], action)
        length += 1
        for game in range(playing - 1, -1, -1):
            if ur.mover(states[game]) == OVER:
                lengths[rows[game]] = length
                for player in range(2):
                    outcomes[rows[game], player] = ur.has_won(states[game], player)
                playing -= 1
                states[game], rows[game] = states[playing], rows[playing]


@kernel
def _pick(members: int, uniform: float) -> int:
    """A uniformly chosen member of a set."""
    # A loop of fixed length has no branch to mispredict.
    skipped = int(uniform * count(members))
    for place in range(MAX_PIECES - 1):
        members &= members - (place < skipped)
    chosen: int = lowest(members)
    return chosen
