"""The generic oracle beside OpenSpiel's value iteration, on the same games."""

import os
from pathlib import Path
from typing import Any

import pyspiel
from open_spiel.python.algorithms.value_iteration import value_iteration

from ludometer import Game, make_game, solve

PIG = f"{Path(__file__).parents[1] / 'examples' / 'pig.py'}:Pig"
PIG_GOALS = (20, 30)
# Far looser than our own 1e-15, which favours the peer.
PEER_THRESHOLD = 1e-6


def cpu_seconds() -> float:
    """Ours, and those of the workers that listed states."""
    return sum(os.times()[:4])


def ours(label: str, game: Game) -> float:
    started = cpu_seconds()
    value = solve(game, floor=False)["roles"]["first"]["optimal"].value
    seconds = cpu_seconds() - started
    print(f"  {label:<28}{value:.6f} in {seconds:6.2f} s")
    return seconds


def theirs(name: str, arguments: dict[str, Any]) -> float:
    game, started = pyspiel.load_game(name, arguments), cpu_seconds()
    values = value_iteration(game, -1, PEER_THRESHOLD, cyclic_game=name == "pig")
    payoff = values[str(game.new_initial_state())]
    seconds = cpu_seconds() - started
    print(f"  {'OpenSpiel value iteration':<28}{(payoff + 1) / 2:.6f} in {seconds:6.2f} s")
    return seconds


if __name__ == "__main__":
    solve(make_game("custom", path=PIG, args={"goal": 30}))  # loads the kernels
    print("Tic-tac-toe")
    theirs("tic_tac_toe", {})
    ours("ludometer, game=openspiel", make_game("openspiel", id="tic_tac_toe"))
    for goal in PIG_GOALS:
        print(f"Pig to {goal}")
        args = {"winscore": goal}
        peer = theirs("pig", args)
        adapted = ours("ludometer, game=openspiel", make_game("openspiel", id="pig", args=args))
        native = ours(
            "ludometer, examples/pig.py", make_game("custom", path=PIG, args={"goal": goal})
        )
        print(f"  {peer / adapted:.0f} and {peer / native:.0f} times as fast")
