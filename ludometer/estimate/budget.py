"""What an estimate trains and plays: the settings in conf/estimate/, fitted to effort and clock."""

import time
from dataclasses import dataclass
from itertools import islice
from math import ceil, floor, log2, sqrt
from statistics import mean
from typing import Any, Self

import numpy as np

from ludometer.agents.policies.value_network import ValueSettings
from ludometer.agents.search.networks import with_lookahead
from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.batch import Batch, move_limit
from ludometer.conf import read_config
from ludometer.envs.engines.chance import is_worth_redrawing
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.matches import FIRST_DEAL
from ludometer.estimate.weighing import TD
from ludometer.measure.matches import play_batch
from ludometer.playout import following, turns
from ludometer.policy import Policy, random_policy
from ludometer.support.arrays import Ints
from ludometer.support.settings import Settings, Share

# Replaying chance to take the luck out makes a move about this many times as dear.
_COST_OF_LUCK = 4


class LearnerSettings(Settings):
    steps: int
    agent: dict[str, Any]


class EstimateSettings(Settings):
    """conf/estimate/perfect.yaml says what each one means."""

    learners: dict[str, LearnerSettings]
    run_seconds: float
    fewest_iterations: int
    fewest_envs: int
    scale_lr: bool
    imitation_share: Share
    most_imitation_steps: int
    random_starts: Share
    later_lr_scale: float
    response_share: Share
    exploit_share: Share
    hardening_share: Share
    random_share: Share
    games: int
    one_deal: bool
    moves: int
    match_seconds: float
    lookahead_moves: int
    lookahead_share: Share
    values: ValueSettings

    @classmethod
    def of(cls, prepared: PreparedGame) -> Self:
        """The game's own, if it registers any, and otherwise those for its kind of information."""
        usual = "perfect" if prepared.game.perfect_information else "hidden"
        own = prepared.registration.estimate or usual
        return cls(**read_config("estimate/perfect") | read_config(f"estimate/{own}"))

    def training(self, learner: str, steps: int, seed: int) -> TrainSettings:
        """For a run of this length. No curve is drawn and no result is measured."""
        agent, steps = self.learners[learner].agent, max(steps, 1)
        agent = read_config(f"agent/{agent['name']}") | agent
        wanted = steps // (self.fewest_iterations * agent["n_steps"])
        envs = min(max(wanted, self.fewest_envs), agent["envs"])
        agent |= {
            "envs": envs,
            "batch_size": min(agent["batch_size"], envs * agent["n_steps"] // 2),
            "lr": agent["lr"] * (sqrt(envs / agent["envs"]) if self.scale_lr else 1),
        }
        imitation = min(self.imitation_share, self.most_imitation_steps / steps)
        protocol = {
            "imitation_scale": imitation,
            "selfplay_scale": 1 - imitation,
            "response_scale": 1,
            "keep_selfplay": False,
            "noise": 0,
            "random_starts": self.random_starts,
            "pool": 0,
            "later_lr_scale": self.later_lr_scale,
        }
        return TrainSettings(
            agent=agent,
            seed=seed,
            steps=steps,
            protocol=protocol,
            **{"opponents": None, "exploit": True, "games": 2, "curve": {"points": 1, "games": 2}},
            **{"start_from": None, "snapshots": False, "logger": None},
            **{"device": "cpu", "threads": 1, "checkpoint_seconds": 30},
        )


@dataclass(frozen=True)
class Budget:
    """All that the clock decides. The rest of an estimate follows from this and the seed.

    `steps` and `seconds` are those of a full run, for each learner. `moves` are for all matches,
    and `lookahead_moves` for those in which a player looks ahead.
    """

    steps: dict[str, int]
    seconds: dict[str, float]
    games: int
    moves: int
    lookahead_moves: int
    match_seconds: float
    longest: int
    first_deal: int = FIRST_DEAL

    def effort(self, settings: EstimateSettings) -> float:
        """What is really spent, which for a slow game is less than was asked for."""
        return mean(steps / settings.learners[name].steps for name, steps in self.steps.items())

    def cpu_seconds(self, settings: EstimateSettings, hidden: bool) -> float:
        """A full run and a half-length one of each learner, their responses, and the matches."""
        later = 2 * (settings.response_share + settings.exploit_share)
        training = sum(self.seconds.values()) * (1.5 + later + settings.hardening_share * hidden)
        return training + min(self.match_seconds, training / 2)


def make_budget(prepared: PreparedGame, settings: EstimateSettings, effort: float) -> Budget:
    """Fixed counts of steps and moves, cut down where a short trial shows the game to be slow."""
    steps, seconds, players, tried = {}, {}, {}, None
    for name, learner in settings.learners.items():
        if learner != tried:
            (cost, players[name]), tried = _trial_run(prepared, settings, name), learner
        steps[name] = ceil(effort * _affordable(learner.steps, settings.run_seconds, cost))
        seconds[name] = steps[name] * cost
    lengths, games = _random_lengths(prepared), max(ceil(effort * settings.games), 200)
    cost = mean(_seconds_per_move(prepared, player, 256) for player in players.values())
    moves = ceil(effort * _affordable(settings.moves, settings.match_seconds, cost))
    if is_worth_redrawing(prepared.engine):
        moves //= _COST_OF_LUCK
    lookahead_moves = 0
    if TD in players:
        cost = _seconds_per_move(prepared, with_lookahead(prepared.game, players[TD], 1), 1)
        allowed = settings.lookahead_share * settings.match_seconds
        affordable = effort * _affordable(settings.lookahead_moves, allowed, cost)
        # Each role's match has its first deal in any case, so there must be enough for those.
        if affordable >= FIRST_DEAL * lengths.mean():
            lookahead_moves = ceil(affordable)
    return Budget(
        steps,
        seconds,
        games,
        moves,
        lookahead_moves,
        match_seconds=effort * settings.match_seconds,
        longest=move_limit(prepared.game, int(lengths.max())),
        first_deal=games if settings.one_deal else FIRST_DEAL,
    )


def _affordable(wanted: int, seconds: float, cost: float) -> float:
    """Cuts come in half octaves, so that the noise of a trial seldom changes the plan."""
    if wanted * cost <= seconds:
        return wanted
    share: float = 2 ** (floor(2 * log2(seconds / cost / wanted)) / 2)
    return wanted * share


def _trial_run(
    prepared: PreparedGame, settings: EstimateSettings, learner: str
) -> tuple[float, Policy]:
    """The CPU seconds of a step, and a player that is as slow as a trained one."""
    plain = settings.model_copy(update={"random_starts": 0})
    training = plain.training(learner, settings.learners[learner].steps, seed=0)
    run = StageRun(prepared.engine, training, plan(prepared.game, training)[0], {})
    run.iterate()  # loads the kernels, and learns how many games to deal
    started = time.process_time()
    while run.done < 8 and time.process_time() - started < 1:
        run.iterate()
    return (time.process_time() - started) / ((run.done - 1) * run.stage.steps_each), run.policy


def _seconds_per_move(prepared: PreparedGame, player: Policy, fewest_games: int) -> float:
    """In a batch that doubles for as long as a move of all its games is quick."""
    rng, games = np.random.default_rng(0), fewest_games
    while True:
        batch, started = Batch(prepared.engine, games, rng), time.process_time()
        for _ in islice(turns(batch, following(player, batch, rng)), 8):
            if time.process_time() - started > 1:
                break
        if (spent := time.process_time() - started) > 0.2 or games >= 4096:
            return spent / max(int(batch.lengths.sum()), 1)
        games *= 4


def _random_lengths(prepared: PreparedGame) -> Ints:
    batch = Batch(prepared.engine, 64, rng := np.random.default_rng(0))
    return play_batch(batch, random_policy, rng).lengths
