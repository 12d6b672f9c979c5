"""The networks that an estimate rests on. Each is trained in a folder of its own, and resumes."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ludometer.agents.learners.state import save_weights
from ludometer.agents.policies.files import load_policies, write_policies
from ludometer.agents.policies.players import as_policy
from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.plan import Stage
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.envs.prepared import PreparedGame
from ludometer.policy import Policy, random_policy
from ludometer.storage.runs import POLICY_FILES


@dataclass(frozen=True, eq=False)
class Run:
    """One stage of training. It starts from the weights that `parent` ended with, if it has one.

    In self-play, a random player takes `random_share` of the other seats.
    """

    prepared: PreparedGame
    folder: Path
    settings: TrainSettings
    stage: Stage
    frozen: Mapping[int, Policy] = field(default_factory=dict)
    parent: "Run | None" = None
    random_share: float = 0

    def train(self, advance: Callable[[float], None]) -> None:
        """Finish the stage, and report each iteration's steps."""
        stage, file = self.stage, self.folder / POLICY_FILES[None]
        if file.exists():
            advance(stage.steps)
            return
        parent = self.parent
        start = Checkpoint.load(parent.folder).finished[parent.stage.name] if parent else None
        engine = self.prepared.engine
        guest: Policy | None = random_policy if self.random_share else None
        if stage.kind == "imitation":
            guest = as_policy(self.prepared, self.prepared.registration.baselines[0])
        run = StageRun(engine, self.settings, stage, self.frozen, guest, start, self.random_share)
        if saved := Checkpoint.load(self.folder).current:
            run.restore(saved)
            advance(run.done * stage.steps_each)
        saved_at = time.monotonic()
        while run.done < stage.iterations:
            run.iterate()
            advance(stage.steps_each)
            if time.monotonic() - saved_at >= self.settings.checkpoint_seconds:
                Checkpoint(current=run.snapshot()).save(self.folder)
                saved_at = time.monotonic()
        Checkpoint({stage.name: save_weights(run.learner)}).save(self.folder)
        write_policies(file, self.prepared, dict.fromkeys(self.prepared.game.roles, run.policy))

    def policy(self) -> Policy:
        """The trained network."""
        return load_policies(self.folder / POLICY_FILES[None], self.prepared, "cpu", None)
