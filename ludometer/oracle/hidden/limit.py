"""Refusing a game that has too many histories, before it is listed.

The estimate is Knuth's, made with a crowd of games in place of one (Rubinstein's stochastic
enumeration): each level of the tree is wider than the last by the crowd's mean number of moves, and
the next crowd is drawn evenly from all of those moves. It is unbiased, and exact for a narrow tree.
"""

import random
from bisect import bisect_right
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from ludometer.envs.engines.expansion import Expander
from ludometer.envs.validation.contract import FAULTS, checked_step, rules_error
from ludometer.game import CHANCE, Game, State
from ludometer.support.errors import NoOracleError

HISTORY_LIMIT = 10_000_000

_DEEPEST = 200
# A small crowd settles most games. Within a factor of `_NEAR` of the limit, three large ones do.
_SMALL_CROWD, _LARGE_CROWD, _NEAR = 200, 3000, 20
# Only a game that is past the limit by more than the estimate's error is refused unlisted.
_MARGIN = 1.3
# Beyond this the exact size is of no interest.
_HUGE = 1e15


def require_few_histories(game: Game) -> None:
    """Refuse a tree that is all but sure to be too large."""
    if hasattr(game, "draw"):
        raise NoOracleError("it draws its chance moves rather than listing them.")
    size = median(estimate_histories(game, _SMALL_CROWD, seed) for seed in range(3))
    if 1 / _NEAR < size / HISTORY_LIMIT < _NEAR:
        size = median(estimate_histories(game, _LARGE_CROWD, seed) for seed in range(3))
    if size > _MARGIN * HISTORY_LIMIT:
        shown = f"over {_HUGE:.0e}" if size > _HUGE else f"about {float(f'{size:.2g}'):,.0f}"
        raise too_many_histories(f"random games show {shown}")


def too_many_histories(size: str) -> NoOracleError:
    """The refusal, with a clause on the size that was found."""
    return NoOracleError(
        f"with hidden information the solver's limit is {HISTORY_LIMIT:,} histories, and {size}."
    )


class _History(NamedTuple):
    state: State
    route: tuple[int, ...]
    # The moves that players have made, as against chance.
    made: int


def estimate_histories(game: Game, most_games: int, seed: int) -> float:
    """About how many histories there are of up to `_DEEPEST` moves."""
    expander, rng = Expander(game), random.Random(seed)
    at = _History(game.start(), (), 0)
    crowd, width, total = [at], 1.0, 1.0
    try:
        while crowd and total <= _HUGE and len(crowd[0].route) < _DEEPEST:
            movers, menus = [], []
            for at in crowd:
                movers.append(game.mover(at.state))
                menus.append(expander.menu(at.state, movers[-1], at.made).moves)
            ends = list(accumulate(map(len, menus)))
            width *= ends[-1] / len(crowd)
            total += width
            parents, crowd = crowd, []
            # Evenly spaced, so that every branch of the tree keeps its share of the crowd.
            count = min(most_games, ends[-1])
            for n in range(count):
                edge = (n * ends[-1] + rng.randrange(ends[-1])) // count
                at = parents[row := bisect_right(ends, edge)]
                after = checked_step(game, at.state, move := menus[row][edge - ends[row]])
                crowd.append(_History(after, (*at.route, move), at.made + (movers[row] != CHANCE)))
    except FAULTS as error:
        raise rules_error(error, at.state, at.route) from error
    return total
