"""Whether a game's observations hold all that a player knows."""

import numpy as np

from ludometer.batch import Batch
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.matches import play_batch
from ludometer.policy import Decisions, has_choice, random_policy
from ludometer.support.arrays import Ints

_GAMES, _MOVES = 512, 100


def forgets(prepared: PreparedGame) -> bool:
    """Whether a game from outside is seen to lack perfect recall, in some random games.

    It does if a player has a choice that looks the same after two pasts that it could tell apart.
    """
    if not prepared.registration.external:
        return False
    if getattr(prepared.game, "_has_no_memory", False):
        return True
    rng, forgot = np.random.default_rng(0), False
    pasts = np.zeros((_GAMES, len(prepared.game.roles)), int)
    past_behind: dict[int, int] = {}

    def compare(rows: Ints, decisions: Decisions, actions: Ints) -> None:
        nonlocal forgot
        views = np.hstack([decisions.observations, decisions.masks])
        for row, player, view, action, is_choice in zip(
            rows, decisions.players, views, actions, has_choice(decisions.masks), strict=True
        ):
            look, past = hash((player, view.tobytes())), pasts[row, player]
            forgot |= bool(is_choice and past_behind.setdefault(look, past) != past)
            pasts[row, player] = hash((past, look, action))

    batch = Batch(prepared.engine, _GAMES, rng, _MOVES)
    play_batch(batch, random_policy, rng, compare, lambda rows: np.full(len(rows), forgot))
    return forgot
