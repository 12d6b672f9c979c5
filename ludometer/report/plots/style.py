"""One look for every chart. No pyplot: it keeps global state and may want a display."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib import cycler, rc_context  # type: ignore[attr-defined]
from matplotlib.figure import Figure as Chart

from ludometer.files import atomic_path

# Okabe and Ito's colours, which stay apart under colour blindness.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY = COLOURS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
    "#666666",
)

_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    # Leave glyphs to the browser, which has fonts for every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "ludometer",
    # A name with dollar signs is text, not mathematics.
    "text.parse_math": False,
}


@contextmanager
def new_chart(width: float, height: float) -> Iterator[Chart]:
    """A blank chart, sized in inches. Draw and save it inside the block, where the style holds."""
    with rc_context(_STYLE):
        yield Chart(figsize=(width, height), layout="constrained")


def save_png(chart: Chart, path: Path) -> None:
    """Write the chart atomically."""
    with atomic_path(path) as partial:
        chart.savefig(partial, format="png", dpi=120)


def inline_svg(chart: Chart) -> str:
    """The chart as an `<svg>` element, its text escaped."""
    buffer = io.StringIO()
    chart.savefig(
        buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    document = buffer.getvalue()
    return document[document.index("<svg") :]
