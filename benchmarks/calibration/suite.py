"""The games on which estimates are checked. The method was designed on the first half alone."""

from pathlib import Path

from ludometer import Game, make_game

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"


def _own(name: str) -> Game:
    return make_game("custom", path=f"{HERE / 'games.py'}:{name}")


def _example(path: str, **args: object) -> Game:
    return make_game("custom", path=f"{EXAMPLES}/{path}", args=args)


def _spiel(name: str, **args: object) -> Game:
    return make_game("openspiel", id=name, args=args)


HALVES = {
    "design": {
        "Blackjack, two players": lambda: make_game("blackjack2"),
        "2048 on 2 × 3, to 64": lambda: _own("Tiles"),
        "Pig to 30": lambda: _example("pig.py:Pig", goal=30),
        "Tic-tac-toe": lambda: _spiel("tic_tac_toe"),
        "Clobber, 4 × 3": lambda: _spiel("clobber", rows=4, columns=3),
        "Chance box": lambda: _example("chance_box.py:ChanceBox"),
        "Nim": lambda: _spiel("nim"),
        "Greed, three players": lambda: _own("Greed"),
        "Leduc poker": lambda: _example("leduc_poker.py:Leduc"),
        "Liar's Dice, four faces": lambda: _example("liars_dice.py:LiarsDice", faces=4),
    },
    "reported": {
        "Shut the Box": lambda: _own("ShutTheBox"),
        "Ur, three pieces": lambda: make_game("ur", pieces=3),
        "Can't Stop, small": lambda: _example(
            "cant_stop.py:CantStop", sides=3, lengths=[1, 2, 2, 2, 1]
        ),
        "Connect Four, 4 × 4": lambda: _spiel("connect_four", rows=4, columns=4),
        "Landing, three players": lambda: _own("Landing"),
        "High Card": lambda: _own("HighCard"),
        "Goofspiel, four cards": lambda: _example("goofspiel.py:Goofspiel", cards=4),
    },
}
