"""The `ludometer` program: `ludometer NAME …` is `python scripts/NAME.py …`."""

from importlib import import_module
from importlib.metadata import version

from ludometer.errors import unknown
from ludometer.scripts._shell import run
from ludometer.terminal import say

COMMANDS = {
    "train": "train agents, and score them against the oracle",
    "solve": "exact win rates and skill scores",
    "evaluate": "a policy's win rate and regret",
    "tournament": "a round robin of policies, with Elo ratings",
    "evolve": "evolve human-like players for Ur",
    "play": "play against a policy in the terminal",
    "report": "one table and page for many runs",
    "dice": "a dice mechanic beside the logistic model",
    "irt": "fit an item response model to a table of answers",
    "grade": "grade the players in a group's log",
    "rate": "Elo ratings from a file of match results",
    "simulate": "write a log of simulated Bang! games",
}


def _dispatch(arguments: list[str]) -> None:
    name, *rest = arguments or ["--help"]
    if name in ("-h", "--help"):
        say("usage: ludometer COMMAND [ARGUMENTS]\n\nHow much of a game is skill, how much luck?\n")
        say("\n".join(f"  {command:<12}{summary}" for command, summary in COMMANDS.items()))
        say("\n`ludometer COMMAND --help` lists a command's settings.")
    elif name == "--version":
        say(f"ludometer {version('ludometer')}")
    elif name in COMMANDS:
        import_module(f"ludometer.scripts.{name}").main(rest)
    else:
        raise unknown("command", name, COMMANDS)


def main(arguments: list[str] | None = None) -> int:
    """Run the named command and return its exit status."""
    return run(_dispatch, arguments)
