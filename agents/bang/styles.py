"""The scripted player's weights, for each role. benchmarks/bang_tuning.py searches for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.bang.table import record

# A record of dtype STYLE.
Style = Any

# The unit is roughly one life taken from an enemy. A single number serves every role. Four are for
# Sheriff, Deputy, Outlaw and Renegade, with None where a role has no use for the weight.
WEIGHTS: dict[str, float | tuple[float | None, ...]] = {
    # Log odds of being an Outlaw, per deed
    "harmed_sheriff": 1.65,
    "helped_sheriff": -0.95,
    "spared_sheriff": -0.69,
    "avenged_sheriff": -0.45,
    "feud": 0.67,
    "renegade_likeness": 0.33,
    # Hostility to each role while Outlaws live, and after
    "to_sheriff": (None, -1.92, 2.46, -0.89),
    "to_deputy": (-2.2, -1.12, 0.28, 0.67),
    "to_outlaw": (0.92, 1.26, -1.6, 0.48),
    "to_renegade": (0.1, 0.01, 0.34, 0.16),
    "early_to_outlaw": (None, None, None, 0.7),
    "late_to_sheriff": (None, -0.76, None, -0.21),
    "late_to_deputy": (-1.63, -0.9, None, 1.47),
    "late_to_renegade": (0.61, 1.07, None, 1.17),
    # How hostility shifts
    "per_sheriff_life": (None, None, -0.13, -0.12),
    "deputy_per_lead": (-0.11, -0.07, -0.07, 0.75),
    "outlaw_per_lead": (0.07, 0.19, -0.03, -0.73),
    "renegade_per_lead": (0.35, 0.11, -0.1, 0.16),
    "grudge": 0.07,
    "threat": 0.05,
    # What a wound is worth
    "weakness": (1.45, 1.27, 1.91, 0.77),
    "kill": (0.71, 0.28, 0.18, 0.47),
    "bounty": (0.76, 0.23, 0.2, 1.05),
    "penalty": (0.54, None, None, None),
    "own_life": (1.42, 0.72, 0.44, 0.92),
    "forced_card": 0.66,
    "feeds_target": 0.45,
    # What a play must be worth, to spend its card
    "bang_cost": (0.57, 0.08, 0.12, 0.11),
    "last_bang_cost": 0.18,
    "missed_cost": (1.17, 0.84, 0.23, 0.75),
    "duel_cost": 0.26,
    "spray_cost": (-0.03, -0.14, 0.1, 0.34),
    "pick_cost": (-0.29, 0.16, 0.19, 0.53),
    "jail_cost": (0.2, -0.06, -0.19, 0.03),
    "saloon_cost": (0.68, 0.12, 0.07, 0.6),
    "store_cost": -0.22,
    "dynamite_cost": (0.84, 0.54, 0.09, 0.47),
    "jesse_cost": -0.0,
    "pedro_cost": 0.67,
    "surplus_discount": 0.29,
    "dynamite_per_life": (None, -0.05, 0.06, -0.09),
    "sid_below_life": 1.69,
    # What it is worth to take a card from an enemy
    "pick_hand": 0.59,
    "pick_last_card": 0.46,
    "pick_barrel": 0.99,
    "pick_mustang": 1.01,
    "pick_into_range": 0.88,
    "pick_weapon": 0.13,
    "pick_volcanic": 0.22,
    "pick_disarms": 0.39,
    "pick_jail": -1.29,
    "pick_dynamite": -0.44,
    "loot": 0.79,
    # Weapons
    "per_range": 0.03,
    "rapid_fire": 0.51,
    # What a card in hand is worth
    "keep_bang": (1.01, 0.91, 0.82, 1.23),
    "keep_missed": (1.26, 0.78, 0.72, 1.01),
    "keep_beer": 1.21,
    "keep_saloon": 0.25,
    "keep_draw": 2.08,
    "keep_spray": 0.74,
    "keep_duel": 1.11,
    "keep_pick": 1.06,
    "keep_jail": 0.73,
    "keep_defence": 1.22,
    "keep_scope": 0.31,
    "keep_weapon": 0.39,
    "per_duplicate": -0.36,
}

STYLE = record(*((name, "f8") for name in WEIGHTS))


def shipped_weights() -> NDArray[np.float64]:
    """The weights as an array, roles × weights, with NaN for the unused."""
    columns = [np.array(weight, np.float64) for weight in WEIGHTS.values()]
    return np.column_stack(np.broadcast_arrays(*columns))


def as_styles(weights: NDArray[np.float64]) -> NDArray[Any]:
    """Turn the last axis of an array of weights into STYLE records."""
    return np.ascontiguousarray(np.nan_to_num(weights)).view(STYLE)[..., 0]
