"""How the checks for flaws ended, in words."""

from ludometer.measure.play_statistics.records import Flaw
from ludometer.report.analysis.contents import Analysis
from ludometer.support.text import listed

FLAWS: dict[Flaw, str] = {
    "unfair_seat": "unfair seats",
    "many_capped": "many unfinished games",
    "many_draws": "many draws",
    "decided_early": "a result that is decided early",
    "dead_action": "an action never worth taking",
}


def all_clear(analysis: Analysis) -> bool:
    return not analysis.findings and all(check.state == "clear" for check in analysis.checks)


def cleared(analysis: Analysis) -> str:
    """The flaws that were looked for and ruled out."""
    return listed([FLAWS[check.kind] for check in analysis.checks if check.state == "clear"])


def undecided(analysis: Analysis) -> list[str]:
    """A sentence for each reason why a check could not tell."""
    by_reason: dict[str, list[str]] = {}
    for check in analysis.checks:
        if check.state == "unknown":
            by_reason.setdefault(check.reason, []).append(FLAWS[check.kind])
    return [f"About {listed(flaws)}: {reason}." for reason, flaws in by_reason.items()]
