"""curve.png: a row of panels for each role."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from ludometer.measure.curves import SHORTFALLS, Point, best_possible, is_range
from ludometer.report.plots.style import (
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    RED,
    SKY,
    label_levels,
    new_chart,
    save_png,
    scale_regret,
)
from ludometer.scale import WINS, Scale
from ludometer.support.arrays import Floats


def plot_curves(
    path: Path,
    points: Sequence[Point],
    title: str,
    opponents: str | None,
    baselines: Sequence[str],
    scale: Scale = WINS,
    keeps_selfplay: bool = False,
) -> None:
    """Draw each role's win rate, its regret and exploitability where known, and its skill score.

    For a game in points the first and last are its mean outcome and its edge. If the run
    `keeps_selfplay`, that policy has a dot, and the response after it is shaded.
    """
    roles = list(dict.fromkeys(point["role"] for point in points))
    shortfalls = [
        name
        for name in SHORTFALLS
        if any(name in p for p in points) and not any(is_range(p, name, scale) for p in points)
    ]
    panels = 2 + len(shortfalls)
    with new_chart(4.2 * panels, 2.9 * len(roles) + 0.9) as chart:
        chart.suptitle(title, wrap=True)
        grid = chart.subplots(len(roles), panels, squeeze=False)
        for role, row in zip(roles, grid, strict=True):
            own = [point for point in points if point["role"] == role]
            _levels(row[0], own, baselines, scale)
            label_levels(row[0], scale)
            against = f" against {opponents}" if opponents else ""
            row[0].set_title(f"{role}: {scale.reword('win rate')}{against}")
            for name, axes in zip(shortfalls, row[1:], strict=False):
                _shortfall(axes, own, name, scale)
            (_edge if scale.in_points else _skill)(row[-1], own, best_possible(own[0], scale))
            for axes in row:
                # A score is undefined until the agent wins, and would span fewer steps.
                axes.set_xlim(row[0].get_xlim())
                _steps_axis(axes, own, keeps_selfplay)
        entries = grid[0, 0].get_legend_handles_labels()
        chart.legend(*entries, loc="outside lower center", ncols=2 * panels - 1)
        save_png(chart, path)


def _column(points: Sequence[Point], name: str) -> Floats:
    """Points from before a figure existed lack it, and leave a gap."""
    return np.array([point.get(name) for point in points], np.float64)


def _series(axes: Axes, points: Sequence[Point], name: str, colour: str, **style: Any) -> None:
    steps = _column(points, "step")
    low, high = _column(points, f"{name}_low"), _column(points, f"{name}_high")
    axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(steps, _column(points, name), color=colour, **style)


def _levels(axes: Axes, points: Sequence[Point], baselines: Sequence[str], scale: Scale) -> None:
    _series(axes, points, "agent", BLUE, label="agent", zorder=3)
    if any(point["agent"] != point["agent_sampled"] for point in points):
        _series(axes, points, "agent_sampled", SKY, label="agent, sampled (95%)", linewidth=0.8)
    if is_range(points[0], "optimal", scale):
        ends = points[0]["optimal_low"], points[0]["optimal_high"]
        axes.axhspan(*ends, color=GREEN, alpha=0.15, linewidth=0, label="optimal is in this range")
    elif "optimal" in points[0]:
        _series(axes, points, "optimal", GREEN, label="optimal", linestyle="--", zorder=4)
    _series(axes, points, "random", RED, label="random", linestyle="--")
    if points[0]["random"] != points[0]["random_sampled"]:
        _series(axes, points, "random_sampled", GREY, label="random, sampled (95%)", linewidth=0.8)
    for name in baselines:
        _series(axes, points, name, PURPLE, label=name, linestyle="--")


def _shortfall(axes: Axes, points: Sequence[Point], name: str, scale: Scale) -> None:
    _series(axes, points, name, BLUE, clip_on=False)
    scale_regret(axes, scale)
    axes.set_ylim(bottom=min(0, np.nan_to_num(_column(points, f"{name}_low")).min()))
    axes.set_title(name)


def _edge(axes: Axes, points: Sequence[Point], best: dict[str, float]) -> None:
    _series(axes, points, "edge", BLUE)
    if "edge" in best:
        axes.axhline(best["edge"], color=GREEN, linestyle="--")
    axes.set_title("edge over random play")


def _skill(axes: Axes, points: Sequence[Point], best: dict[str, float]) -> None:
    _series(axes, points, "skill", BLUE)
    if "skill" in best:
        axes.axhline(best["skill"], color=GREEN, linestyle="--")
    # An untrained agent can score far below 0, which would flatten the rest.
    scores = np.nan_to_num(_column(points, "skill"))
    axes.set_ylim(max(min(scores.min(), 0), min(scores[-1], 0) - 0.25) - 0.03, 1.03)
    axes.set_title("skill score" if best else "skill score against these opponents")


def _steps_axis(axes: Axes, points: Sequence[Point], keeps_selfplay: bool) -> None:
    selfplay = [point["step"] for point in points if point["stage"] == "selfplay"]
    if selfplay and keeps_selfplay:
        # Each panel draws the agent first.
        at = np.asarray(axes.lines[0].get_ydata())[_column(points, "step") == selfplay[-1]]
        dot = "the policy that the run keeps"
        axes.plot(selfplay[-1], at[0], "o", color=BLUE, zorder=5, clip_on=False, label=dot)
        if (end := points[-1]["step"]) > selfplay[-1]:
            shade = "a response to it, not kept"
            axes.axvspan(selfplay[-1], end, color=GREY, alpha=0.12, lw=0, label=shade)
    elif selfplay:
        axes.axvline(selfplay[-1], color=GREY, linestyle=":", label="self-play ends")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("learner's steps")
