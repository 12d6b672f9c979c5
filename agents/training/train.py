"""A training run, top to bottom: plan the stages, run each, save the policies, measure them."""

import time
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ludometer.agents.learners.state import load_weights, save_weights
from ludometer.agents.learners.stretch import stretch_for
from ludometer.agents.network import NetworkPolicy
from ludometer.agents.players import load_policy
from ludometer.agents.policy_files import write_policies
from ludometer.agents.training.checkpoints import Checkpoint, HeldSignals
from ludometer.agents.training.earlier import EarlierRun, write_weights
from ludometer.agents.training.logger import Logger
from ludometer.agents.training.machine import take_machine
from ludometer.agents.training.plan import Stage, describe_plan, plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.envs.prepared import PreparedGame
from ludometer.errors import InputError
from ludometer.game import may_need_mixing, player_of, role_names
from ludometer.measure.curves import Baselines, Callback, Point
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.scores import (
    agent_figures,
    difference,
    exploited_figures,
    is_settled,
    response_gain,
)
from ludometer.measure.skill import findings
from ludometer.oracle.aliasing import aliasing_note
from ludometer.policy import Policy, random_policy
from ludometer.result import Result
from ludometer.scale import scale_of
from ludometer.seeding import generator
from ludometer.storage.runs import POLICY_FILES, snapshot_file
from ludometer.terminal import notify, progress

_LONGER = 4
_SAVED = "Saved. To carry on, repeat the command with out={folder} (or, for a sweep, its own out=)."
_CANNOT_MIX = (
    "A greedy policy cannot mix its moves, as good play with hidden information must, so it may "
    "stay easy to exploit however long it trains. Use agent=ppo."
)


def train(
    prepared: PreparedGame,
    settings: TrainSettings,
    folder: Path,
    config: Mapping[str, Any],
    callback: Callback | None = None,
) -> tuple[Result, list[Point]]:
    """Train every role in `folder`, or carry on doing so. Returns the result and the curves."""
    game, agent = prepared.game, config["agent"]
    _require_trainable(prepared, settings)
    stages = plan(game, settings)
    notify(describe_plan(stages, solo=len(game.roles) == 1))
    machine = take_machine(prepared.engine, settings, stages)
    earlier = EarlierRun.load(prepared, settings, stages)

    given = settings.opponents and load_policy(prepared, settings.opponents, device=settings.device)
    for caveat in (caveats := _caveats(prepared, settings)):
        notify(f"Warning: {caveat}")

    baselines = prepared.registration.baselines
    with Logger(folder, config, baselines, scale_of(game), callback) as logger:
        runner = _Runner(prepared, settings, folder, logger, earlier)
        trained: dict[str, NetworkPolicy] = {}
        others = given or random_policy
        for stage in stages:
            trained[stage.name] = runner.finish(stage, others)
            if stage.kind == "selfplay":
                others = trained[stage.name]
                everyone = dict.fromkeys(game.roles, trained[stage.name])
                write_policies(folder / POLICY_FILES["selfplay"], prepared, everyone, agent)
        responses = {role: trained[f"response_{role}"] for role in role_names(game)}
        kept = responses
        # A best response is itself easy to exploit, where the others cannot see what it holds.
        hidden = may_need_mixing(game)
        if hidden and settings.protocol.keep_selfplay and "selfplay" in trained:
            write_policies(folder / POLICY_FILES["response"], prepared, responses, agent)
            kept = dict.fromkeys(responses, trained["selfplay"])
        write_policies(folder / POLICY_FILES[None], prepared, kept, agent)
        write_weights(folder, settings, stages, runner.checkpoint.finished, earlier)

        result = _measure(prepared, settings, trained, others, kept)
        logger.add_results(result.roles)
    result["machine"] = asdict(machine)
    result.notes.extend(caveats)
    if not result["settled"] and _CANNOT_MIX not in caveats:
        greedy = hidden and any(policy.reading == "greedy" for policy in kept.values())
        result.notes.append(_advice(settings, greedy and "selfplay" in trained))
    return result, runner.checkpoint.points


def _caveats(prepared: PreparedGame, settings: TrainSettings) -> list[str]:
    """What will keep this learner from the optimum, however long it trains."""
    game, oracle = prepared.game, prepared.oracle
    aliasing = oracle and prepared.registration.foreign and aliasing_note(oracle)
    must_mix = may_need_mixing(game) and not settings.opponents
    return [
        *([aliasing] if aliasing else []),
        *([_CANNOT_MIX] if must_mix and not settings.agent.can_mix else []),
    ]


def _advice(settings: TrainSettings, should_mix: bool) -> str:
    advice = f"To settle this run, try steps={_LONGER * settings.steps}."
    if should_mix:
        advice += " Its policy is also greedy, and may need to mix: for PPO, agent.greedy=false."
    return advice


def _require_trainable(prepared: PreparedGame, settings: TrainSettings) -> None:
    agent = settings.agent
    if agent.needs_perfect_information and not prepared.game.perfect_information:
        raise InputError(
            f"agent={agent.name} looks at the position after each move, which a game of hidden "
            "information does not show. Use agent=ppo."
        )
    can_imitate = agent.can_imitate and prepared.registration.baselines
    if settings.protocol.imitation_scale and not can_imitate:
        raise InputError(
            "imitation needs agent=ppo, with no agent.magnet, and a game with a `scripted` player. "
            "Set protocol.imitation_scale=0."
        )


class _Runner:
    """Runs stages to their end, from wherever the run had got to.

    The curves only watch: nothing that they measure reaches a learner or picks its weights.
    """

    def __init__(
        self,
        prepared: PreparedGame,
        settings: TrainSettings,
        folder: Path,
        logger: Logger,
        earlier: EarlierRun,
    ) -> None:
        self._prepared, self._settings, self._folder = prepared, settings, folder
        self._earlier = earlier
        scripted = {name: load_policy(prepared, name) for name in prepared.registration.baselines}
        against = load_policy(prepared, settings.curve_opponent(prepared), device=settings.device)
        self._baselines = Baselines(
            prepared, against, scripted, settings.curve.games, settings.seed
        )
        self._teacher = next(iter(scripted.values())) if settings.protocol.imitation_scale else None
        self._logger, self.checkpoint = logger, Checkpoint.load(folder)
        if self.checkpoint.finished or self.checkpoint.current:
            notify(f"Resuming from the checkpoint in {folder}.")
        for entry in self.checkpoint.diagnostics:
            logger.add_diagnostics(*entry)
        logger.add_points(self.checkpoint.points)

    def finish(self, stage: Stage, others: Policy) -> NetworkPolicy:
        """The policy that a stage ends with. `others` sit where the learner never does."""
        finished, seats = self.checkpoint.finished, range(len(self._prepared.game.roles))
        opponent = random_policy if stage.kind == "exploit" else others
        frozen = {p: opponent for p in seats if p not in stage.players or stage.kind == "response"}
        start = finished[stage.parent.name] if stage.parent else None
        settings = self._earlier.with_new_games(self._settings)
        run = StageRun(self._prepared.engine, settings, stage, frozen, self._teacher, start)
        self._earlier.hand_over(stage, run.learner)
        if stage.name in finished:
            load_weights(run.learner, finished[stage.name])
        else:
            self._train(run)
        return run.policy.frozen()

    def _train(self, run: StageRun) -> None:
        checkpoint, settings, stage = self.checkpoint, self._settings, run.stage
        if checkpoint.current:
            run.restore(checkpoint.current)
        elif stage.parent is None:
            self._record(run, {})

        marks, saved_at = stage.milestones(settings.curve.points), time.monotonic()
        with (
            HeldSignals() as signals,
            progress(f"Training: {stage.name}", stage.iterations, run.done) as advance,
        ):
            while run.done < stage.iterations:
                diagnostics = run.iterate()
                advance(1)
                if run.done in marks:
                    self._record(run, diagnostics)
                if signals.pending or time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    checkpoint.current = run.snapshot()
                    checkpoint.save(self._folder)
                    saved_at = time.monotonic()
                    if signals.pending:
                        notify(_SAVED.format(folder=self._folder))
                        signals.release()
            checkpoint.finished[stage.name], checkpoint.current = save_weights(run.learner), {}
            checkpoint.save(self._folder)

    def _record(self, run: StageRun, diagnostics: dict[str, float]) -> None:
        stage, policy = run.stage, run.policy.frozen()
        steps = run.done * stage.steps_each
        total = self._earlier.steps_before(stage) + steps
        points = [
            self._baselines.measure(policy, role, stage.name, total) for role in stage.plotted
        ]
        if self._settings.snapshots and points:
            file = snapshot_file(self._folder, stage.name, total)
            everyone = dict.fromkeys(self._prepared.game.roles, policy)
            write_policies(file, self._prepared, everyone, self._settings.agent.model_dump())
        self.checkpoint.diagnostics.append((stage.name, steps, diagnostics))
        self.checkpoint.points += points
        self._logger.add_diagnostics(stage.name, steps, diagnostics)
        self._logger.add_points(points)


def _measure(
    prepared: PreparedGame,
    settings: TrainSettings,
    trained: Mapping[str, Policy],
    others: Policy,
    kept: Mapping[str, Policy],
) -> Result:
    """Each role's response among the frozen `others`, and the policy `kept` as the run's."""
    game, lineup = prepared.game, [others] * len(prepared.game.roles)
    evaluator = Evaluator(prepared, settings.games, generator(settings.seed, "result"))
    if settings.opponents:
        evaluator.vet(lineup)
    roles, shortfalls = {}, []
    for role in role_names(game):
        player, response = player_of(game, role), trained[f"response_{role}"]
        agent, figures = agent_figures(evaluator, response, lineup, player, kept[role])
        figures["best_response_gain"] = response_gain(evaluator, agent, lineup, player)
        if settings.exploit:
            figures |= exploited_figures(evaluator, agent, trained.get(f"exploit_{role}"), player)
        roles[role] = figures
        if "selfplay" in trained:
            shortfalls.append(figures["best_response_gain"])
        elif best := evaluator.best_reply(lineup, player):
            shortfalls.append(difference(best, agent))
    result = findings(evaluator, [kept[role] for role in game.roles], roles)
    result["settled"] = is_settled(shortfalls, stretch_for(prepared.engine).factor)
    return result
