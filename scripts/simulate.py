"""Write a log of simulated Bang! games, as `grade` reads it.

Each player is NAME=POLICY. A policy is `scripted`, `random` or a run's folder, and `scripted@0.7`
makes that policy's move seven times in ten and a random one otherwise. For example:

  ludometer simulate Ace=scripted Bee=scripted@0.7 Cee=scripted@0.4 Dud=random --out log.csv
"""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ludometer.cli.flags import command, output_file
from ludometer.cli.shell import run
from ludometer.storage.files import writable_folder, write_sheet
from ludometer.support.terminal import notify, say
from ludometer.support.text import counted

_MAX_GAMES = 200_000


@command("ludometer simulate", __doc__)
def main(
    pairs: Annotated[list[str], Argument(metavar="NAME=POLICY", help="four or more")],
    out: Annotated[Path, output_file(".csv", "the log")],
    games: Annotated[int, Option(metavar="N", min=1, max=_MAX_GAMES)] = 200,
    size: Annotated[
        list[int] | None,
        Option(metavar="N", help="players at a table; repeat for several (default: any)"),
    ] = None,
    rows: Annotated[Literal["games", "players"], Option(help="what a row is")] = "games",
    seed: Annotated[int, Option(metavar="N", min=0, max=2**63)] = 0,
) -> None:
    from ludometer.records.grading import simulation

    players = simulation.named_players(pairs)
    sizes = simulation.table_sizes(size, len(players))
    writable_folder(out.parent)

    from ludometer.agents.policies.players import as_policy

    log = simulation.simulate(players, as_policy, sizes, games, seed)
    as_sheet = simulation.as_bang_rows if rows == "games" else simulation.as_player_rows
    write_sheet(out, *as_sheet(log))
    if unfinished := games - len(log):
        notify(f"note: Left out {counted(unfinished, 'game')} that reached the cap on moves.")
    say(f"Wrote {counted(len(log), 'simulated game')} to {out}.")


if __name__ == "__main__":
    sys.exit(run(main))
