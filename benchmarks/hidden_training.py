"""How near to an equilibrium default training comes, in games of hidden information.

The defaults were tuned on Leduc poker and on the example Liar's Dice, and on none of `NEW_GAMES`,
though those games' seeds 0 and 1 showed that half of the default steps is too few.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ludometer import Result, make_game, prepare, train
from ludometer.api.train import training_settings
from ludometer.envs.prepared import PreparedGame
from ludometer.scale import scale_of

LEDUC = f"{Path(__file__).parents[1] / 'examples' / 'leduc_poker.py'}:Leduc"
NEW_GAMES: dict[str, dict[str, Any]] = {
    "goofspiel": {"num_cards": 5, "imp_info": True, "points_order": "descending"},
    "battleship": {"board_width": 3, "board_height": 2, "num_shots": 2}
    | {"ship_sizes": "[2]", "ship_values": "[1]", "allow_repeated_shots": False},
    "liars_dice": {"dice_sides": 5, "bidding_rule": "reset-quantity"},
}
SEEDS = (3, 4, 5)


def timed_run(game: PreparedGame, **settings: Any) -> tuple[Result, float]:
    started = time.process_time()
    with TemporaryDirectory() as folder:
        return train(game, out=folder, **settings), time.process_time() - started


def report(name: str, game: PreparedGame, **settings: Any) -> None:
    """NashConv is in the game's own units, and the rest are shares of its range of outcomes."""
    result, seconds = timed_run(game, **settings)
    roles, span = result.roles.values(), scale_of(game.game).span
    nash_conv = sum(role["exploitability"].value for role in roles)
    miss = max(abs(role["agent"].value - role["optimal"].value) for role in roles)
    print(
        f"{name} {settings}: mean exploitability {nash_conv / 2 / span:.4f}, "
        f"NashConv {nash_conv:.4f}, agent within {miss / span:.4f} of optimal, "
        f"settled {result['settled']}, {seconds:.0f} CPU s",
        flush=True,
    )


if __name__ == "__main__":
    games = {
        name: prepare(make_game("openspiel", id=name, args=args, returns=False))
        for name, args in NEW_GAMES.items()
    }
    leduc = prepare(make_game("custom", path=LEDUC))
    for seed in SEEDS:
        for name, game in games.items():
            report(name, game, seed=seed)
            if seed == SEEDS[0]:
                report(name, game, seed=seed, steps=training_settings(game).steps // 100)
        report("leduc", leduc, seed=seed)
