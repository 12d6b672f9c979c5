"""The training protocol: self-play, freeze, respond, and measure. See docs/method.md."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from math import ceil, prod
from pathlib import Path
from typing import Any

import torch

from ludometer.agents.board import Board
from ludometer.agents.config import PPOSettings, TDSettings, TrainSettings
from ludometer.agents.devices import pick_device
from ludometer.agents.loading import FINAL_FILE, SELFPLAY_FILE, load_policy
from ludometer.agents.network import NetworkPolicy
from ludometer.agents.policy_files import save_policies
from ludometer.agents.stages import Stage, iterations_for, reading_of
from ludometer.agents.trainer import Trainer
from ludometer.analysis.curve_plot import plot_curves
from ludometer.analysis.curves import Yardstick, write_curve
from ludometer.analysis.intervals import Rate
from ludometer.analysis.judge import Judge
from ludometer.analysis.scores import Figures, agent_figures, difference, skill_score
from ludometer.analysis.skill import findings
from ludometer.arrays import Snapshot, part
from ludometer.envs.registry import identify, registration
from ludometer.errors import InputError
from ludometer.game import Game, player_of, role_names
from ludometer.oracle.aliasing import aliasing_note
from ludometer.oracle.solving import optional_oracle
from ludometer.policy import Policy, random_policy, substitute
from ludometer.seeding import generator
from ludometer.terminal import notify


def train(
    game: Game, settings: TrainSettings, folder: Path, config: Mapping[str, Any]
) -> dict[str, Any]:
    """Train every role, or carry on doing so, in `folder`. Returns the body of the result."""
    _require_trainable(game, settings)
    torch.set_num_threads(settings.threads)
    oracle = optional_oracle(game)
    given = None
    if settings.opponents is not None:
        given = load_policy(game, settings.opponents, device=settings.device)
    if caveat := oracle and registration(game).foreign and aliasing_note(oracle):
        notify(f"Warning: {caveat}")

    baselines = registration(game).baselines
    against = "oracle" if oracle else settings.opponents or registration(game).curve_opponent
    yardstick = Yardstick(
        game,
        oracle,
        [load_policy(game, against, device=settings.device)] * len(game.roles),
        {name: load_policy(game, name) for name in baselines},
        settings.curve.games,
        settings.seed,
    )
    with closing(Board(folder, config, baselines)) as board:
        trainer = Trainer(game, settings, folder, yardstick, board)
        protocol = _Protocol(game, settings, trainer, folder)
        result = protocol.run(given)
        board.add_results(result["roles"])

    if caveat:
        result["notes"].append(caveat)
    write_curve(folder, trainer.points)
    title = f"{settings.agent.name.upper()} on {identify(game)}, seed {settings.seed}"
    opponents = Path(against).name if len(game.roles) > 1 else None
    plot_curves(folder / "curve.png", trainer.points, title, opponents, baselines)
    return result


def _require_trainable(game: Game, settings: TrainSettings) -> None:
    pick_device(settings.device, weights=0)
    if isinstance(settings.agent, TDSettings) and not game.perfect_information:
        raise InputError(
            "agent=td looks at the position after each move, which a game of hidden information "
            "does not show. Use agent=ppo or agent=dqn."
        )
    can_imitate = isinstance(settings.agent, PPOSettings) and registration(game).baselines
    if settings.protocol.imitation_scale and not can_imitate:
        raise InputError(
            "imitation needs agent=ppo and a game with a `scripted` player. "
            "Set protocol.imitation_scale=0."
        )


class _Protocol:
    def __init__(self, game: Game, settings: TrainSettings, trainer: Trainer, folder: Path) -> None:
        self._game, self._settings, self._trainer, self._folder = game, settings, trainer, folder
        self._players = tuple(range(len(game.roles)))
        self._solo = len(game.roles) == 1
        self._judge = Judge(
            game, optional_oracle(game), settings.games, generator(settings.seed, "result")
        )
        # What imitation and self-play leave for the later stages to start from.
        self._start: Snapshot | None = None
        self._steps_before = 0
        self._lr_scale = 1.0
        self._teacher: Policy | None = None

    def run(self, given: Policy | None) -> dict[str, Any]:
        game = self._game
        if self._settings.protocol.imitation_scale:
            self._imitate()
        frozen = given or (random_policy if self._solo else self._self_play())
        responses = {role: self._respond(role, frozen) for role in role_names(game)}
        exploiters = {
            role: self._exploit(role)
            for role in role_names(game)
            if self._settings.exploit and not self._solo
        }
        save_policies(self._folder / FINAL_FILE, game, responses)

        roles = {}
        for role, policy in responses.items():
            player, others = player_of(game, role), [frozen] * len(game.roles)
            agent, roles[role] = agent_figures(self._judge, policy, others, player)
            gain = None if self._solo else difference(agent, self._judge.rate(others, player))
            roles[role]["best_response_gain"] = gain
            if self._settings.exploit:
                roles[role] |= self._exploited_figures(exploiters.get(role), player, agent)
        return findings(self._judge, [responses[role] for role in game.roles], roles)

    def _imitate(self) -> None:
        """One network copies the game's scripted player in every role."""
        self._teacher = teacher = load_policy(self._game, registration(self._game).baselines[0])
        stage = replace(self._stage("imitation", self._players, {}), teacher=teacher)
        self._run_shared(stage, self._settings.protocol.imitation_scale)

    def _self_play(self) -> Policy:
        """One network learns every role against itself, its past selves and its teacher."""
        protocol, stage = self._settings.protocol, self._stage("selfplay", self._players, {})
        stage = replace(stage, noise=protocol.noise, pool=protocol.pool, guest=self._teacher)
        policy = self._run_shared(stage, protocol.selfplay_scale)
        everyone = dict.fromkeys(self._game.roles, policy)
        save_policies(self._folder / SELFPLAY_FILE, self._game, everyone)
        return policy

    def _respond(self, role: str, frozen: Policy) -> NetworkPolicy:
        """One role trains on against the frozen others."""
        players = (player_of(self._game, role),)
        stage = self._stage(f"response_{role}", players, dict.fromkeys(self._players, frozen))
        return self._policy(self._trainer.run(stage, [role]))

    def _exploit(self, role: str) -> Policy:
        """The others retrain against a random player in this role."""
        victim = player_of(self._game, role)
        others = tuple(player for player in self._players if player != victim)
        stage = self._stage(f"exploit_{role}", others, {victim: random_policy})
        return self._policy(self._trainer.run(stage, []))

    def _stage(self, name: str, players: tuple[int, ...], frozen: dict[int, Policy]) -> Stage:
        steps = self._settings.steps
        return Stage(name, steps, players, frozen, self._start, self._steps_before, self._lr_scale)

    def _run_shared(self, stage: Stage, scale: float) -> NetworkPolicy:
        """Run a stage that all roles' later stages carry on from."""
        stage = replace(stage, steps=ceil(stage.steps * scale))
        result = self._trainer.run(stage, role_names(self._game))
        self._start = part("weights", result)
        self._steps_before += prod(iterations_for(stage.steps, self._settings))
        self._lr_scale *= self._settings.protocol.later_lr_scale
        return self._policy(result)

    def _exploited_figures(self, exploiter: Policy | None, player: int, agent: Rate) -> Figures:
        if exploiter is None:
            return {"agent_random_exploited": None, "agent_skill_exploited": None}
        lineup = substitute([exploiter] * len(self._players), player, random_policy)
        floor = self._judge.rate(lineup, player)
        return {
            "agent_random_exploited": floor.figure,
            "agent_skill_exploited": skill_score(floor, agent),
        }

    def _policy(self, result: Snapshot) -> NetworkPolicy:
        reading, device = reading_of(self._settings), self._settings.device
        return NetworkPolicy.from_weights(self._game, part("policy", result), reading, device)
