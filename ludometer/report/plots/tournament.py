"""A tournament's two charts: the pairwise table as a heat map, and the ladder of ratings."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import PercentFormatter

from ludometer.measure.tournament import Standings
from ludometer.report.plots.style import BLUE, GREY, new_chart, save_png
from ludometer.support.text import printable

_LONGEST_LABEL = 56
_INCHES_PER_CHARACTER = 0.085
_CELL_INCHES = 0.46
# Further than this from an even match, a cell is too dark for black figures.
_DARK_MARGIN = 0.3


def plot_standings(folder: Path, standings: Standings, title: str) -> None:
    """Write matches.png and ratings.png."""
    _plot_matches(folder / "matches.png", standings, title)
    _plot_ratings(folder / "ratings.png", standings, title)


def _labels(standings: Standings) -> tuple[list[str], float]:
    """The players' names, best first, and the inches that they need."""
    names = [printable(name) for name in standings.ratings]
    # Runs' folders differ at their ends.
    labels = [n if len(n) <= _LONGEST_LABEL else f"…{n[1 - _LONGEST_LABEL :]}" for n in names]
    return labels, _INCHES_PER_CHARACTER * max(map(len, labels))


def _plot_matches(path: Path, standings: Standings, title: str) -> None:
    players = list(standings.ratings)
    figures = [[standings.win_rate(player, other) for other in players] for player in players]
    rates = np.array([[figure.value if figure else np.nan for figure in row] for row in figures])
    labels, margin = _labels(standings)
    side, places = max(_CELL_INCHES * len(players), 3), range(1, len(players) + 1)
    with new_chart(side + margin + 1.7, side + 1) as chart:
        chart.suptitle(title, wrap=True)
        axes = chart.subplots()
        image = axes.imshow(rates, cmap="RdBu", vmin=0, vmax=1, aspect="auto")
        for (row, column), rate in np.ndenumerate(rates):
            if not np.isnan(rate):
                ink = "white" if abs(rate - 0.5) > _DARK_MARGIN else "black"
                text = f"{100 * rate:.1f}"
                axes.text(column, row, text, color=ink, ha="center", va="center", fontsize=8)
        axes.set_xticks(range(len(players)), map(str, places))
        axes.set_yticks(range(len(players)), map("{}  {:>2}".format, labels, places))
        axes.set_xlabel("opponent")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.grid(visible=False)
        chart.colorbar(image, format=PercentFormatter(1), label="the row's win rate")
        save_png(chart, path)


def _plot_ratings(path: Path, standings: Standings, title: str) -> None:
    labels, margin = _labels(standings)
    with new_chart(margin + 5.5, 0.3 * len(labels) + 1.3) as chart:
        chart.suptitle(title, wrap=True)
        axes = chart.subplots()
        for row, rating in enumerate(standings.ratings.values()):
            axes.plot([rating.low, rating.high], [row, row], color=BLUE)
            axes.plot(rating.value, row, "o", color=BLUE, markersize=4)
            axes.annotate(
                f"{rating.value:.0f}",
                (rating.high, row),
                xytext=(6, 0),
                textcoords="offset points",
                color=GREY,
                va="center",
            )
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.margins(x=0.12)
        axes.set_xlabel("Elo, with its 95% interval")
        save_png(chart, path)
