"""Running stages to their end, with curves and checkpoints, from wherever the run had got to."""

import time
from collections.abc import Sequence
from pathlib import Path

from ludometer.agents.board import Board
from ludometer.agents.checkpoints import Checkpoint, HeldSignals
from ludometer.agents.config import TrainSettings
from ludometer.agents.stages import Stage, StageRun, milestones
from ludometer.analysis.curves import Point, Yardstick, write_curve
from ludometer.arrays import Snapshot
from ludometer.game import Game
from ludometer.terminal import notify, progress


class Trainer:
    """The curves only watch: nothing that they measure reaches a learner or picks its weights."""

    def __init__(
        self, game: Game, settings: TrainSettings, folder: Path, yardstick: Yardstick, board: Board
    ) -> None:
        self._game, self._settings, self._folder = game, settings, folder
        self._yardstick, self._board = yardstick, board
        self._checkpoint = checkpoint = Checkpoint.load(folder)
        if checkpoint.finished or checkpoint.current:
            notify(f"Resuming from the checkpoint in {folder}.")
        for point in checkpoint.points:
            board.add_point(point)
        for entry in checkpoint.diagnostics:
            board.add_diagnostics(*entry)

    @property
    def points(self) -> list[Point]:
        return self._checkpoint.points

    def run(self, stage: Stage, plotted: Sequence[str]) -> Snapshot:
        """Finish a stage, extending the curves of the `plotted` roles. Returns its result."""
        if stage.name not in self._checkpoint.finished:
            self._finish(stage, plotted)
        return self._checkpoint.finished[stage.name]

    def _finish(self, stage: Stage, plotted: Sequence[str]) -> None:
        checkpoint, settings = self._checkpoint, self._settings
        run = StageRun(self._game, settings, stage)
        if checkpoint.current:
            run.restore(checkpoint.current)
        elif stage.start is None:
            self._record(run, stage, plotted, {})

        marks = milestones(run.iterations, settings.curve.points)
        saved_at = time.monotonic()
        with (
            HeldSignals() as signals,
            progress(f"Training: {stage.name}", run.iterations, run.done) as advance,
        ):
            while run.done < run.iterations:
                diagnostics = run.iterate()
                advance(1)
                if run.done in marks:
                    self._record(run, stage, plotted, diagnostics)
                if signals.pending or time.monotonic() - saved_at >= settings.checkpoint_seconds:
                    checkpoint.current = run.snapshot()
                    checkpoint.save(self._folder)
                    saved_at = time.monotonic()
                    if signals.pending:
                        notify(f"Saved. To carry on, repeat the command with out={self._folder}")
                        signals.release()
            checkpoint.finished[stage.name], checkpoint.current = run.result(), {}
            checkpoint.save(self._folder)

    def _record(
        self, run: StageRun, stage: Stage, plotted: Sequence[str], diagnostics: dict[str, float]
    ) -> None:
        steps = run.done * run.steps_each
        self._checkpoint.diagnostics.append((stage.name, steps, diagnostics))
        self._board.add_diagnostics(stage.name, steps, diagnostics)
        for role in plotted:
            point = self._yardstick.measure(
                run.policy, role, stage.name, stage.steps_before + steps
            )
            self.points.append(point)
            self._board.add_point(point)
        self._board.flush()
        write_curve(self._folder, self.points)
