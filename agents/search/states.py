"""What the searchers need to know of states, whichever engine encodes them."""

from collections.abc import Hashable, Sequence

import numpy as np

from ludometer.engine import Engine
from ludometer.game import Game
from ludometer.support.arrays import Codes, Ints
from ludometer.support.errors import InputError


def require_perfect_information(game: Game, searcher: str) -> None:
    """Refuse a game in which searching would be cheating."""
    if not game.perfect_information:
        raise InputError(
            f"{searcher} searches from the whole state, so in a game of hidden information it "
            "would see what its player may not. Use a policy that reads observations, such as a "
            "`train` run's."
        )


def are_numbers(codes: Codes) -> bool:
    """Whether each code is one integer. Other codes are far larger, and slower to step."""
    return codes.ndim == 1 and codes.dtype.kind == "i"


def state_keys(engine: Engine, codes: Codes) -> Sequence[Hashable]:
    """A value for each state that is equal only for equal states."""
    return codes.tolist() if are_numbers(codes) else engine.decode(codes)


def state_numbers(engine: Engine, codes: Codes) -> Ints:
    """`state_keys` as integers, to be compared only with each other."""
    if are_numbers(codes):
        return codes
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in engine.decode(codes)], np.int64)
