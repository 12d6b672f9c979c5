"""curve.png: a row of panels for each role."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, PercentFormatter

from ludometer.analysis.curves import Point
from ludometer.analysis.plots import BLUE, GREEN, GREY, PURPLE, RED, SKY, new_chart, save_png
from ludometer.arrays import Floats

# Regret is drawn on a log scale down to here, and linearly below, so that exactly 0 shows.
_SMALL_REGRET = 1e-3


def plot_curves(
    path: Path, points: Sequence[Point], title: str, opponents: str | None, baselines: Sequence[str]
) -> None:
    """Draw each role's win rate, its regret where there is an oracle, and its skill score."""
    roles = list(dict.fromkeys(point["role"] for point in points))
    panels = 3 if "regret" in points[0] else 2
    with new_chart(4.2 * panels, 2.9 * len(roles) + 0.9) as chart:
        chart.suptitle(title, wrap=True)
        grid = chart.subplots(len(roles), panels, squeeze=False)
        for role, row in zip(roles, grid, strict=True):
            own = [point for point in points if point["role"] == role]
            _win_rates(row[0], own, baselines)
            row[0].set_title(f"{role}: win rate" + (f" against {opponents}" if opponents else ""))
            if panels == 3:
                _regret(row[1], own)
            _skill(row[-1], own)
            for axes in row:
                # A score is undefined until the agent wins, and would span fewer steps.
                axes.set_xlim(row[0].get_xlim())
                _steps_axis(axes, own)
        chart.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
        save_png(chart, path)


def _column(points: Sequence[Point], name: str) -> Floats:
    return np.array([point[name] for point in points], np.float64)


def _series(axes: Axes, points: Sequence[Point], name: str, colour: str, **style: Any) -> None:
    steps = _column(points, "step")
    low, high = _column(points, f"{name}_low"), _column(points, f"{name}_high")
    axes.fill_between(steps, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(steps, _column(points, name), color=colour, **style)


def _win_rates(axes: Axes, points: Sequence[Point], baselines: Sequence[str]) -> None:
    _series(axes, points, "agent", BLUE, label="agent", zorder=3)
    if any(point["agent"] != point["agent_sampled"] for point in points):
        _series(axes, points, "agent_sampled", SKY, label="agent, sampled (95%)", linewidth=0.8)
    if "optimal" in points[0]:
        _series(axes, points, "optimal", GREEN, label="optimal", linestyle="--", zorder=4)
    _series(axes, points, "random", RED, label="random", linestyle="--")
    if points[0]["random"] != points[0]["random_sampled"]:
        _series(axes, points, "random_sampled", GREY, label="random, sampled (95%)", linewidth=0.8)
    for name in baselines:
        _series(axes, points, name, PURPLE, label=name, linestyle="--")
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _regret(axes: Axes, points: Sequence[Point]) -> None:
    _series(axes, points, "regret", BLUE, clip_on=False)
    axes.set_yscale("symlog", linthresh=_SMALL_REGRET, linscale=0.4)
    axes.set_ylim(min(0, _column(points, "regret_low").min()), 1)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set_title("regret")


def _skill(axes: Axes, points: Sequence[Point]) -> None:
    _series(axes, points, "skill", BLUE)
    if optimal := points[0].get("optimal"):
        axes.axhline(1 - points[0]["random"] / optimal, color=GREEN, linestyle="--")
    # An untrained agent can score far below 0, which would flatten the rest.
    scores = np.nan_to_num(_column(points, "skill"))
    axes.set_ylim(max(min(scores.min(), 0), min(scores[-1], 0) - 0.25) - 0.03, 1.03)
    axes.set_title("skill score" if "optimal" in points[0] else "skill score (an estimate)")


def _steps_axis(axes: Axes, points: Sequence[Point]) -> None:
    selfplay = [point["step"] for point in points if point["stage"] == "selfplay"]
    if selfplay:
        axes.axvline(selfplay[-1], color=GREY, linestyle=":", label="self-play ends")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.set_xlabel("learner's steps")
