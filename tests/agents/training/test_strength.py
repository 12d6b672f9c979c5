"""Each shipped learner improves on the two large games, in short seeded runs."""

import pytest
from omegaconf import OmegaConf

from ludometer import evaluate, make_game, prepare, train
from ludometer.agents.training.plan import plan
from ludometer.agents.training.settings import TrainSettings
from ludometer.agents.training.stage import StageRun
from ludometer.api.job import parse_settings
from ludometer.conf import default_config
from ludometer.policy import random_policy
from support.running import read_curve


@pytest.mark.medium
@pytest.mark.parametrize("agent", ["ppo", "dqn", "td"])
def test_a_learner_closes_much_of_its_regret_at_ur(agent, tmp_path):
    args = {"envs": 256, "n_steps": 4, "batch_size": 256, "hidden": [64], "lr": 0.005}
    settings = {"steps": 8192, "protocol": {"selfplay_scale": 10}, "games": 100}
    game, curve = make_game("ur", pieces=2), {"points": 1, "games": 2000}
    train(game, agent, args=args, curve=curve, out=tmp_path, **settings)
    first, *_, last = (point for point in read_curve(tmp_path) if point["role"] == "first")
    gap = float(last["optimal"]) - float(last["random"])
    assert float(last["regret_high"]) < min(float(first["regret_low"]), 0.6 * gap)


@pytest.mark.medium
@pytest.mark.parametrize("agent", ["ppo", pytest.param("dqn", marks=pytest.mark.slow)])
def test_a_learner_beats_random_play_at_bang(agent):
    """One role's stage, from scratch. TD needs perfect information, so it cannot play."""
    prepared = prepare(make_game("bang", players=4))
    values = OmegaConf.to_container(default_config("train", ["game=bang", f"agent={agent}"]))
    values["agent"] |= {"envs": 512, "n_steps": 4, "batch_size": 256, "hidden": [32], "lr": 0.005}
    values["protocol"]["imitation_scale"] = 0
    del values["out"]
    settings = parse_settings(values | {"steps": 40_000, "opponents": "random"}, TrainSettings)
    stage = plan(prepared.game, settings)[0]
    run = StageRun(prepared.engine, settings, stage, dict.fromkeys(range(4), random_policy))

    def measure():
        result = evaluate(
            prepared, {stage.role: run.policy.frozen()}, opponents="random", games=600
        )
        return result.roles[stage.role]

    before = measure()
    while run.done < stage.iterations:
        run.iterate()
    after = measure()
    assert after["agent"].low > max(before["agent"].high, after["agent_random"].high)
