"""What an estimate trains and plays, for a given effort. All but Bang!'s are calibrated."""

import time
from dataclasses import dataclass
from itertools import islice
from math import ceil, floor, log2, sqrt
from statistics import mean
from typing import Any

import numpy as np

from ludometer.agents.search.networks import with_lookahead
from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.batch import Batch
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.matches import FIRST_DEAL
from ludometer.game import move_cap
from ludometer.playout import following, play_out, turns
from ludometer.policy import Policy, random_policy
from ludometer.support.arrays import Ints

_NETWORK = {"hidden": [128, 64], "batch_size": 512}
_PPO = _NETWORK | {"name": "ppo", "whole_games": True, "clip_range": 0.2, "gae_lambda": 0.5}
_TD = _NETWORK | {"name": "td", "envs": 1024, "n_steps": 2, "lr": 0.003, "batch_size": 128}
_TD |= {"draws": 16, "epsilon": 0.3, "epsilon_final": 0.1}
_GREEDY = _PPO | {"envs": 512, "n_steps": 8, "batch_size": 1024, "epochs": 2, "lr": 0.005}
_GREEDY |= {"greedy": True, "entropy": 0.3, "entropy_final": 0.05}
_MIXING = _PPO | {"envs": 1024, "n_steps": 16, "epochs": 1, "lr": 0.01, "magnet": 0.05}
_MIXING |= {"greedy": False, "entropy": 0.003, "entropy_final": 0.0015}
_CENTRAL = _PPO | {"envs": 1024, "n_steps": 16, "batch_size": 2048, "epochs": 1, "lr": 0.003}
_CENTRAL |= {"critic": "central", "optimizer": "soap", "bfloat16": True, "gae_lambda": 0.8}
_CENTRAL |= {"greedy": True, "entropy": 0.008, "entropy_final": 0.002}
_AGENTS: dict[str, dict[str, Any]] = {"td": _TD, "ppo": _GREEDY, "ppo A": _MIXING, "ppo B": _MIXING}
_AGENTS |= {"central A": _CENTRAL, "central B": _CENTRAL}
# A short stage takes fewer games at a time, so that it still learns this often.
_FEWEST_ITERATIONS, _FEWEST_ENVS = 100, 32

# At effort 1: the steps of a full run, and the CPU seconds that it may take at most.
_STEPS = {"td": 800_000, "ppo": 600_000, "ppo A": 10_000_000, "ppo B": 10_000_000}
_STEPS |= {"central A": 4_000_000, "central B": 4_000_000}
_RUN_SECONDS = 50
# A run with a central critic first copies the scripted player, for this share or these steps.
_IMITATION_SHARE, _MOST_IMITATION = 0.3, 2_000_000
# What all the responses that start from a run take, and all its exploiters, as shares of the run.
RESPONSE_SHARE, EXPLOIT_SHARE = 0.4, 0.2
# In a duel of hidden information: its hardening, likewise, and the random player's share of it.
HARDENING_SHARE, RANDOM_SHARE = 0.4, 0.2
# At effort 1: the games of each match that the figures rest on, and for all matches together their
# moves and the CPU seconds that those may take at most.
_GAMES, _MOVES, _MATCH_SECONDS = 25_000, 24_000_000, 80
# Bang!'s matches have few deals, as each deal waits long for its slowest game.
_BANG_GAMES, _BANG_MATCH_SECONDS = 1000, 160
# Lookahead's share of those seconds, and the moves that it needs at most.
_LOOKAHEAD_SHARE, _LOOKAHEAD_MOVES = 0.25, 1_000_000
# A game is stopped at this many times the longest of random play. With `max_moves` it ends anyway.
_PATIENCE, _PATIENCE_IF_CAPPED = 10, 100


@dataclass(frozen=True)
class Budget:
    """All that the clock decides. The rest of an estimate follows from this and the seed.

    `steps` and `seconds` are those of a full run, for each learner that suits the game. `moves` are
    for all matches, and `lookahead_moves` for those in which a player looks ahead.
    """

    steps: dict[str, int]
    seconds: dict[str, float]
    games: int
    moves: int
    lookahead_moves: int
    match_seconds: float
    longest: int
    first_deal: int = FIRST_DEAL

    @property
    def effort(self) -> float:
        """What is really spent, which for a slow game is less than was asked for."""
        return mean(steps / _STEPS[learner] for learner, steps in self.steps.items())

    @property
    def cpu_seconds(self) -> float:
        """A full run and a half-length one of each learner, their responses, and the matches."""
        later = 2 * (RESPONSE_SHARE + EXPLOIT_SHARE) + HARDENING_SHARE * ("td" not in self.steps)
        training = sum(self.seconds.values()) * (1.5 + later)
        return training + min(self.match_seconds, training / 2)


def make_budget(prepared: PreparedGame, effort: float) -> Budget:
    """Fixed counts of steps and moves, cut down where a short trial shows the game to be slow."""
    steps: dict[str, int] = {}
    seconds, players = {}, {}
    twins = not prepared.game.perfect_information
    for learner in _learners_for(prepared):
        if not (twins and steps):
            cost, players[learner] = _trial_run(prepared, learner)
        steps[learner] = ceil(effort * _affordable(_STEPS[learner], _RUN_SECONDS, cost))
        seconds[learner] = steps[learner] * cost
    lengths, is_bang = _random_lengths(prepared), "central A" in steps
    games, match_seconds = (
        (_BANG_GAMES, _BANG_MATCH_SECONDS) if is_bang else (_GAMES, _MATCH_SECONDS)
    )
    games = max(ceil(effort * games), 200)
    cost = mean(_seconds_per_move(prepared, player, 256) for player in players.values())
    moves, lookahead_moves = ceil(effort * _affordable(_MOVES, match_seconds, cost)), 0
    if "td" in players:
        cost = _seconds_per_move(prepared, with_lookahead(prepared.game, players["td"], 1), 1)
        affordable = _affordable(_LOOKAHEAD_MOVES, _LOOKAHEAD_SHARE * match_seconds, cost)
        # Each role's match has its first deal in any case, so there must be enough for those.
        if effort * affordable >= FIRST_DEAL * lengths.mean():
            lookahead_moves = ceil(effort * affordable)
    patience = _PATIENCE_IF_CAPPED if move_cap(prepared.game) else _PATIENCE
    longest, first_deal = patience * int(lengths.max()) + 100, games if is_bang else FIRST_DEAL
    return Budget(
        steps, seconds, games, moves, lookahead_moves, effort * match_seconds, longest, first_deal
    )


def _affordable(wanted: int, seconds: float, cost: float) -> float:
    """Cuts come in half octaves, so that the noise of a trial seldom changes the plan."""
    share: float = 2 ** (floor(2 * log2(seconds / cost / wanted)) / 2)
    return wanted * min(share, 1)


def _learners_for(prepared: PreparedGame) -> tuple[str, str]:
    if prepared.game.perfect_information:
        return "td", "ppo"
    # From scratch, a run this short would end far below a game's own scripted player.
    return ("central A", "central B") if prepared.registration.baselines else ("ppo A", "ppo B")


def settings_for(learner: str, steps: int, seed: int, starts: float = 0.8) -> TrainSettings:
    agent = _AGENTS[learner]
    envs = min(max(steps // (_FEWEST_ITERATIONS * agent["n_steps"]), _FEWEST_ENVS), agent["envs"])
    batch_size = min(agent["batch_size"], envs * agent["n_steps"] // 2)
    if agent is _MIXING:
        # Random starts would teach wrong beliefs, and small iterations are too noisy for its rate.
        starts, agent = 0, agent | {"lr": agent["lr"] * sqrt(envs / agent["envs"])}
    protocol = {"imitation_scale": 0, "selfplay_scale": 1, "pool": 0, "later_lr_scale": 0.5}
    if agent is _CENTRAL:
        copying = min(_IMITATION_SHARE, _MOST_IMITATION / max(steps, 1))
        protocol |= {"imitation_scale": copying, "selfplay_scale": 1 - copying}
    return TrainSettings(
        agent=agent | {"envs": envs, "batch_size": batch_size},
        seed=seed,
        steps=max(steps, 1),
        protocol=protocol | {"noise": 0, "random_starts": starts},
        **{"opponents": None, "exploit": True, "games": 2, "curve": {"points": 1, "games": 2}},
        **{"device": "cpu", "threads": 1, "checkpoint_seconds": 30},
    )


def _trial_run(prepared: PreparedGame, learner: str) -> tuple[float, Policy]:
    """The CPU seconds of a step, and a player that is as slow as a trained one."""
    settings = settings_for(learner, _STEPS[learner], seed=0, starts=0)
    run = StageRun(prepared.engine, settings, plan(prepared.game, settings)[0], {})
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
    play_out(batch, following(random_policy, batch, rng))
    return batch.lengths
