"""Options by choice and outcomes by deal, as charts."""

from collections.abc import Sequence
from typing import NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.play_statistics.records import Deal, Flaw, Option
from ludometer.measure.play_statistics.wording import percent
from ludometer.report.charts import Bars, Row, Tone, bars, extent
from ludometer.report.overview.groups import gather
from ludometer.support.text import quoted

_CHARTS_IN_VIEW, _ROWS_IN_VIEW, _MOST_ROWS = 4, 12, 300
_TAGS: dict[Flaw, str] = {"dominant_option": "too strong", "dead_action": "never worth taking"}


class Folded(NamedTuple):
    """Charts that are in view, and those that a click unfolds."""

    shown: list[Bars]
    more: list[Bars]


def row(analysis: Analysis, label: str, figure: Figure, tone: Tone = "main") -> Row:
    """A result, or a difference of two, as its range alone unless it is known."""
    instead = "" if analysis.knows(figure) else analysis.say(figure, analysis.write)
    return Row(label, figure, tone, instead=instead)


def at_fault(analysis: Analysis, kind: Flaw) -> set[str]:
    return {name for found in analysis.findings if found.kind == kind for name in found.names}


def strongest(analysis: Analysis) -> list[Option]:
    """The options, from the one whose ban costs most."""
    return sorted(analysis.options, key=lambda option: -option.ban_cost.value)


def option_charts(analysis: Analysis) -> Folded:
    """A chart for each choice, on one axis. Whatever a finding names is in view."""
    tags = {name: tag for kind, tag in _TAGS.items() for name in at_fault(analysis, kind)}
    axis = extent((option.ban_cost for option in analysis.options), analysis.play.spread / 2)
    ranked = strongest(analysis)
    first = sorted(ranked, key=lambda option: option.action not in tags)

    def chart(choice: str, options: Sequence[Option]) -> Bars:
        rows = [
            row(
                analysis, one.option, one.ban_cost, "flagged" if one.action in tags else "main"
            )._replace(tag=tags.get(one.action, ""), note=_how_often(one))
            for one in sorted(options, key=lambda option: -option.ban_cost.value)
        ]
        return bars(
            f"{analysis.results} lost without each option of {quoted(choice)}",
            rows,
            analysis.write,
            axis,
        )

    shown, more = [], []
    for place, (choice, options) in enumerate(gather(first, lambda one: one.choice).items()):
        in_view = _ROWS_IN_VIEW if place < _CHARTS_IN_VIEW else 0
        shown += [chart(choice, options[:in_view])] if in_view else []
        more += [chart(choice, rest)] if (rest := options[in_view:_MOST_ROWS]) else []
    return Folded(shown, more)


def _how_often(option: Option) -> str:
    return f"taken {percent(option.chosen.value)}" if option.chosen else "never met"


def widest_deals(analysis: Analysis) -> list[list[Deal]]:
    """Each event's outcomes from the best. Routine events come last, and else the widest first."""
    dealt = [deal for deal in analysis.deals if not deal.first_turn]
    ranked = sorted(dealt, key=lambda deal: -deal.result.value)
    events = [own for own in gather(ranked, lambda deal: deal.event).values() if len(own) > 1]
    uneven = at_fault(analysis, "uneven_deal")
    return sorted(
        events,
        key=lambda own: (
            own[0].event not in uneven,
            own[0].routine,
            own[-1].result.high - own[0].result.low,
        ),
    )


def deal_charts(analysis: Analysis) -> Folded:
    uneven, folded = at_fault(analysis, "uneven_deal"), Folded([], [])
    results = extent(deal.result for deal in analysis.deals)
    for deals in widest_deals(analysis):
        event, seat, half = deals[0].event, deals[0].seat, _ROWS_IN_VIEW // 2
        mean = sum(deal.chance.value * deal.result.value for deal in deals)
        title = f"{analysis.results} of {seat}, by {quoted(event)}"
        if len(deals) > _ROWS_IN_VIEW:
            title += f", for the best and worst of {len(deals)} outcomes"
            deals = deals[:half] + deals[-half:]
        rows = [
            row(
                analysis, deal.outcome, deal.result, "flagged" if event in uneven else "main"
            )._replace(note=f"dealt {percent(deal.chance.value)}")
            for deal in deals
        ]
        axis = results if analysis.scale.in_points else (0, 1)
        chart = bars(title, rows, analysis.write, axis, mean if analysis.settled else None)
        in_view = len(folded.shown) < (1 if deals[0].routine else _CHARTS_IN_VIEW)
        (folded.shown if in_view else folded.more).append(chart)
    return folded
