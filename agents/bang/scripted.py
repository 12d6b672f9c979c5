"""`scripted`: a player for every role of Bang!, which reads its own observation and nothing else.

`beliefs` deduces the roles, `values` prices the options, `choices` picks one, and `styles` holds
the weights.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.agents.bang.beliefs import MIND, own_role
from ludometer.agents.bang.choices import decide
from ludometer.agents.bang.styles import as_styles, shipped_weights
from ludometer.envs.bang.actions import action_count
from ludometer.envs.bang.table import COMPILE_OPTIONS
from ludometer.envs.engines.compiled import compiler
from ludometer.game import Game
from ludometer.policy import Decisions, Policy
from ludometer.support.arrays import Bools, Floats, Ints, Observations
from ludometer.support.errors import InputError
from ludometer.support.threads import by_rows


@compiler("ludometer.agents.bang", "ludometer.envs.bang", **COMPILE_OPTIONS)
def _decide_all(
    mind: NDArray[Any],
    styles: NDArray[Any],
    style_rows: Ints,
    observations: Observations,
    masks: Bools,
    chosen: Ints,
) -> None:
    for row in range(len(chosen)):
        style = styles[style_rows[row], own_role(observations[row])]
        chosen[row] = decide(mind[0], style, observations[row], masks[row])


def scripted_actions(
    players: int, decisions: Decisions, styles: NDArray[Any], style_rows: Ints
) -> Ints:
    """The action for each decision, played by its own row of `styles` (rows × roles)."""
    observations = np.ascontiguousarray(decisions.observations)
    masks = np.ascontiguousarray(decisions.masks)
    # The kernel would read past the end of a smaller game's rows.
    if masks.shape[1] != action_count(players):
        raise InputError(
            f"this scripted player was loaded for {players} players: load one for this game."
        )

    def choose(style_rows: Ints, observations: Observations, masks: Bools) -> Ints:
        mind, chosen = np.zeros(1, MIND), np.empty(len(masks), np.int64)
        mind["players"] = players
        _decide_all(mind, styles, style_rows, observations, masks, chosen)
        return chosen

    return by_rows(choose, style_rows, observations, masks)


def scripted_policy(game: Game, weights: Floats) -> Policy:
    """The scripted player with these weights, roles × weights. It is deterministic."""
    return partial(_in_one_style, len(game.roles), as_styles(weights[np.newaxis]))


def _in_one_style(players: int, styles: NDArray[Any], decisions: Decisions) -> Ints:
    return scripted_actions(players, decisions, styles, np.zeros(len(decisions), np.int64))


def load_scripted(game: Game, name: str) -> Policy | None:
    return scripted_policy(game, shipped_weights()) if name == "scripted" else None
