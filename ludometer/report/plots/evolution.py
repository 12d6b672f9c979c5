"""evolution.png: the pool's progress."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.ticker import MaxNLocator, PercentFormatter

from ludometer.agents.ur.evolution.ladder import Evolution, Leaver
from ludometer.report.plots.style import BLUE, GREEN, GREY, new_chart, save_png


def plot_evolution(path: Path, evolution: Evolution, generations: int) -> None:
    """How strong each player was that left the pool, and which of them are on the ladder."""
    # A player may return and leave again: its rung is drawn once.
    rungs = {
        leaver.player: leaver
        for leaver in reversed(evolution.leavers)
        if leaver.player in evolution.ladder.ratings and leaver.player != evolution.champion
    }
    with new_chart(8, 4.5) as chart:
        axes = chart.subplots()

        def draw(leavers: Sequence[Leaver], colour: str, size: float, label: str) -> None:
            rates = [leaver.vs_champion for leaver in leavers]
            when = [leaver.generation for leaver in leavers]
            lows, highs = [rate.low for rate in rates], [rate.high for rate in rates]
            axes.vlines(when, lows, highs, color=colour, alpha=0.3)
            axes.plot(when, [r.value for r in rates], "o", color=colour, ms=size, label=label)

        draw(evolution.leavers, GREY, 3, "left the pool (95% interval)")
        draw(list(rungs.values()), BLUE, 6, "a rung of the ladder")
        axes.axhline(0.5, color=GREEN, linestyle="--", label="the champion")
        axes.set(xlim=(0, 1.02 * generations), ylim=(0, None), xlabel="generation")
        axes.set(ylabel="win rate against the champion", title=f"Champion: {evolution.champion}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(loc="lower right")
        save_png(chart, path)
