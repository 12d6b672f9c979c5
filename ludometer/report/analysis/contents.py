"""What is read of an `analyse` run's result. The page and the terminal show nothing else."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ludometer.figure import Figure
from ludometer.measure.play_statistics.records import Finding, PlayStatistics
from ludometer.measure.play_statistics.wording import Writer, outcome_writer
from ludometer.scale import Scale
from ludometer.storage.documents import RESULT_FILE, RESULT_FORMAT, read_document, validated


class Analysis(BaseModel):
    config: dict[str, Any]
    outcome_bounds: Scale
    settled: bool
    roles: dict[str, dict[str, Figure | None]]
    game_length: Figure
    game_turns: Figure | None = None
    play: PlayStatistics
    findings: list[Finding]
    notes: list[str]

    @property
    def scale(self) -> Scale:
        return self.outcome_bounds

    @property
    def write(self) -> Writer:
        """How this game's results are written: as chances, or as points."""
        return outcome_writer(self.scale)

    @property
    def best(self) -> str:
        """What to call the play that the statistics describe."""
        return "perfect play" if self.play.solved else "the best play found"

    @property
    def results(self) -> str:
        return "Mean points" if self.scale.in_points else "Wins"

    def figures(self, name: str) -> dict[str, Figure]:
        """A figure of each role for which it is defined."""
        return {role: figure for role, own in self.roles.items() if (figure := own.get(name))}


def read_analysis(folder: Path) -> Analysis:
    path = folder / RESULT_FILE
    return validated(Analysis, read_document(path, RESULT_FORMAT), path)
