"""The ten lines that close `analyse`."""

from pathlib import Path

from ludometer.report.analysis.answers import answers, basis, no_flaw, scores, title, unsettled
from ludometer.report.analysis.contents import Analysis
from ludometer.terminal import say
from ludometer.text import printable


def show_analysis(analysis: Analysis, page: Path) -> None:
    """Print what the page says, a line to a question."""
    name, settings = title(analysis)
    game = f"{name} ({settings})." if settings else f"{name}."
    findings = " ".join(f"FINDING: {found.headline}." for found in analysis.findings)
    lines = [
        " ".join(filter(None, [game, scores(analysis), basis(analysis), unsettled(analysis)])),
        findings or f"{no_flaw(analysis)}.",
        *map(" ".join, answers(analysis).values()),
        f"The page is {page}",
    ]
    say("\n".join(map(printable, lines)))
