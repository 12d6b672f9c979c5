"""Solve eleven games, and rewrite their table and chart in the docs: `make comparison`."""

import re
from pathlib import Path

from ludometer.cli.main import main as ludometer
from ludometer.report.overview.charts import draw_games
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.games import MEASURES
from ludometer.report.overview.tables import games_table
from ludometer.report.plots.style import new_chart, save_png
from ludometer.storage.files import write_text

PAGE = Path("docs/results.md")
CHART = Path("docs/images/comparison.png")
RUNS = Path("outputs/comparison")
TABLE = re.compile(r"^\| game: role .*\n(\|.*\n)+", re.MULTILINE)

COMMANDS = {
    "blackjack": "solve game=blackjack",
    "blackjack2": "solve game=blackjack2",
    "pig": "solve game=custom game.path=examples/pig.py:Pig",
    "tic_tac_toe": "solve game=openspiel game.id=tic_tac_toe",
    "nim": "solve game=openspiel game.id=nim",
    "connect_four": "solve game=openspiel game.id=connect_four +game.args={rows:4,columns:4}",
    "ur_1": "solve game=ur game.pieces=1",
    "ur_3": "solve game=ur game.pieces=3",
    "ur": "solve game=ur",
    "ur_blitz": "solve game=ur_blitz",
    "kuhn_poker": "solve game=openspiel game.id=kuhn_poker game.returns=false",
}


def main() -> None:
    for name, command in COMMANDS.items():
        if status := ludometer([*command.split(), f"out={RUNS / name}"]):
            raise SystemExit(status)
    standings = compile_report([RUNS]).standings
    with new_chart(12, 1.2 + 0.33 * len(standings)) as chart:
        draw_games(chart, standings, list(MEASURES))
        save_png(chart, CHART, ours=True)

    table = games_table(standings)
    rows = [table.header, ["---"] * len(table.header), *table.rows]
    markdown = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    write_text(PAGE, TABLE.sub(lambda _: markdown, PAGE.read_text("utf-8"), count=1), ours=True)


if __name__ == "__main__":
    main()
