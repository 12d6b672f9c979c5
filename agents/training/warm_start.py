"""`start_from=RUN`: the weights that a finished run leaves, and starting from them."""

import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from ludometer.agents.learners.protocol import Learner
from ludometer.agents.learners.state import load_weights
from ludometer.agents.policies.files import read_networks
from ludometer.agents.policies.layers import Layer, describe_layers
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.envs.prepared import PreparedGame
from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.runs import POLICY_FILES, WEIGHTS_FILE
from ludometer.support.arrays import Snapshot, nest, part
from ludometer.support.errors import InputError

WEIGHTS_FORMAT = 1
_SHAPING_KEYS = "agent=, agent.hidden and agent.critic"


class _Start(NamedTuple):
    """What one stage takes from the finished run."""

    weights: Snapshot
    steps: int = 0
    layers: list[Layer] | None = None


@dataclass(frozen=True)
class WarmStart:
    """What the stages that have no parent start from. Without `start_from` it is empty."""

    name: str | None = None
    starts: Mapping[str, _Start] = field(default_factory=dict)

    @classmethod
    def load(cls, prepared: PreparedGame, settings: TrainSettings, stages: list[Stage]) -> Self:
        """Every network of the same learner's same stage, or else the role's policy alone."""
        if settings.start_from is None:
            return cls()
        folder = Path(settings.start_from).expanduser()
        if not os.path.isfile(folder / POLICY_FILES[None]):  # noqa: PTH113
            raise InputError(
                f"start_from={settings.start_from} has no {POLICY_FILES[None]}. Give the folder "
                "of a finished run, a snapshot or a saved policy."
            )
        policies = read_networks(folder / POLICY_FILES[None], prepared)
        whole = _stages_in(folder, settings) if (folder / WEIGHTS_FILE).exists() else {}
        starts = {}
        for stage in (stage for stage in stages if stage.parent is None):
            if stage.name in whole:
                starts[stage.name] = whole[stage.name]
            elif stage.plotted:
                weights, layers = policies[stage.plotted[0]]
                starts[stage.name] = _Start(nest("network", weights), layers=layers)
        return cls(settings.start_from, starts)

    def hand_over(self, stage: Stage, learner: Learner) -> None:
        if stage.name not in self.starts:
            return
        start, own = self.starts[stage.name], describe_layers(learner.network)
        # Weights of the right shapes would load, and play differently between other activations.
        if start.layers and own and _outline(start.layers) != _outline(own):
            raise InputError(
                f"the networks in {self.name} do not fit this learner. Their layers are "
                f"{_outline(start.layers)}, and the learner's are {_outline(own)}. Give the "
                f"{_SHAPING_KEYS} that they were trained with."
            )
        try:
            load_weights(learner, start.weights)
        except RuntimeError as error:
            raise InputError(
                f"the networks in {self.name} do not fit this learner. Give the {_SHAPING_KEYS} "
                "that they were trained with."
            ) from error

    def source_of(self, stage: Stage) -> str | None:
        """The stage or the run whose weights it starts from, if any."""
        if stage.parent:
            return stage.parent.name
        return self.name if stage.name in self.starts else None

    def steps_before(self, stage: Stage) -> int:
        """All that its weights had learnt from when the stage began, in any run."""
        if stage.parent:
            return self.steps_before(stage.parent) + stage.parent.steps
        return self.starts[stage.name].steps if stage.name in self.starts else 0

    def with_new_games(self, settings: TrainSettings) -> TrainSettings:
        """With its own seed, a run would be dealt the games that it has already learnt from."""
        checksum = 0
        for start in self.starts.values():
            for _, array in sorted(start.weights.items()):
                checksum = zlib.crc32(array.tobytes(), checksum)
        return settings.model_copy(update={"seed": settings.seed + (checksum << 32)})


def _outline(layers: list[Layer]) -> str:
    return ", ".join(f"{layer['kind']} {layer.get('out_features', '')}".strip() for layer in layers)


def _stages_in(folder: Path, settings: TrainSettings) -> dict[str, _Start]:
    header, arrays = read_arrays(folder / WEIGHTS_FILE, WEIGHTS_FORMAT)
    return {
        name: _Start(part(str(index), arrays), steps)
        for index, (name, steps) in enumerate(header["steps"].items())
        if header["learner"] == settings.agent.label
    }


def write_weights(
    folder: Path,
    settings: TrainSettings,
    stages: list[Stage],
    finished: Mapping[str, Snapshot],
    warm_start: WarmStart,
) -> None:
    """Keep what the policies leave out, such as a critic, for a run that starts from this one."""
    arrays: Snapshot = {}
    for index, stage in enumerate(stages):
        arrays |= nest(str(index), finished[stage.name])
    steps = {stage.name: warm_start.steps_before(stage) + stage.steps for stage in stages}
    header = {"format": WEIGHTS_FORMAT, "learner": settings.agent.label, "steps": steps}
    write_arrays(folder / WEIGHTS_FILE, header, arrays)
