"""Write a log of simulated Bang! games, as `grade` reads it.

Each player is NAME=POLICY. A policy is `scripted`, `random` or a run's folder, and `scripted@0.7`
makes that policy's move seven times in ten and a random one otherwise. For example:

  ludometer simulate Ace=scripted Bee=scripted@0.7 Cee=scripted@0.4 Dud=random --out log.csv
"""

import re
import sys
from typing import TYPE_CHECKING

from ludometer.errors import InputError
from ludometer.files import writable_folder
from ludometer.scripts._flags import Parser, output, whole_number, write_sheet
from ludometer.scripts._shell import run
from ludometer.terminal import notify, say

if TYPE_CHECKING:
    from ludometer.game import Game
    from ludometer.policy import Policy

_MAX_GAMES = 200_000
_DILUTED = re.compile(r"(?P<policy>.+)@(?P<share>\d*\.?\d+)")


def main(arguments: list[str]) -> None:
    parser = Parser("simulate", __doc__)
    parser.add_argument("players", nargs="+", metavar="NAME=POLICY", help="four or more")
    parser.add_argument(
        "--out", type=output(".csv"), required=True, metavar="FILE.csv", help="the log"
    )
    parser.add_argument(
        "--games", type=whole_number(1, _MAX_GAMES), default=200, help="default: 200"
    )
    parser.add_argument(
        "--size",
        type=int,
        action="append",
        help="players at a table; repeat for several (default: any)",
    )
    parser.add_argument(
        "--rows",
        choices=("games", "players"),
        default="games",
        help="what a row is (default: games)",
    )
    parser.add_argument("--seed", type=whole_number(0, 2**63), default=0, help="default: 0")
    flags = parser.parse_intermixed_args(arguments)
    players = _players(flags.players)
    sizes = _sizes(flags.size, len(players))
    writable_folder(flags.out.parent)

    from ludometer.analysis.grading.simulation import as_game_rows, as_player_rows, simulate
    from ludometer.analysis.tables.cells import counted

    games = simulate(players, _load, sizes, flags.games, flags.seed)
    write_sheet(flags.out, *(as_game_rows if flags.rows == "games" else as_player_rows)(games))
    if unfinished := flags.games - len(games):
        notify(f"note: Left out {counted(unfinished, 'game')} that reached the cap on moves.")
    say(f"Wrote {counted(len(games), 'simulated game')} to {flags.out}.")


def _players(pairs: list[str]) -> dict[str, str]:
    from ludometer.analysis.tables.cells import fold, is_empty

    players: dict[str, str] = {}
    for pair in pairs:
        name, _, policy = pair.partition("=")
        if is_empty(name) or not policy:
            raise InputError(f"{pair!r} is not a player. Write NAME=POLICY, as in Ace=scripted.")
        if fold(name) in map(fold, players):
            raise InputError(f"two players are called {name!r}. Give each a name of their own.")
        players[name] = policy
    return players


def _sizes(wanted: list[int] | None, players: int) -> list[int]:
    from ludometer.envs.bang.cards import MAX_PLAYERS, MIN_PLAYERS

    possible = range(MIN_PLAYERS, min(players, MAX_PLAYERS) + 1)
    if not possible:
        raise InputError(f"Bang! needs at least {MIN_PLAYERS} players, not {players}. Name more.")
    if impossible := set(wanted or ()) - set(possible):
        raise InputError(
            f"--size {min(impossible)} is impossible: {players} players can fill a table of "
            f"{possible[0]} to {possible[-1]}."
        )
    return sorted(set(wanted or possible))


def _load(game: "Game", name: str) -> "Policy":
    from ludometer.agents.loading import load_policy
    from ludometer.policy import with_noise

    diluted = _DILUTED.fullmatch(name)
    if diluted is None:
        return load_policy(game, name)
    if (share := float(diluted["share"])) > 1:
        raise InputError(f"{name!r} needs a probability from 0 to 1, as in scripted@0.7.")
    return with_noise(load_policy(game, diluted["policy"]), 1 - share)


if __name__ == "__main__":
    sys.exit(run(main))
