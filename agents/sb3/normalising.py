"""`VecNormalize`, whose statistics are saved apart from the model that needs them."""

import warnings

import numpy as np
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.vec_env import VecNormalize

from ludometer.agents.sb3.internals import latest_observations
from ludometer.batch import Batch, move_limit
from ludometer.envs.prepared import PreparedGame
from ludometer.playout import play_out
from ludometer.policy import choose, random_policy
from ludometer.support.arrays import Ints

_GAMES_TO_COMPARE = 32
# New statistics may have met a few observations since, in a reset or a trial game.
_ENOUGH_OBSERVATIONS = 1000

_MISSING = (
    "this model seems to have been trained under VecNormalize, and its statistics are missing, so "
    "it will not play as it was trained to. Load it with them: "
    "PPO.load(path, env=VecNormalize.load(statistics, ludometer.sb3_vec_env(game, 1)))."
)


def normaliser_of(prepared: PreparedGame, model: BaseAlgorithm) -> VecNormalize | None:
    """What the model's observations go through. Warns if that seems to have been lost."""
    normaliser = model.get_vec_normalize_env()
    if normaliser is not None and not normaliser.norm_obs:
        return None
    if normaliser is None:
        is_lost = _seems_normalised(prepared, model)
    else:
        met = normaliser.obs_rms.count  # type: ignore[attr-defined]
        is_lost = met < min(model.num_timesteps / 2, _ENOUGH_OBSERVATIONS)
    if is_lost:
        warnings.warn(_MISSING, stacklevel=2)
    return normaliser


def _seems_normalised(prepared: PreparedGame, model: BaseAlgorithm) -> bool:
    given, original = latest_observations(model)
    if original is None:
        return False
    if given is None:
        # Off-policy models keep an original observation even with no VecNormalize.
        return not isinstance(model, OffPolicyAlgorithm)
    # Normalised numbers are almost never ones that the game itself shows.
    numbers = given[given != 0]
    if np.isin(numbers, original).all():
        return False
    return bool(np.isin(numbers, [*original.ravel(), *_numbers_shown(prepared)]).mean() < 0.5)


def _numbers_shown(prepared: PreparedGame) -> set[float]:
    rng, shown = np.random.default_rng(0), set[float]()
    batch = Batch(prepared.engine, _GAMES_TO_COMPARE, rng, move_limit(prepared.game))

    def decide(rows: Ints) -> Ints:
        decisions = batch.decisions(rows)
        shown.update(np.unique(decisions.observations))
        return choose(random_policy, decisions, rng)

    play_out(batch, decide)
    return shown
