"""The ten lines that close `analyse`."""

from pathlib import Path

from ludometer.report.analysis.answers import answers, basis, scores, title, unsettled
from ludometer.report.analysis.contents import Analysis
from ludometer.report.analysis.verdicts import undecided
from ludometer.support.terminal import say
from ludometer.support.text import printable


def show_analysis(analysis: Analysis, page: Path) -> None:
    """Print what the page says, a line to a question."""
    name, settings = title(analysis)
    game = f"{name} ({settings})." if settings else f"{name}."
    verdicts = [f"FINDING: {found.headline}." for found in analysis.findings]
    if doubts := undecided(analysis):
        verdicts += ["COULD NOT TELL.", *doubts]
    lines = [
        " ".join(filter(None, [game, scores(analysis), basis(analysis), unsettled(analysis)])),
        " ".join(verdicts) or "No flaw found.",
        *map(" ".join, answers(analysis).values()),
        f"The page is {page}",
    ]
    say(*map(printable, lines))
