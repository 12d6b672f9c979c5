"""A training run, top to bottom: plan the stages, run each, save the policies, measure them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ludometer.agents.learners.state import save_weights
from ludometer.agents.policies.files import write_policies
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.agents.policies.players import as_policy
from ludometer.agents.policies.threads import torch_threads
from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.clock import cpu_seconds
from ludometer.agents.training.logger import Logger
from ludometer.agents.training.machine import take_machine
from ludometer.agents.training.plan import Stage, describe_plan, plan
from ludometer.agents.training.results import measure
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.agents.training.warm_start import WarmStart, write_weights
from ludometer.envs.prepared import PreparedGame
from ludometer.game import may_need_mixing, player_of, role_names
from ludometer.measure.curves import Baselines, Callback, Point
from ludometer.measure.intervals import Rate
from ludometer.measure.matches import play
from ludometer.measure.scores import difference
from ludometer.oracle.aliasing import aliasing_note
from ludometer.policy import Policy, random_policy, substitute
from ludometer.result import Result
from ludometer.scale import scale_of
from ludometer.storage.files import write_csv
from ludometer.storage.runs import CPU_FILE, POLICY_FILES, snapshot_file
from ludometer.support.arrays import Snapshot
from ludometer.support.errors import HiddenInformationError, InputError
from ludometer.support.seeding import generator
from ludometer.support.terminal import notify, progress

_LONGER = 4
_RESCUE_FOLDER = "rescued"
_CANNOT_MIX = (
    "A greedy policy cannot mix its moves, as good play with hidden information must, so it may "
    "stay easy to exploit however long it trains. Use agent=ppo."
)
_WHICH_POLICY = (
    "The run keeps its self-play policy, and any regret or exploitability is that policy's. "
    "`agent`, with its edge and skill score, is of each role's response to it, RUN:response."
)
_NO_EVIDENCE = (
    "It is not known whether training has settled: no better play was found, but nothing rules "
    "it out."
)
_DISCARDED = (
    "{stage} ended worse than it began, so the policy from {source} stands in for it everywhere "
    "but on that stage's curve."
)
_RESCUED = (
    "What was learnt is saved in {folder}. If you edit the learner, train on from there: repeat "
    "the command with start_from={folder} and another out=."
)


@torch_threads(1)  # until `take_machine` sets the run's own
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
    notify(*describe_plan(stages, solo=len(game.roles) == 1))
    machine = take_machine(prepared.engine, settings, stages)
    warm_start = WarmStart.load(prepared, settings, stages)

    given = settings.opponents and as_policy(prepared, settings.opponents, device=settings.device)
    for caveat in (caveats := _caveats(prepared, settings)):
        notify(f"Warning: {caveat}")

    keeps_selfplay = settings.protocol.keep_selfplay and any(s.kind == "selfplay" for s in stages)
    baselines = prepared.registration.baselines
    opponent = settings.curve_opponent(prepared) if len(game.roles) > 1 else None
    scale = scale_of(game)
    with Logger(folder, config, baselines, scale, callback, keeps_selfplay, opponent) as logger:
        runner = _Runner(prepared, settings, stages, folder, logger, warm_start)
        trained, others = runner.trained, given or random_policy
        with runner.rescuing():
            for stage in stages:
                runner.finish(stage, others)
                if stage.kind == "selfplay":
                    others = trained[stage.name]
                    everyone = dict.fromkeys(game.roles, trained[stage.name])
                    write_policies(folder / POLICY_FILES["selfplay"], prepared, everyone, agent)
            kept = responses = {
                stage.plotted[0]: trained[stage.name]
                for stage in stages
                if stage.kind == "response"
            }
            # A response learns to beat one opponent, and may forget how to meet any other. No
            # match against the players at hand can show that it has not.
            if keeps_selfplay:
                kept = dict.fromkeys(game.roles, trained["selfplay"])
            if has_both := keeps_selfplay and bool(responses):
                write_policies(folder / POLICY_FILES["response"], prepared, responses, agent)
            write_policies(folder / POLICY_FILES[None], prepared, kept, agent)
            write_weights(folder, settings, stages, runner.weights, warm_start)
            result = measure(prepared, settings, trained, others, kept)
        logger.add_results(result)
    write_csv(folder / CPU_FILE, ("stage", "step", "cpu_seconds"), runner.checkpoint.timings)
    result["kept_stage"] = "selfplay" if keeps_selfplay else "response"
    if runner.counts_model_steps:
        result["model_steps"] = sum(map(runner.model_steps_in, stages))
    result["machine"] = asdict(machine)
    result.notes.extend([*[_WHICH_POLICY] * has_both, *runner.notes, *caveats])
    if result["settled"] is None:
        result.notes.append(_NO_EVIDENCE)
    elif not result["settled"] and _CANNOT_MIX not in caveats:
        greedy = may_need_mixing(game) and any(p.reading == "greedy" for p in kept.values())
        result.notes.append(_advice(settings, greedy and "selfplay" in trained))
    return result, runner.checkpoint.points


def _caveats(prepared: PreparedGame, settings: TrainSettings) -> list[str]:
    """What will keep this learner from the optimum, however long it trains."""
    game, oracle = prepared.game, prepared.oracle
    aliasing = oracle and prepared.registration.external and aliasing_note(oracle)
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
        raise HiddenInformationError(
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
        stages: list[Stage],
        folder: Path,
        logger: Logger,
        warm_start: WarmStart,
    ) -> None:
        self._prepared, self._settings, self._folder = prepared, settings, folder
        self._warm_start = warm_start
        # Only a user's learner can reach the rules by no other way than `arena.model`.
        self.counts_model_steps = settings.agent.is_audited and prepared.game.perfect_information
        self.trained: dict[str, NetworkPolicy] = {}
        self.weights: dict[str, Snapshot] = {}
        self.notes: list[str] = []
        self._ended: list[Stage] = []
        self._latest: StageRun | None = None
        scripted = {name: as_policy(prepared, name) for name in prepared.registration.baselines}
        against = as_policy(prepared, settings.curve_opponent(prepared), device=settings.device)
        self._baselines = Baselines(
            prepared, against, scripted, settings.curve.games, settings.seed
        )
        self._teacher = next(iter(scripted.values())) if settings.protocol.imitation_scale else None
        self._logger, self.checkpoint = logger, Checkpoint.load(folder)
        if self.checkpoint.finished or self.checkpoint.current:
            notify(f"Resuming from the checkpoint in {folder}.")
        starts = {stage.name: warm_start.steps_before(stage) for stage in stages}
        for name, steps, diagnostics in self.checkpoint.diagnostics:
            logger.add_diagnostics(name, starts[name] + steps, diagnostics)
        logger.add_points(self.checkpoint.points)

    def finish(self, stage: Stage, others: Policy) -> None:
        """Add a stage's policy to `trained`. `others` sit where the learner never does."""
        seats = range(len(self._prepared.game.roles))
        opponent = random_policy if stage.kind == "exploit" else others
        frozen = {p: opponent for p in seats if p not in stage.players or stage.kind == "response"}
        start = self.weights[stage.parent.name] if stage.parent else None
        settings = self._warm_start.with_new_games(self._settings)
        run = StageRun(self._prepared.engine, settings, stage, frozen, self._teacher, start)
        self._warm_start.hand_over(stage, run.learner)
        self._latest = run
        before, weights_before = run.policy.frozen(), save_weights(run.learner)
        watch = partial(self._watch, run, stage.milestones(settings.curve.points))
        self._learning_since = cpu_seconds()
        with progress(f"Training: {stage.name}", stage.steps) as advance:
            run.finish(self.checkpoint, self._folder, advance, watch)

        policy, weights = run.policy.frozen(), self.checkpoint.finished[stage.name]
        source = self._warm_start.source_of(stage)
        if source and stage.plotted and self._is_worse(policy, before, others, stage):
            self.notes.append(_DISCARDED.format(stage=stage.name, source=source))
            policy = self.trained[stage.parent.name] if stage.parent else before
            weights = weights_before
        self.trained[stage.name], self.weights[stage.name] = policy, weights
        self._ended.append(stage)

    def model_steps_in(self, stage: Stage) -> int:
        """As of the stage's latest point."""
        own = (logged for name, _, logged in self.checkpoint.diagnostics if name == stage.name)
        return int(max((logged.get("model_steps", 0) for logged in own), default=0))

    def _model_steps_behind(self, stage: Stage | None) -> int:
        """Of the stage and those that it starts from, as a curve counts steps."""
        return self.model_steps_in(stage) + self._model_steps_behind(stage.parent) if stage else 0

    def _is_worse(self, after: Policy, before: Policy, others: Policy, stage: Stage) -> bool:
        """Whether it credibly is, by counting games that no figure uses."""
        prepared, game, settings = self._prepared, self._prepared.game, self._settings
        rng = generator(settings.seed, stage.name, "check")

        def rate(guest: Policy, host: Policy) -> Rate:
            """Over the stage's roles, each in turn among hosts."""
            outcomes = []
            for player in (player_of(game, role) for role in stage.plotted):
                lineup = substitute([host] * len(game.roles), player, guest)
                played = play(prepared, lineup, settings.curve.games, rng)
                outcomes.append(played.outcomes[:, player])
            return Rate.counted(np.concatenate(outcomes), scale_of(game))

        def is_below(one: Rate, other: Rate) -> bool:
            return difference(one, other).high < 0

        if stage.kind == "response":
            return is_below(rate(after, others), rate(before, others))
        # Allies with a new convention do badly among the old, so that alone proves nothing.
        return is_below(rate(after, before), rate(before, before)) and (
            is_below(rate(after, after), rate(before, after))
            or is_below(rate(after, after), rate(before, before))
        )

    @contextmanager
    def rescuing(self) -> Iterator[None]:
        """If a user's learner fails, leave its weights: once mended, it cannot resume this run."""
        try:
            yield
        except InputError:
            if self._settings.agent.is_audited and self._latest:
                # The fault may lie in saving too, and must not hide the first error.
                with suppress(Exception, SystemExit):
                    self._rescue(self._latest)
            raise

    def _rescue(self, run: StageRun) -> None:
        stages, weights, trained = [*self._ended], {**self.weights}, {**self.trained}
        now = save_weights(run.learner)
        if (
            run.done
            and run.stage not in stages
            and not any(np.isnan(w).any() for w in now.values())
        ):
            stages.append(replace(run.stage, asked_steps=run.steps))
            weights[run.stage.name], trained[run.stage.name] = now, run.policy
        if not stages:
            return
        folder, first = self._folder / _RESCUE_FOLDER, trained[stages[0].name]
        policies = {
            role: first if "selfplay" in trained else trained.get(f"response_{role}", first)
            for role in role_names(self._prepared.game)
        }
        agent = self._settings.agent.model_dump()
        write_policies(folder / POLICY_FILES[None], self._prepared, policies, agent)
        write_weights(folder, self._settings, stages, weights, self._warm_start)
        notify(_RESCUED.format(folder=folder))

    def _watch(self, run: StageRun, milestones: set[int], diagnostics: dict[str, float]) -> None:
        """Add to the curves at each milestone, and at the start where no stage came before.

        The time that this takes is not the learner's.
        """
        self.checkpoint.cpu_seconds += cpu_seconds() - self._learning_since
        if run.done in milestones or not (run.done or run.stage.parent):
            self._record(run, diagnostics)
        self._learning_since = cpu_seconds()

    def _record(self, run: StageRun, diagnostics: dict[str, float]) -> None:
        stage = run.stage
        policy, total = run.policy.frozen(), self._warm_start.steps_before(stage) + run.steps
        points = [
            self._baselines.measure(policy, role, stage.name, total) for role in stage.plotted
        ]
        if self.counts_model_steps:
            diagnostics = diagnostics | {"model_steps": run.model_steps}
            for point in points:
                point["model_steps"] = self._model_steps_behind(stage.parent) + run.model_steps
        self.checkpoint.diagnostics.append((stage.name, run.steps, diagnostics))
        self.checkpoint.points += points
        self.checkpoint.timings.append((stage.name, total, round(self.checkpoint.cpu_seconds, 3)))
        if self._settings.snapshots and points:
            file = snapshot_file(self._folder, stage.name, total)
            everyone = dict.fromkeys(self._prepared.game.roles, policy)
            write_policies(file, self._prepared, everyone, self._settings.agent.model_dump())
        self._logger.add_diagnostics(stage.name, total, diagnostics)
        self._logger.add_points(points)
