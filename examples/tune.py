"""Tune PPO on Blackjack with Optuna, which stops poor trials early.

pip install optuna
python examples/tune.py
"""

from typing import Any

import optuna

import ludometer

TRIALS = 16


def objective(trial: optuna.Trial) -> float:
    def watch(point: dict[str, Any]) -> None:
        trial.report(point["regret"], point["step"])
        if trial.should_prune():
            raise optuna.TrialPruned

    args = {
        "lr": trial.suggest_float("lr", 1e-4, 1e-1, log=True),
        "entropy": trial.suggest_float("entropy", 1e-3, 1, log=True),
    }
    # Each trial has a seed of its own, so that the search cannot fit one seed's luck.
    result = ludometer.train(
        "blackjack",
        args=args,
        steps=100_000,
        curve={"points": 4, "games": 100},
        seed=trial.number,
        callback=watch,
    )
    return float(result["objective"])


if __name__ == "__main__":
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=0),
        # The point at step 0 is of an untrained network, and says nothing about the trial.
        pruner=optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=1),
    )
    study.optimize(objective, TRIALS)
    pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
    print(f"Pruned {len(pruned)} of {TRIALS} trials.")
    print(f"Best: regret {study.best_value:.4f} with {study.best_params}")
