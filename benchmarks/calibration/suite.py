"""The games on which estimates are checked. The method was designed on the first half alone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from runpy import run_path
from typing import Literal

from ludometer import Game, make_game, solve

GAMES = Path(__file__).parent / "games"
EXAMPLES = Path(__file__).parents[2] / "examples"
PLAIN = Path(__file__).parents[1] / "games"

# For each role, in the game's own units: `optimal` and, where it is known, `random`.
Truth = dict[str, dict[str, float]]
Half = Literal["design", "reported"]
Make = Callable[[], Game]


@dataclass(frozen=True)
class Entry:
    """`truth` takes up to a minute to work out. A game `without_luck` is for a proof."""

    name: str
    half: Half
    make: Make
    truth: Callable[[], Truth]
    source: str
    without_luck: bool = False


def file(path: Path, **args: object) -> Make:
    """Its last class is the game."""
    name = re.findall(r"^class (\w+)", path.read_text("utf-8"), re.MULTILINE)[-1]
    return partial(make_game, "custom", path=f"{path}:{name}", args=args)


def openspiel(name: str, **args: object) -> Make:
    return partial(make_game, "openspiel", id=name, args=args)


def listed(name: str, half: Half, make: Make) -> Entry:
    """A game that our oracle solves."""

    def truth() -> Truth:
        return {
            role: {name: figures[name].value for name in ("optimal", "random")}
            for role, figures in solve(make(), effort=0).roles.items()
        }

    return Entry(name, half, make, truth, "our oracle")


def with_solver(name: str, half: Half, path: Path) -> Entry:
    """A game that is too large to list, whose file has a `solve` that exploits its structure."""
    return Entry(
        name, half, file(path), lambda: run_path(str(path))["solve"](), "a solver of its own"
    )


def known(name: str, half: Half, make: Make, source: str, truth: Truth) -> Entry:
    return Entry(name, half, make, lambda: truth, source)


def duel(first: float) -> Truth:
    return {"first": {"optimal": first}, "second": {"optimal": 1 - first}}


def proven(name: str, make: Make, source: str, first: float) -> Entry:
    return replace(known(name, "reported", make, source, duel(first)), without_luck=True)


def connect_four(width: int, height: int, first: float) -> Entry:
    make = file(EXAMPLES / "connect_four.py", width=width, height=height)
    return proven(f"Connect Four, {width} × {height}", make, "Tromp", first)


YAHTZEE = {"player": {"optimal": 245.870775}}
# From `ludometer solve game=ur`, which takes minutes.
UR = {
    "first": {"optimal": 0.515405, "random": 0.00150},
    "second": {"optimal": 0.484595, "random": 0.00125},
}
# A random ally's result depends on which of the best conventions is played, so it has no one truth.
HANABI = {role: {"optimal": 10.0} for role in ("first", "second")}
# arXiv 2502.08938 gives these for payoffs of ±1, to within 0.0003.
RUDOLPH = "Rudolph and others"
PHANTOM, TWO_DICE = duel((1 + 0.66665) / 2), duel((1 + 0.01770) / 2)

SUITE = [
    # Nothing hidden.
    listed("Blackjack, two players", "design", partial(make_game, "blackjack2")),
    listed("Pig to 100", "design", file(EXAMPLES / "pig.py", goal=100)),
    listed("Ur, four pieces", "design", partial(make_game, "ur", pieces=4)),
    listed(
        "Can't Stop, three faces",
        "design",
        file(EXAMPLES / "cant_stop.py", sides=3, lengths=[1, 2, 3, 2, 1]),
    ),
    listed("Shut the Box", "design", partial(make_game, "suite", id="shut_the_box")),
    listed("2048 on 2 × 3, to 64", "design", file(GAMES / "tiles.py")),
    listed("Greed, three players", "design", file(GAMES / "greed.py")),
    listed("Connect Four, 4 × 4", "design", file(EXAMPLES / "connect_four.py", width=4, height=4)),
    known("Yahtzee", "design", file(EXAMPLES / "yahtzee.py"), "Verhoeff", YAHTZEE),
    known("Yahtzee, as a Game", "design", file(PLAIN / "yahtzee.py"), "Verhoeff", YAHTZEE),
    with_solver("Worms", "design", GAMES / "worms.py"),
    listed("Bridge", "design", file(GAMES / "bridge.py")),
    connect_four(5, 5, 0.5),
    connect_four(6, 4, 0),
    proven("Kalah, three seeds", file(GAMES / "kalah.py"), "Irving and others", 1),
    known("Ur, seven pieces", "reported", file(EXAMPLES / "ur.py"), "our solver for Ur", UR),
    with_solver("Threes", "reported", GAMES / "threes.py"),
    with_solver("Moon", "reported", GAMES / "moon.py"),
    with_solver("Siege", "reported", GAMES / "siege.py"),
    # Something hidden.
    listed("Leduc poker", "design", file(EXAMPLES / "leduc_poker.py")),
    listed("Liar's Dice, four faces", "design", file(EXAMPLES / "liars_dice.py", faces=4)),
    known("Tiny Hanabi, two allies", "design", openspiel("tiny_hanabi"), "our oracle", HANABI),
    with_solver("Convoy, two allies and a guard", "design", GAMES / "convoy.py"),
    known(
        "Liar's Dice, two five-sided dice",
        "design",
        openspiel("liars_dice", numdice=2, dice_sides=5),
        RUDOLPH,
        TWO_DICE,
    ),
    known("Phantom tic-tac-toe", "reported", openspiel("phantom_ttt"), RUDOLPH, PHANTOM),
    known("Liar's Dice, in pairs", "reported", file(GAMES / "partners.py"), RUDOLPH, TWO_DICE),
]
