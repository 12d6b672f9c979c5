"""The stages of a run, worked out before any is played. docs/reference/method.md says why."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

from ludometer.agents.training.settings import TrainSettings
from ludometer.game import Game, player_of, role_names
from ludometer.support.errors import InputError
from ludometer.support.text import counted

Kind = Literal["imitation", "selfplay", "response", "exploit"]

_PURPOSES: dict[Kind, str] = {
    "imitation": "every role copies the scripted player",
    "selfplay": "one network learns every role against itself",
    "response": "this role trains against the frozen others",
    "exploit": "the others retrain against a random player in this role",
}


@dataclass(frozen=True)
class Stage:
    """One learner, seated as one of `players`. A stage with no `role` is shared by all roles."""

    kind: Kind
    role: str | None
    players: tuple[int, ...]
    # The roles whose curves it extends.
    plotted: tuple[str, ...]
    asked_steps: int
    steps_each: int
    # The shared stage whose weights it starts from, if any.
    parent: "Stage | None"
    lr_scale: float

    @property
    def name(self) -> str:
        return self.kind if self.role is None else f"{self.kind}_{self.role}"

    @property
    def iterations(self) -> int:
        return ceil(self.asked_steps / self.steps_each)

    @property
    def steps(self) -> int:
        return self.iterations * self.steps_each

    def milestones(self, count: int) -> set[int]:
        """Up to `count` evenly spaced iteration counts, ending with the last."""
        return {ceil(self.iterations * (index + 1) / count) for index in range(count)}


def plan(game: Game, settings: TrainSettings) -> list[Stage]:
    """Imitation and self-play where they apply, then each role's response and its exploiters."""
    protocol, each = settings.protocol, settings.agent.steps_per_iteration
    everyone, roles = tuple(range(len(game.roles))), role_names(game)
    stages: list[Stage] = []
    # An earlier run's weights stand in for imitation, and self-play carries on from them likewise.
    has_imitated = bool(protocol.imitation_scale and settings.start_from)
    first_lr_scale = protocol.later_lr_scale if has_imitated else 1.0

    def add(kind: Kind, role: str | None, players: tuple[int, ...], scale: float) -> None:
        parent = next((stage for stage in reversed(stages) if stage.role is None), None)
        lr_scale = parent.lr_scale * protocol.later_lr_scale if parent else first_lr_scale
        plotted = () if kind == "exploit" else roles if role is None else (role,)
        steps = ceil(settings.steps * scale)
        stages.append(Stage(kind, role, players, plotted, steps, each, parent, lr_scale))

    if protocol.imitation_scale and not has_imitated:
        add("imitation", None, everyone, protocol.imitation_scale)
    later = 1.0
    if len(everyone) > 1 and settings.opponents is None:
        add("selfplay", None, everyone, protocol.selfplay_scale)
        later = protocol.response_scale
    if not later:
        _require_no_use_of_responses(settings)
        return stages
    for role in roles:
        add("response", role, (player_of(game, role),), later)
    for role in roles if settings.exploit and len(everyone) > 1 else ():
        add("exploit", role, tuple(p for p in everyone if p != player_of(game, role)), later)
    return stages


def _require_no_use_of_responses(settings: TrainSettings) -> None:
    if settings.exploit or not settings.protocol.keep_selfplay:
        setting = "exploit=true" if settings.exploit else "protocol.keep_selfplay=false"
        raise InputError(
            f"{setting} needs the stages after self-play, which protocol.response_scale=0 leaves "
            "out. Give only one of the two."
        )


def describe_plan(stages: list[Stage], solo: bool) -> list[str]:
    """The stages, the steps in each, and the total."""
    total = f"{sum(stage.steps for stage in stages):,}"
    width = max(len(stage.name) for stage in stages)
    lines = [f"Plan: {total} steps in {counted(len(stages), 'stage')}."]
    for stage in stages:
        purpose = "the player learns" if solo else _PURPOSES[stage.kind]
        lines.append(f"  {stage.name:<{width}}  {stage.steps:>{len(total)},}  {purpose}")
    return lines
