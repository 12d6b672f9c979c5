"""The fitted items' curves."""

from math import ceil
from pathlib import Path

import numpy as np

from ludometer.analysis.logistic import success_probability
from ludometer.records.irt.answers import Answers
from ludometer.records.irt.fit import Fit, Item
from ludometer.records.irt.items import MISSING, RIGHT
from ludometer.report.plots.style import BLUE, GREY, new_chart, save_png
from ludometer.support.arrays import Floats
from ludometer.support.text import printable

_ABILITIES = np.linspace(-4, 4, 161)
_COLUMNS = 5
_MOST_PANELS = 60
_TITLE_LENGTH = 22


def save_item_curves(fit: Fit, answers: Answers, path: Path) -> None:
    """A panel for each item, with the others in grey behind it. Very many items share one panel."""
    curves = {name: _curve(item, answers, name) for name, item in fit.items.items()}
    everything = np.stack(list(curves.values()), axis=1)
    panels = len(curves) if len(curves) <= _MOST_PANELS else 1
    columns = min(panels, _COLUMNS)
    rows = ceil(panels / columns)
    with new_chart(max(2.2 * columns, 6), max(1.8 * rows + 0.8, 3.2)) as chart:
        for place, name in enumerate(list(curves)[:panels]):
            axes = chart.add_subplot(rows, columns, place + 1, ylim=(-0.02, 1.02))
            axes.plot(_ABILITIES, everything, color=GREY, alpha=0.25, linewidth=0.6)
            if panels > 1:
                axes.plot(_ABILITIES, curves[name], color=BLUE, linewidth=2)
                axes.set_title(printable(name)[:_TITLE_LENGTH], fontsize="medium")
        chart.suptitle(f"Item curves, {fit.model.upper()}")
        chart.supxlabel("ability, in standard deviations", fontsize="medium")
        chart.supylabel("chance of a right answer", fontsize="medium")
        save_png(chart, path)


def _curve(item: Item, answers: Answers, name: str) -> Floats:
    if item.difficulty is None:
        marks = answers.marks[:, answers.items.index(name)]
        passed = answers.counts[marks == RIGHT].sum() / answers.counts[marks != MISSING].sum()
        return np.full_like(_ABILITIES, passed)
    # A slope may be negative here, so it scales the ability.
    logits = item.slope.value * (_ABILITIES - item.difficulty.value)
    return success_probability(logits, lower=item.lower.value, upper=item.upper.value)
