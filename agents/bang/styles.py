"""The scripted player's weights, for each role. benchmarks/bang_tuning.py searches for them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludometer.envs.bang.table import record

# A record of dtype STYLE.
Style = Any

# The unit is roughly one life taken from an enemy. Columns: Sheriff, Deputy, Outlaw, Renegade.
# None marks a weight that a role does not use.
WEIGHTS = {
    # Log odds of being an Outlaw, per deed
    "harmed_sheriff": (1.5, 1.5, 1.5, 1.5),
    "helped_sheriff": (-1.0, -1.0, -1.0, -1.0),
    "spared_sheriff": (-0.6, -0.6, -0.6, -0.6),
    "avenged_sheriff": (-0.4, -0.4, -0.4, -0.4),
    "feud": (0.4, 0.4, 0.4, 0.4),
    "renegade_likeness": (0.3, 0.3, 0.3, 0.3),
    # Hostility to each role while Outlaws live, and after
    "to_sheriff": (None, -1.5, 1.5, -1.0),
    "to_deputy": (-1.0, -1.0, 0.4, 0.2),
    "to_outlaw": (1.0, 1.0, -0.6, 1.0),
    "to_renegade": (0.3, 0.3, 0.3, 0.3),
    "late_to_sheriff": (None, -1.5, None, -0.3),
    "late_to_deputy": (-0.7, -0.7, None, 1.0),
    "late_to_renegade": (1.0, 1.0, None, 1.0),
    # How hostility shifts
    "per_sheriff_life": (None, None, 0.0, 0.2),
    "deputy_per_lead": (0.0, 0.0, 0.0, 0.3),
    "outlaw_per_lead": (0.0, 0.0, 0.0, -0.3),
    "renegade_per_lead": (0.2, 0.2, 0.0, 0.0),
    "grudge": (0.1, 0.1, 0.1, 0.1),
    "threat": (0.0, 0.0, 0.0, 0.0),
    # What a wound is worth
    "weakness": (1.0, 1.0, 1.0, 1.0),
    "kill": (0.5, 0.5, 0.5, 0.5),
    "bounty": (0.5, 0.5, 0.3, 0.5),
    "penalty": (0.5, None, None, None),
    "own_life": (1.0, 1.0, 1.0, 1.0),
    "forced_card": (0.5, 0.5, 0.5, 0.5),
    "feeds_target": (0.3, 0.3, 0.3, 0.3),
    # What a play must be worth, to spend its card
    "bang_cost": (0.1, 0.1, 0.1, 0.1),
    "last_bang_cost": (0.0, 0.0, 0.0, 0.0),
    "missed_cost": (0.5, 0.5, 0.5, 0.5),
    "duel_cost": (0.1, 0.1, 0.1, 0.1),
    "spray_cost": (0.1, 0.1, 0.1, 0.1),
    "pick_cost": (0.2, 0.2, 0.2, 0.2),
    "jail_cost": (0.1, 0.1, 0.1, 0.1),
    "saloon_cost": (0.3, 0.3, 0.3, 0.3),
    "store_cost": (-0.5, -0.5, -0.5, -0.5),
    "dynamite_cost": (0.5, 0.5, -0.2, 0.3),
    "jesse_cost": (0.0, 0.0, 0.0, 0.0),
    "pedro_cost": (0.7, 0.7, 0.7, 0.7),
    "surplus_discount": (0.1, 0.1, 0.1, 0.1),
    "dynamite_per_life": (None, 0.1, 0.1, 0.1),
    "sid_below_life": (1.5, 1.5, 1.5, 1.5),
    # What it is worth to take a card from an enemy
    "pick_hand": (0.6, 0.6, 0.6, 0.6),
    "pick_last_card": (0.3, 0.3, 0.3, 0.3),
    "pick_barrel": (0.9, 0.9, 0.9, 0.9),
    "pick_mustang": (0.6, 0.6, 0.6, 0.6),
    "pick_into_range": (0.6, 0.6, 0.6, 0.6),
    "pick_weapon": (0.4, 0.4, 0.4, 0.4),
    "pick_volcanic": (0.7, 0.7, 0.7, 0.7),
    "pick_disarms": (0.4, 0.4, 0.4, 0.4),
    "pick_jail": (-1.0, -1.0, -1.0, -1.0),
    "pick_dynamite": (-0.4, -0.4, -0.4, -0.4),
    "loot": (0.5, 0.5, 0.5, 0.5),
    # Weapons
    "per_range": (0.1, 0.1, 0.1, 0.1),
    "rapid_fire": (0.4, 0.4, 0.4, 0.4),
    # What a card in hand is worth
    "keep_bang": (0.7, 0.7, 0.7, 0.7),
    "keep_missed": (0.9, 0.9, 0.9, 0.9),
    "keep_beer": (1.1, 1.1, 1.1, 1.1),
    "keep_saloon": (0.5, 0.5, 0.5, 0.5),
    "keep_draw": (1.4, 1.4, 1.4, 1.4),
    "keep_spray": (0.8, 0.8, 0.8, 0.8),
    "keep_duel": (0.6, 0.6, 0.6, 0.6),
    "keep_pick": (0.9, 0.9, 0.9, 0.9),
    "keep_jail": (0.7, 0.7, 0.7, 0.7),
    "keep_defence": (1.1, 1.1, 1.1, 1.1),
    "keep_scope": (0.6, 0.6, 0.6, 0.6),
    "keep_weapon": (0.5, 0.5, 0.5, 0.5),
    "per_duplicate": (-0.15, -0.15, -0.15, -0.15),
}

STYLE = record(*((name, "f8") for name in WEIGHTS))


def shipped_weights() -> NDArray[np.float64]:
    """The weights as an array, roles × weights, with NaN for the unused."""
    return np.array(list(WEIGHTS.values()), np.float64).T


def as_styles(weights: NDArray[np.float64]) -> NDArray[Any]:
    """Turn the last axis of an array of weights into STYLE records."""
    return np.ascontiguousarray(np.nan_to_num(weights)).view(STYLE)[..., 0]
