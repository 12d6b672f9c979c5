"""What is trained, searched and played: conf/estimate/hidden.yaml, fitted to effort and clock."""

import time
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Any, Self

import numpy as np

from ludometer.batch import Batch, move_limit
from ludometer.conf import read_config
from ludometer.engine import Engine
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.hidden.search import SearchSettings
from ludometer.estimate.hidden.sides import find_sides
from ludometer.estimate.hidden.values import ValueSettings
from ludometer.estimate.recipe import Allowance, Recipe
from ludometer.measure.matches import play_batch
from ludometer.playout import following, turns
from ludometer.policy import Policy, random_policy
from ludometer.scale import scale_of
from ludometer.support.settings import Share

# A search learns as it goes, so its move takes about this many times as long as a match's.
_COST_OF_SEARCH = 1.5
_GAMES_FOR_SIDES = 256


class HiddenSettings(Recipe):
    """conf/estimate/hidden.yaml says what each one means."""

    among_allies: dict[str, Any]
    searches: Allowance
    matches: Allowance
    games: int
    response_share: Share
    hardening_share: Share
    random_share: Share
    search: SearchSettings
    values: ValueSettings

    @classmethod
    def of(cls, prepared: PreparedGame) -> Self:
        own = prepared.registration.estimate or "hidden"
        return cls(**read_config("estimate/hidden") | read_config(f"estimate/{own}"))

    def of_second_run(self, engine: Engine) -> Self:
        """It has another learner if random games show allies."""
        rng = np.random.default_rng(0)
        batch = Batch(engine, _GAMES_FOR_SIDES, rng, move_limit(engine.game))
        outcomes = play_batch(batch, random_policy, rng).outcomes
        has_allies = max(map(len, find_sides(outcomes, scale_of(engine.game).rounding).of)) > 1
        return (
            self.model_copy(update={"agent": self.agent | self.among_allies})
            if has_allies
            else self
        )


@dataclass(frozen=True)
class Budget:
    """All that the clock decides. The rest of an estimate follows from this and the seed."""

    effort: float
    # Of a whole run, with any that were trained at a lower effort.
    steps: int
    search_moves: int
    match_moves: int
    games: int
    # A game that goes on longer is stopped.
    longest: int
    cpu_seconds: float


def make_budget(prepared: PreparedGame, settings: HiddenSettings, effort: float) -> Budget:
    """Fixed counts of steps and moves, cut down where a short trial shows the game to be slow."""
    engine, rng = prepared.engine, np.random.default_rng(0)
    step_cost, player = settings.trial(engine, effort)
    move_cost = _seconds_per_move(engine, player)
    steps = ceil(effort * settings.run.affordable(step_cost))
    searched = ceil(effort * settings.searches.affordable(_COST_OF_SEARCH * move_cost))
    played = ceil(effort * settings.matches.affordable(move_cost))
    runs = 2 + settings.response_share + settings.hardening_share
    lengths = play_batch(Batch(engine, 64, rng), random_policy, rng).lengths
    return Budget(
        effort,
        steps,
        searched,
        played,
        games=ceil(effort * settings.games),
        longest=move_limit(prepared.game, int(lengths.max())),
        cpu_seconds=runs * steps * step_cost + (_COST_OF_SEARCH * searched + played) * move_cost,
    )


def _seconds_per_move(engine: Engine, player: Policy) -> float:
    rng, started = np.random.default_rng(0), time.process_time()
    batch = Batch(engine, 1024, rng)
    for _ in islice(turns(batch, following(player, batch, rng)), 64):
        if time.process_time() - started > 1:
            break
    return (time.process_time() - started) / max(int(batch.lengths.sum()), 1)
