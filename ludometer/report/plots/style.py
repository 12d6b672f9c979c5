"""One look for every chart. No pyplot: it keeps global state and may want a display."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from math import floor, log10
from pathlib import Path
from typing import Any

from matplotlib import cycler, rc_context  # type: ignore[attr-defined]
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Chart
from matplotlib.text import Text
from matplotlib.ticker import PercentFormatter

from ludometer.scale import Scale
from ludometer.storage.files import atomic_path
from ludometer.support.terminal import notify
from ludometer.support.text import listed, quoted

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

# What Matplotlib warns of, once for each character that its font lacks.
_FONT_WARNING = r"Glyph (\d+) |Matplotlib currently does not support"
# So that the same chart is the same file.
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}

_STYLE: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    # TrueType, as many publishers refuse Type 3 fonts.
    "pdf.fonttype": 42,
    # Leave glyphs to the browser, which has fonts for every script.
    "svg.fonttype": "none",
    "svg.hashsalt": "ludometer",
    # A name with dollar signs is text, not mathematics.
    "text.parse_math": False,
}


@contextmanager
def new_chart(width: float, height: float) -> Iterator[Chart]:
    """A blank chart, sized in inches. Draw and save it inside the block, where the style holds."""
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", _FONT_WARNING)
        yield Chart(figsize=(width, height), layout="constrained")


def save_png(chart: Chart, path: Path, *, ours: bool = False) -> None:
    """Whatever the path's suffix."""
    save_chart(chart, path, "png", ours=ours)


def save_chart(chart: Chart, path: Path, kind: str, *, ours: bool = False) -> None:
    """Write a png, pdf or svg atomically, with a note if its font could not draw some text."""
    with atomic_path(path, ours=ours) as partial, warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", _FONT_WARNING)
        chart.savefig(partial, format=kind, dpi=120, metadata=_UNDATED.get(kind))
    lacking = set()
    for each in caught:
        if not (found := re.match(_FONT_WARNING, str(each.message))):
            warnings.warn_explicit(each.message, each.category, each.filename, each.lineno)
        elif found[1]:
            lacking.add(chr(int(found[1])))
    if lacking:
        texts = {text.get_text() for text in chart.findobj(Text)}
        _note_boxes(listed(sorted(quoted(text) for text in texts if lacking & set(text)), most=5))


@cache  # A command may draw the same names in several charts.
def _note_boxes(texts: str) -> None:
    notify(
        f"note: The plot's font lacks characters of {texts}, and shows boxes for them. "
        "To use another font, set font.family in a matplotlibrc file."
    )


def inline_svg(chart: Chart) -> str:
    """The chart as an `<svg>` element, its text escaped."""
    buffer = io.StringIO()
    chart.savefig(
        buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    document = buffer.getvalue()
    return document[document.index("<svg") :]


def label_levels(axes: Axes, scale: Scale) -> None:
    """Win rates go up the side as percentages, and points as they are."""
    axes.yaxis.set_major_formatter("{x:z,g}" if scale.in_points else PercentFormatter(1))


def scale_regret(axes: Axes, scale: Scale) -> None:
    """A log scale down to a thousandth of the outcomes' range, and linear below, so 0 shows."""
    small = 10.0 ** (floor(log10(scale.span)) - 3)
    axes.set_yscale("symlog", linthresh=small, linscale=0.4)
    axes.set_ylim(-small / 10, scale.span)
    axes.yaxis.set_major_formatter("{x:g}")
