"""The search players' regret in the first seat, and their CPU time, at Pig and two-piece Ur.

The network is trained only briefly, so that lookahead has something left to gain.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import ludometer
from ludometer.batch import Batch
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate
from ludometer.measure.scores import difference

PIG = f"{Path(__file__).parents[1] / 'examples' / 'pig.py'}:Pig"
GAMES = {
    "Pig to 20": ludometer.make_game("custom", path=PIG, args={"goal": 20}),
    "Ur, 2 pieces": ludometer.make_game("ur", pieces=2),
}
# Each player with the games that it plays where its figure cannot be exact.
PLAYERS = {"random": 1000, "mcts:10": 400, "mcts:100": 200, "mcts:1000": 100}
PLAYERS |= dict.fromkeys(["RUN", "RUN:lookahead1", "RUN:lookahead2"], 1000)


def measure(game, policy, games):
    """The regret against optimal play, and CPU seconds for each decision."""
    asked, spent = 0, 0.0

    def timed(decisions):
        nonlocal asked, spent
        start = time.process_time()
        answer = policy(decisions)
        asked, spent = asked + len(decisions), spent + time.process_time() - start
        return answer

    timed.samples = getattr(policy, "samples", False)
    rng = np.random.default_rng(0)
    policy(Batch(game.engine, 1, rng).decisions(np.arange(1)))  # loads the kernels
    rate = Evaluator(game, games, rng).rate([timed, game.oracle], 0)
    return difference(Rate.exact(game.oracle.optimal()[0]), rate), spent / asked


if __name__ == "__main__":
    for title, rules in GAMES.items():
        game = ludometer.prepare(rules)
        with tempfile.TemporaryDirectory() as run:
            ludometer.train(game, agent="td", steps=20_000, games=100, threads=1, out=run)
            for name, games in PLAYERS.items():
                policy = ludometer.load_policy(game, name.replace("RUN", f"{run}:response"))
                regret, seconds = measure(game, policy, games)
                print(f"{title}, {name}: regret {regret}, {seconds * 1e3:.3f} ms", flush=True)
