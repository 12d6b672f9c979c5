"""The `ludometer` program: `ludometer NAME …` is `python scripts/NAME.py …`."""

from importlib import import_module
from typing import Annotated

from typer import Argument, Context, Option

from ludometer import __version__
from ludometer.cli.flags import command
from ludometer.cli.shell import run
from ludometer.support.errors import unknown
from ludometer.support.terminal import say

COMMANDS = {
    "analyse": "a game's skill score, its flaws, and one page on it",
    "train": "train agents, and score them against the oracle",
    "solve": "exact win rates and skill scores",
    "evaluate": "a policy's win rate and regret",
    "tournament": "a round robin of policies, with Elo ratings",
    "evolve": "evolve human-like players for Ur",
    "play": "play any game, in the terminal or a browser",
    "report": "one table and page for many runs",
    "dice": "a dice mechanic beside the logistic model",
    "irt": "fit an item response model to a table of answers",
    "grade": "grade the players in a group's log",
    "rate": "Elo ratings from a file of match results",
    "simulate": "write a log of simulated Bang! games",
}
_SPELLINGS = {"analyze": "analyse"}
_LISTING = "\n".join(f"  {name:<12}{summary}" for name, summary in COMMANDS.items())
_ABOUT = f"""How much of a game is skill, how much luck?

{_LISTING}

`ludometer COMMAND --help` lists a command's settings."""


# Whatever follows the command's name is the command's own to read.
@command("ludometer", _ABOUT, allow_interspersed_args=False, allow_extra_args=True)
def _dispatch(
    context: Context,
    name: Annotated[str | None, Argument(metavar="COMMAND [ARGUMENTS]", hidden=True)] = None,
    show_version: Annotated[bool, Option("--version", help="print the version")] = False,
) -> None:
    if show_version:
        say(f"ludometer {__version__}")
    elif name is None:
        say(*context.get_help().splitlines())
    elif (name := _SPELLINGS.get(name, name)) in COMMANDS:
        import_module(f"ludometer.scripts.{name}").main(context.args)
    else:
        raise unknown("command", name, COMMANDS)


def main(arguments: list[str] | None = None) -> int:
    """Run the named command and return its exit status."""
    return run(_dispatch, arguments)
