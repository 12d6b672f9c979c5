"""Check `analyse`'s estimates against exact answers, and rewrite their page: `make calibration`."""

import argparse
import re
from itertools import chain
from pathlib import Path
from statistics import median

from suite import HALVES
from trials import Check, Trial, trial

from ludometer.report.plots.style import BLUE, RED, new_chart, save_png
from ludometer.storage.files import write_text

PAGE = Path("docs/calibration.md")
CHART = Path("docs/images/calibration.png")
RUNS = Path("outputs/calibration")
FIGURES = ("skill", "optimal")

Trials = dict[str, list[Trial]]


def measure(half: str, effort: float, seeds: list[int], names: list[str] | None = None) -> Trials:
    return {
        name: [trial(make(), effort, seed, RUNS / re.sub(r"\W+", "_", name)) for seed in seeds]
        for name, make in HALVES[half].items()
        if not names or name.startswith(tuple(names))
    }


def checks_of(trials: list[Trial], name: str) -> list[Check]:
    return [check for own in trials for check in own.checks if check.name == name]


def table(trials: Trials) -> str:
    header = ["Game", "`skill` held", "no answer", "median width"]
    header += ["`optimal` held", "no answer", "median width", "settled", "CPU seconds"]
    rows = [header, ["---"] * len(header)]
    for game, own in (trials | {"**All**": [*chain(*trials.values())]}).items():
        cells = [cell for name in FIGURES for cell in _record(checks_of(own, name))]
        seconds = median(each.cpu_seconds for each in own)
        rows.append([game, *cells, _tally([each.settled for each in own]), f"{seconds:.0f}"])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _record(checks: list[Check]) -> list[str]:
    answers = [check for check in checks if check.answers]
    width = f"{median(check.width for check in answers):.3f}" if answers else ""
    return [_tally([check.holds for check in answers]), str(len(checks) - len(answers)), width]


def _tally(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def draw(trials: Trials) -> None:
    """Each seed's interval, and a stroke across them at the exact value."""
    rows = {
        f"{game}: {role}": [c for each in own for c in each.checks if c.role == role]
        for game, own in trials.items()
        for role in dict.fromkeys(check.role for check in own[0].checks)
    }
    with new_chart(11, 1.2 + 0.4 * len(rows)) as chart:
        for axes, name in zip(chart.subplots(1, 2, sharey=True), FIGURES, strict=True):
            for row, checks in enumerate(rows.values()):
                own = [check for check in checks if check.name == name]
                for seed, check in enumerate(own):
                    ends, height = (
                        (check.estimate.low, check.estimate.high),
                        row + (seed + 0.5) / len(own) * 0.7 - 0.35,
                    )
                    axes.plot(ends, [height] * 2, color=BLUE if check.holds else RED, lw=2.5)
                    axes.vlines(check.exact, row - 0.42, row + 0.42, color="black", lw=1, zorder=3)
            axes.set(xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5), xlabel=name)
            axes.set_yticks(range(len(rows)), rows)
        chart.suptitle("Each seed's interval, and the exact value in black. A miss is red.")
        save_png(chart, CHART, ours=True)


def rewrite(tables: dict[str, Trials]) -> None:
    """Each table goes in place of the first one under its heading."""
    page = PAGE.read_text("utf-8")
    for heading, trials in tables.items():
        old = re.compile(r"(\|.*\n)+").search(page, page.index(f"## {heading}\n"))
        page = page[: old.start()] + table(trials) + page[old.end() :]
    write_text(PAGE, page, ours=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, help="print one table, and leave the page alone")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--games", nargs="+", help="the first letters of their names")
    options = parser.parse_args()
    if options.half:
        print(table(measure(options.half, options.effort, options.seeds, options.games)))
    else:
        reported = measure("reported", 1, [1])
        draw(reported)
        rewrite(
            {
                "The reported games": reported,
                "With a quarter of the effort": measure("reported", 0.25, [1]),
            }
        )
