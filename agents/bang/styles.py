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
    "harmed_sheriff": 1.78,
    "helped_sheriff": -0.73,
    "spared_sheriff": -0.71,
    "avenged_sheriff": -0.93,
    "feud": 0.78,
    "renegade_likeness": 0.21,
    # Hostility to each role while Outlaws live, and after
    "to_sheriff": (None, -2.46, 3.04, -0.81),
    "to_deputy": (-2.42, -1.34, 0.32, 0.92),
    "to_outlaw": (1.0, 1.34, -1.96, 0.42),
    "to_renegade": (0.08, -0.13, 0.14, 0.07),
    "early_to_outlaw": (None, None, None, 0.55),
    "late_to_sheriff": (None, -0.92, None, -0.21),
    "late_to_deputy": (-1.98, -0.78, None, 1.66),
    "late_to_renegade": (0.4, 1.09, None, 1.5),
    # How hostility shifts
    "per_sheriff_life": (None, None, -0.09, -0.09),
    "deputy_per_lead": (0.03, -0.05, -0.04, 0.84),
    "outlaw_per_lead": (0.22, 0.08, 0.01, -0.78),
    "renegade_per_lead": (0.44, 0.11, -0.21, 0.11),
    "grudge": -0.03,
    "threat": 0.12,
    # What a wound is worth
    "weakness": (1.76, 1.41, 1.46, 0.78),
    "kill": (0.66, 0.44, 0.16, 0.14),
    "bounty": (0.71, 0.22, 0.21, 1.26),
    "penalty": (0.79, None, None, None),
    "own_life": (1.37, 0.64, 0.67, 0.83),
    "forced_card": 0.59,
    "feeds_target": 0.37,
    # What a play must be worth, to spend its card
    "bang_cost": (0.55, -0.05, 0.15, 0.08),
    "last_bang_cost": 0.38,
    "missed_cost": (1.59, 0.99, 0.09, 0.64),
    "duel_cost": 0.4,
    "spray_cost": (-0.03, -0.05, 0.08, 0.36),
    "pick_cost": (-0.23, 0.07, 0.16, 0.5),
    "jail_cost": (0.28, -0.03, -0.35, 0.15),
    "saloon_cost": (0.78, 0.19, 0.14, 0.86),
    "store_cost": -0.36,
    "dynamite_cost": (1.09, 0.97, 0.03, 0.43),
    "jesse_cost": -0.05,
    "pedro_cost": 0.73,
    "surplus_discount": 0.4,
    "dynamite_per_life": (None, -0.14, 0.04, -0.14),
    "sid_below_life": 1.93,
    # What it is worth to take a card from an enemy
    "pick_hand": 0.62,
    "pick_last_card": 0.29,
    "pick_barrel": 1.34,
    "pick_mustang": 1.04,
    "pick_into_range": 0.9,
    "pick_weapon": 0.04,
    "pick_volcanic": 0.33,
    "pick_disarms": 0.38,
    "pick_jail": -1.19,
    "pick_dynamite": -0.52,
    "loot": 0.86,
    # Weapons
    "per_range": -0.04,
    "rapid_fire": 0.59,
    # What a card in hand is worth
    "keep_bang": (1.02, 0.85, 0.95, 1.3),
    "keep_missed": (1.48, 0.66, 0.69, 1.11),
    "keep_beer": 1.22,
    "keep_saloon": 0.16,
    "keep_draw": 2.76,
    "keep_spray": 0.63,
    "keep_duel": 1.21,
    "keep_pick": 1.38,
    "keep_jail": 0.85,
    "keep_defence": 1.15,
    "keep_scope": 0.22,
    "keep_weapon": 0.17,
    "per_duplicate": -0.48,
}

STYLE = record(*((name, "f8") for name in WEIGHTS))


def shipped_weights() -> NDArray[np.float64]:
    """The weights as an array, roles × weights, with NaN for the unused."""
    columns = [np.array(weight, np.float64) for weight in WEIGHTS.values()]
    return np.column_stack(np.broadcast_arrays(*columns))


def as_styles(weights: NDArray[np.float64]) -> NDArray[Any]:
    """Turn the last axis of an array of weights into STYLE records."""
    return np.ascontiguousarray(np.nan_to_num(weights)).view(STYLE)[..., 0]
