"""Mechanics drawn over one another."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ludometer.records.dice.comparison import Comparison
from ludometer.report.plots.style import COLOURS, GREY, new_chart, save_png

_MOST_MARKERS = 60
_VISIBLE_CHANGE = 1e-5


def save_comparisons(comparisons: Sequence[Comparison], path: Path) -> None:
    """The chance of success with each matched logistic, and what one more point of skill adds."""
    with new_chart(10, 4.4) as chart:
        success, worth = chart.subplots(1, 2, sharex=True)
        for comparison, colour in zip(comparisons, cycle(COLOURS)):
            mechanic, shown = comparison.mechanic, _live_span(comparison)
            difficulties = comparison.difficulties[shown]
            style = {"color": colour, "marker": "." if len(difficulties) <= _MOST_MARKERS else ""}
            label = f"{mechanic.name}, skill {mechanic.skill}"
            success.plot(
                difficulties, comparison.success[comparison.row, shown], label=label, **style
            )
            smooth = np.linspace(difficulties[0], difficulties[-1], 200)
            logistic = comparison.stand_in(comparison.matched, smooth)
            success.plot(smooth, logistic, color=colour, linestyle="--", linewidth=1)
            worth.plot(difficulties, comparison.worth[comparison.row, shown], **style)
        success.plot([], [], color=GREY, linestyle="--", linewidth=1, label="matched logistic")
        success.set_title("Chance of success")
        worth.set_title("What one more point of skill adds")
        for axes in (success, worth):
            axes.set_xlabel("target to roll under" if comparisons[0].roll_under else "difficulty")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        chart.legend(loc="outside lower center", ncols=4)
        save_png(chart, path)


def _live_span(comparison: Comparison) -> slice:
    """The difficulties over which this skill's chance, or the next one's, still changes."""
    changes = np.abs(np.diff(comparison.success[comparison.row : comparison.row + 2])).max(axis=0)
    live = np.flatnonzero(changes > _VISIBLE_CHANGE)
    return slice(live[0], live[-1] + 2)
