"""Train and measure Ur's agents, print their table and redraw their chart: `make ur-agents`.

Name runs, such as td-11, to do only those. A run that has been measured is not done again.
"""

import json
import shutil
import sys
import time
from pathlib import Path

import numpy as np

from ludometer import load_policy, prepare
from ludometer.cli.main import main as ludometer
from ludometer.figure import Figure
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import derive, win_rate
from ludometer.measure.matches import play
from ludometer.policy import substitute
from ludometer.report.plots.style import BLUE, GREEN, GREY, ORANGE, PURPLE, new_chart, save_png
from ludometer.storage.documents import RESULT_FILE, to_json
from ludometer.storage.files import write_text
from ludometer.support.terminal import show_table

CHART = Path("docs/images/ur_agents.png")
FOLDER = Path("outputs/ur_agents")
# Settings were tuned on seed 100.
SEEDS = (11, 12, 13)
RUNS = {f"{a}-{s}": f"game=ur agent={a} seed={s}" for a in ("td", "ppo", "dqn") for s in SEEDS}
RUNS["long-11"] = "+sweep=ur_long seed=11"
# In each seat.
ADJUSTED_GAMES, COUNTED_GAMES = 2500, 50_000
# Networks fitted to the solved table, by their weights (github.com/JeroenOlieslagers/game_of_ur).
SUPERVISED = {26_000: 48.1, 86_000: 48.9, 302_000: 49.6}
LINES = {
    "td": ("TD", BLUE),
    "long": ("TD, +sweep=ur_long", PURPLE),
    "ppo": ("PPO", ORANGE),
    "dqn": ("DQN", GREEN),
}


def strength(player: str, also_count: bool) -> dict[str, Figure]:
    """The win rate against perfect play, as the mean of both seats."""
    ur, rng = prepare("ur"), np.random.default_rng(0)
    policy, perfect = load_policy(ur, player), [ur.require_oracle()] * 2
    lineups = [substitute(perfect, seat, policy) for seat in range(2)]
    evaluator = Evaluator(ur, ADJUSTED_GAMES, rng)
    rates = [evaluator.rate(lineup, seat) for seat, lineup in enumerate(lineups)]
    figures = {"adjusted": derive(lambda first, second: (first + second) / 2, *rates)}
    if also_count:
        played = [play(ur, lineup, COUNTED_GAMES, rng) for lineup in lineups]
        wins = sum(games.outcomes[:, seat].sum() for seat, games in enumerate(played))
        figures["counted"] = win_rate(wins, 2 * COUNTED_GAMES)
    return figures


def train_and_measure(name: str) -> None:
    # A resumed run would seem quicker than it is.
    shutil.rmtree(FOLDER / name, ignore_errors=True)
    started = time.process_time()
    if status := ludometer(["train", *RUNS[name].split(), f"out={FOLDER / name}"]):
        raise SystemExit(status)
    minutes = (time.process_time() - started) / 60
    run = next((FOLDER / name).rglob(RESULT_FILE)).parent
    suffixes = ["", ":lookahead1"] if name.startswith("td") else [""]
    is_first = name.endswith(str(SEEDS[0]))
    wins = {suffix: strength(f"{run}:response{suffix}", is_first) for suffix in suffixes}
    write_text(FOLDER / f"{name}.json", to_json({"minutes": minutes, "wins": wins}), ours=True)


def draw(measured: dict[str, dict]) -> None:
    with new_chart(7.5, 4.6) as chart:
        axes = chart.subplots()
        for name, record in measured.items():
            label, colour = LINES[name.partition("-")[0]]
            for suffix, figures in record["wins"].items():
                axes.plot(
                    record["minutes"],
                    100 * figures["adjusted"]["value"],
                    "^" if suffix else "o",
                    color=colour,
                    alpha=0.8,
                    label=f"{label}{suffix.replace(':', ', with ')}",
                )
        levels = {f"fitted to the table, {n:,} weights": rate for n, rate in SUPERVISED.items()}
        for label, level in (levels | {"perfect play": 50}).items():
            axes.axhline(level, color=GREY, linewidth=0.8, linestyle="-" if level == 50 else "--")
            place = axes.get_yaxis_transform()
            axes.text(0.55, level, label, transform=place, ha="center", va="bottom", color=GREY)
        axes.set(xlabel="minutes of training, on one core", ylabel="wins against perfect play, %")
        axes.set_xlim(left=0)
        axes.set_ylim(top=50.4)
        marks = {line.get_label(): line for line in axes.lines if line.get_marker() != "None"}
        axes.legend(marks.values(), marks, loc="lower right", frameon=True, framealpha=1)
        save_png(chart, CHART, ours=True)


def main(names: list[str]) -> None:
    for name in names:
        if not (FOLDER / f"{name}.json").exists():
            train_and_measure(name)
    files = {name: FOLDER / f"{name}.json" for name in RUNS}
    measured = {name: json.loads(f.read_text("utf-8")) for name, f in files.items() if f.exists()}
    rows = [
        [f"{name}{suffix}", f"{record['minutes']:.1f}", kind, f"{Figure(**figure):.2%}"]
        for name, record in measured.items()
        for suffix, figures in record["wins"].items()
        for kind, figure in figures.items()
    ]
    show_table("Wins against perfect play", ["player", "CPU minutes", "method", "wins"], rows)
    draw(measured)


if __name__ == "__main__":
    main(sys.argv[1:] or list(RUNS))
