"""Drawing skill curves: one game's with its upset rates, or several games' together."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from ludometer.analysis.logistic import success_probability
from ludometer.measure.skill_curve.records import (
    ABILITIES,
    UPSET_ABILITIES,
    Curve,
    SkillCurves,
    Upset,
)
from ludometer.report.plots.style import COLOURS, new_chart, save_png
from ludometer.support.text import printable

_SMOOTH = np.linspace(ABILITIES[0], ABILITIES[-1], 161)
_DASHES = ("-", "--", "-.", ":")


def plot_skill_curves(path: Path, curves: SkillCurves, title: str) -> None:
    """Write skill_curve.png."""
    with new_chart(11, 4.6) as chart:
        chart.suptitle(printable(title), wrap=True)
        left, right = chart.subplots(1, 2, width_ratios=(3, 2))
        lines = {}
        for index, (role, curve) in enumerate(curves.roles.items()):
            lines[f"{printable(role)}: {_shape(curve)}"] = draw_curve(left, curve, index)
            for asymptote in (curve.lower, curve.upper):
                left.axhline(asymptote.value, color=_colour(index), linestyle=":", linewidth=0.8)
        label_axes(left, "win rate: measured points, fitted line")
        left.set_ylim(bottom=0)
        chart.legend(lines.values(), lines, loc="outside lower center", ncols=2)
        _draw_upsets(right, curves.upsets)
        save_png(chart, path)


def draw_curve(axes: Axes, curve: Curve, index: int, rescale: bool = False) -> Line2D:
    """The points and the fit, as win rates or rescaled from 0 at the floor to 1 at the ceiling."""
    lower, upper = curve.lower.value, curve.upper.value
    origin, unit = (lower, upper - lower) if rescale else (0, 1)
    rates = np.array([(rate.value, rate.low, rate.high) for rate in curve.win_rates])
    value, low, high = (rates.T - origin) / unit
    fit = np.full(len(_SMOOTH), upper)
    if curve.slope and curve.difficulty:
        rise = success_probability(_SMOOTH, curve.difficulty.value, slope=curve.slope.value)
        fit = lower + (upper - lower) * rise
    colour, dashes = _colour(index), _DASHES[index // len(COLOURS) % len(_DASHES)]
    (line,) = axes.plot(_SMOOTH, (fit - origin) / unit, color=colour, linestyle=dashes)
    axes.vlines(ABILITIES, low, high, color=colour, linewidth=0.8)
    axes.plot(ABILITIES, value, "o", color=colour, markersize=3)
    return line


def label_axes(axes: Axes, title: str) -> None:
    """Ability across, and a percentage up."""
    axes.set(title=title, xlabel="ability: log-odds of playing the optimal move")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _shape(curve: Curve) -> str:
    if not (curve.slope and curve.difficulty):
        return "flat"
    shape = f"slope {curve.slope.value:.2f}, difficulty {curve.difficulty.value:.2f}"
    return f"{shape}, dips" if curve.dips else shape


def _draw_upsets(axes: Axes, upsets: list[Upset]) -> None:
    weaker, stronger = list(UPSET_ABILITIES[:-1]), list(UPSET_ABILITIES[1:])
    grid = np.full((len(weaker), len(stronger)), np.nan)
    for upset in upsets:
        row, column = weaker.index(upset.weaker), stronger.index(upset.stronger)
        grid[row, column] = upset.rate.value
        axes.text(column, row, f"{upset.rate.value:.1%}", ha="center", va="center")
    # The scale runs past any likely rate, which keeps the cells pale enough for black text.
    axes.imshow(grid, cmap="Blues", vmin=0, vmax=0.9)
    axes.set_xticks(range(len(stronger)), map(str, stronger))
    axes.set_yticks(range(len(weaker)), map(str, weaker))
    axes.set(title="upset rate", xlabel="stronger's ability", ylabel="weaker's ability")
    axes.grid(visible=False)
