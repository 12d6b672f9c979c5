"""Search three rules of Pig at once with Optuna, for fair seats and a game of about 15 moves.

pip install optuna
python examples/tune_rules.py
ludometer report outputs/rules --aim seats=48%..52% --aim length=13..17
"""

import optuna

import ludometer
from ludometer.rules import Rules, slot

TRIALS = 30


class Pig(Rules):
    """Pig with any die, and a head start for the second player."""

    def __init__(self, goal, faces, head_start):
        super().__init__(players=2)
        self.goal, self.faces = goal, faces
        self.score = slot(range(goal), per_player=True, start=[0, head_start])
        self.stake = slot(range(goal))

    def play(self):
        while True:
            for player in self.players:
                while (die := self.roll(self.faces)) != 1:
                    if self.score[player] + self.stake + die >= self.goal:
                        return [seat == player for seat in self.players]
                    self.stake += die
                    if self.choose(player, "next", ["hold", "roll"]) == "hold":
                        self.score[player] += self.stake
                        break
                self.stake = 0


def miss(figure, low, high):
    """How far a figure's interval reaches outside a range, in widths of that range."""
    return max(low - figure.low, figure.high - high, 0) / (high - low)


def objective(trial):
    args = {
        "goal": trial.suggest_int("goal", 15, 40),
        "faces": trial.suggest_categorical("faces", [4, 6, 8]),
        "head_start": trial.suggest_int("head_start", 0, 10),
    }
    # Made by its path, the game records its arguments, so that `report` can name them.
    game = ludometer.make_game("custom", path=f"{__file__}:Pig", args=args)
    # Settings that come up again find their finished run.
    folder = "outputs/rules/" + "-".join(map(str, args.values()))
    result = ludometer.analyse(game, effort=0.02, out=folder)
    first_wins = result["play"]["seats"][0]["best"]
    return miss(first_wins, 0.48, 0.52) + miss(result["game_length"], 13, 17)


if __name__ == "__main__":
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=0))
    study.optimize(objective, TRIALS, callbacks=[lambda study, _: study.best_value or study.stop()])
    print(f"Best of {len(study.trials)}: {study.best_params}, which misses by {study.best_value:g}")
