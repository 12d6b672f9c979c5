"""Learners cope with points, however loose the bounds that a game declares."""

import numpy as np
import pytest

import ludometer
from ludometer.agents.learners.reward_scaling import UNSCALED, reward_scaler_for
from ludometer.envs import make_batch
from ludometer.playout import following, play_out
from ludometer.policy import random_policy
from support.flag_commands import EXAMPLES
from support.games import Drawn, example

QUICK = {"curve": {"points": 1, "games": 100}, "games": 100}


def chance_box(bounds, **args):
    game = example("chance_box.py:ChanceBox", **args)
    game.outcome_bounds = bounds
    return ludometer.prepare(game)


def test_scaled_results_spread_enough_and_are_paid_only_at_the_end():
    game = chance_box((-500, 2000), dice=2)
    scaler, batch, rows = (
        reward_scaler_for(game.engine),
        make_batch(game, 4000, seed=1),
        np.arange(4000),
    )
    assert not scaler.pay(batch, rows).any()
    play_out(batch, following(random_policy, batch, np.random.default_rng(1)))
    paid, scored = scaler.pay(batch, rows)[:, 0], batch.outcomes(rows)[:, 0]
    assert (paid.mean(), paid.std()) == pytest.approx((0.5, 0.1), abs=0.02)
    assert np.corrcoef(paid, scored)[0, 1] == pytest.approx(1)
    assert scaler == reward_scaler_for(game.engine)


def test_wins_tight_bounds_and_results_that_never_vary_are_left_alone():
    always_3 = Drawn(
        {"go": (0, ["end"]), "end": (ludometer.OVER, [3])}, ("player",), outcome_bounds=(0, 7)
    )
    for game in ("blackjack", chance_box((2, 12), dice=2), always_3):
        assert reward_scaler_for(ludometer.prepare(game).engine) == UNSCALED


def test_loose_bounds_do_not_make_an_untrained_agent_look_settled(tmp_path):
    game, tiny = chance_box((0, 1000), dice=2), {"envs": 8, "n_steps": 1, "lr": 1e-9}
    result = ludometer.train(game, args=tiny, out=tmp_path, steps=8, **QUICK)
    assert 1 < result.roles["player"]["regret"].value < 0.03 * 1000
    assert result["settled"] is False


@pytest.mark.parametrize(
    ("agent", "args", "bounds"),
    [
        ("ppo", {"n_steps": 2}, (-500, 500)),
        ("ppo", {"n_steps": 2, "whole_games": True}, (-500, 500)),
        ("dqn", {"n_steps": 1}, (-500, 500)),
        ("td", {"n_steps": 1}, (2, 12)),
        (f"{EXAMPLES}/own_learner.py:Reinforce", None, (2, 12)),
    ],
    ids=["ppo", "whole games", "dqn", "td", "own"],
)
@pytest.mark.slow
def test_every_learner_closes_most_of_the_edge(agent, args, bounds, tmp_path):
    game, steps = chance_box(bounds, dice=2), 300_000 if args is None else 60_000
    result = ludometer.train(game, agent, args=args, out=tmp_path, steps=steps, **QUICK)
    figures = result.roles["player"]
    assert figures["edge"].value == pytest.approx(2 * (14 / 3 - 3.5))
    assert figures["agent_edge"].value > 0.85 * figures["edge"].value
