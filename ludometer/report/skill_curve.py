"""Skill curves as tables of text, for the terminal and the report."""

from collections.abc import Mapping, Sequence

from ludometer.analysis.logistic import success_probability
from ludometer.figure import Figure
from ludometer.measure.skill_curve.records import Curve, Upset
from ludometer.report.html import Section


def fits_table(curves: Mapping[str, Curve]) -> Section:
    """A row for each named curve."""
    rows = [
        [
            name,
            *(_cell(figure, ".4f") for figure in (curve.lower, curve.upper)),
            *(_cell(figure, ".3f") for figure in (curve.slope, curve.difficulty)),
            _cell(curve.misfit, ".4f"),
            "flat" if curve.flat else "dips" if curve.dips else "rises",
            ", ".join(sorted({rate.method for rate in curve.win_rates})),
        ]
        for name, curve in curves.items()
    ]
    header = ["", "lower", "upper", "slope", "difficulty", "largest misfit", "shape", "points"]
    return Section("Fitted skill curves", header, rows)


def upsets_table(upsets: Sequence[Upset]) -> Section:
    """A row for each pair of abilities."""
    rows = [
        [
            _ability(upset.weaker),
            _ability(upset.stronger),
            *(f"{rate:.2%}" for rate in (upset.rate, upset.same_deal) if rate),
        ]
        for upset in upsets
    ]
    rates = (
        ["a deal each", "one deal, until they differ"] if upsets[0].same_deal else ["upset rate"]
    )
    return Section("Upset rates between abilities", ["weaker", "stronger", *rates], rows)


def _ability(ability: float) -> str:
    return f"{ability:+g} (oracle@{success_probability(ability):.3f})"


def _cell(figure: Figure | None, spec: str) -> str:
    if figure is None:
        return "undefined"
    return format(figure.value if figure.low == figure.high else figure, spec)
