"""Check `analyse`'s answers against the truth, and rewrite their page: `make calibration`."""

import argparse
import re
from itertools import chain
from pathlib import Path
from statistics import median

from suite import SUITE
from trials import Check, Trial, trial

from ludometer.report.plots.style import BLUE, RED, new_chart, save_png
from ludometer.storage.files import write_text

PAGE = Path("docs/calibration.md")
CHART = Path("docs/images/calibration.png")
RUNS = Path("outputs/calibration")

Trials = dict[str, list[Trial]]


def measure(options: argparse.Namespace) -> Trials:
    """Seed by seed, so that a run which is cut short has every game."""
    names = tuple(options.games or [""])
    entries = [e for e in SUITE if e.half == options.half and e.name.startswith(names)]
    trials: Trials = {entry.name: [] for entry in entries}
    for seed in options.seeds:
        for entry in entries:
            found = trial(entry, options.effort, seed, RUNS, run=not options.stored)
            trials[entry.name] += [found] if found else []
    return {name: own for name, own in trials.items() if own}


def checks_of(trials: list[Trial], name: str) -> list[Check]:
    return [check for own in trials for check in own.checks if check.name == name]


def table(trials: Trials) -> str:
    header = ["Game", "`optimal` held", "No answer", "Median width", "Median error", "`skill` held"]
    header += ["Settled", "Settled, and missed", "CPU seconds"]
    rows = [header, ["---"] * len(header)]
    for game, own in (trials | _totals(trials)).items():
        checks = checks_of(own, "optimal")
        answers = [check for check in checks if check.answers]
        settled = [each for each in own if each.settled]
        rows.append(
            [
                game,
                _tally([not check.miss for check in answers]),
                _tally([not check.answers for check in checks]),
                _median([check.width for check in answers]),
                _median([abs(check.answer.value - check.truth) for check in answers]),
                _tally([not check.miss for check in checks_of(own, "skill") if check.answers]),
                _tally([each.settled for each in own]),
                _tally([bool(check.miss) for check in checks_of(settled, "optimal")]),
                f"{median(each.cpu_seconds for each in own):.0f}",
            ]
        )
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _totals(trials: Trials) -> Trials:
    """A proof is the same for every seed, so the estimates are also counted apart."""
    groups: Trials = {"**Nothing hidden, with luck**": [], "**Something hidden**": []}
    for entry in SUITE:
        if entry.name in trials and not entry.without_luck:
            groups[[*groups][not entry.make().perfect_information]] += trials[entry.name]
    groups["**All**"] = [*chain(*trials.values())]
    return {name: own for name, own in groups.items() if own}


def _tally(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}" if flags else "-"


def _median(numbers: list[float]) -> str:
    return f"{median(numbers):.3f}" if numbers else "-"


def draw(trials: Trials) -> None:
    """Each seed's interval for the first role's `optimal`, as its distance from the truth."""
    with new_chart(9, 1.4 + 0.45 * len(trials)) as chart:
        axes = chart.subplots()
        for row, own in enumerate(trials.values()):
            for seed, (check, *_) in enumerate(checks_of([each], "optimal") for each in own):
                height, colour = row + 0.7 * ((seed + 0.5) / len(own) - 0.5), (BLUE, RED)
                ends = [check.answer[end] - check.truth for end in ("low", "high")]
                axes.plot(ends, [height] * 2, "|-", color=colour[bool(check.miss)], lw=2.5, ms=6)
        axes.axvline(0, color="black", lw=1, zorder=1)
        axes.set(xlim=(-0.2, 0.2), ylim=(len(trials) - 0.5, -0.5))
        axes.set_xlabel("optimal, less its true value, as a share of the range of outcomes")
        axes.set_yticks(range(len(trials)), trials)
        chart.suptitle("Each seed's interval. A miss is red, and a proof is a single stroke.")
        save_png(chart, CHART, ours=True)


def rewrite(trials: Trials) -> None:
    """The table goes in place of the first one under its heading."""
    page = PAGE.read_text("utf-8")
    old = re.compile(r"(\|.*\n)+").search(page, page.index("## The reported games\n"))
    write_text(PAGE, page[: old.start()] + table(trials) + page[old.end() :], ours=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["design", "reported"], default="reported")
    parser.add_argument("--effort", type=float, default=1)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--games", nargs="+", help="the first letters of their names")
    parser.add_argument("--stored", action="store_true", help="use only what has been found")
    options = parser.parse_args()
    print(table(found := measure(options)))
    if (options.half, options.effort, options.games) == ("reported", 1, None):
        draw(found)
        rewrite(found)
