"""What is read of an `analyse` run's result. The page and the terminal show nothing else."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, model_validator

from ludometer.figure import Figure
from ludometer.measure.depth import Depth
from ludometer.measure.play_statistics.findings import check_for_flaws
from ludometer.measure.play_statistics.records import Check, Deal, Finding, Option, PlayStatistics
from ludometer.measure.play_statistics.story import Story
from ludometer.measure.play_statistics.wording import Writer, interval, outcome_writer, phrase, span
from ludometer.result import Result
from ludometer.scale import Scale
from ludometer.storage.documents import RESULT_FILE, RESULT_FORMAT, read_document, validated

NOT_KNOWN = "not known"


class Analysis(BaseModel):
    config: dict[str, Any]
    outcome_bounds: Scale
    settled: bool | None
    evidence: Any = None
    roles: dict[str, dict[str, Figure | None]]
    game_length: Figure
    game_turns: Figure | None = None
    play: PlayStatistics
    options: list[Option] = []
    deals: list[Deal] = []
    depth: Depth | None = None
    sample_game: Story | None = None
    defaults: dict[str, int | float] = {}
    findings: list[Finding]
    checks: list[Check] = []
    notes: list[str]

    @model_validator(mode="after")
    def _with_checks(self) -> Self:
        """A result may hold findings alone. Its other checks then follow from its figures."""
        if not self.checks:
            found = {finding.kind: Check(finding.kind, "found") for finding in self.findings}
            checks, _ = check_for_flaws(self.play, self.scale, self.settled)
            self.checks = [found.get(check.kind, check) for check in checks]
        return self

    @property
    def scale(self) -> Scale:
        return self.outcome_bounds

    @property
    def write(self) -> Writer:
        """How this game's results are written: as chances, or as points."""
        return outcome_writer(self.scale)

    @property
    def results(self) -> str:
        return "Mean points" if self.scale.in_points else "Wins"

    def figures(self, name: str) -> dict[str, Figure]:
        """A figure of each role for which it is defined."""
        return {role: figure for role, own in self.roles.items() if (figure := own.get(name))}

    def seat_of(self, role: str) -> str:
        """A role's figures are those of its first seat. Its others may fare otherwise."""
        return next(seat.name for seat in self.play.seats if seat.role == role)

    def by_seat(self, name: str) -> dict[str, Figure]:
        """`figures`, under the names of their seats."""
        return {self.seat_of(role): figure for role, figure in self.figures(name).items()}

    def knows(self, *figures: Figure) -> bool:
        """Whether all these may be shown as single numbers."""
        result = Result({name: getattr(self, name) for name in self.model_fields_set})
        return all(map(result.knows, figures))

    def say(self, figure: Figure, write: Writer) -> str:
        """`43% [41% to 45%]` or, where only a range is known, `41% to 45%`."""
        if self.knows(figure):
            return phrase(figure, write)
        # A solver's range may close to a point. Runs that merely agree have not shown as much.
        return span(figure, write) if self.play.solved else interval(figure, write) or NOT_KNOWN


def read_analysis(folder: Path) -> Analysis:
    path = folder / RESULT_FILE
    return validated(Analysis, read_document(path, RESULT_FORMAT), path)
