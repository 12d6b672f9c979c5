"""`agent=ppo` chooses among three algorithms, and no learner accepts a key that does nothing."""

import pytest

from ludometer import InputError, make_game, prepare, train
from ludometer.agents.learners.settings import MAPPOSettings, MMDSettings, PPOSettings
from ludometer.api.train import training_settings
from support.games import FORMS, example
from support.running import TINY, ludometer

GAMES = {
    "blackjack": lambda: "blackjack",
    "ur": lambda: make_game("ur", pieces=2),
    "bang": lambda: "bang",
    "kuhn": lambda: example("kuhn_poker.py:Kuhn"),
}
MAGNET = {"whole_games": True, "magnet": 0.1}


def agent_of(game, agent="ppo", **args):
    return training_settings(prepare(GAMES[game]()), agent, args).agent


@pytest.mark.medium
@pytest.mark.parametrize(
    ("game", "args", "chosen"),
    [
        ("blackjack", {}, PPOSettings),
        ("blackjack", {"draws": 1, "bfloat16": False, "magnet": None}, PPOSettings),
        ("blackjack", {"critic": "central", "draws": 4}, MAPPOSettings),
        ("blackjack", MAGNET, MMDSettings),
        ("ur", {}, MAPPOSettings),
        ("ur", {"critic": "own"}, PPOSettings),
        ("bang", {"critic": "own", "magnet": 0.1}, MMDSettings),
        ("kuhn", {"magnet_span": 0.5}, MMDSettings),
        ("kuhn", {"whole_games": False}, PPOSettings),
        ("kuhn", {"critic": "central"}, MAPPOSettings),
    ],
)
def test_the_keys_choose_the_algorithm_whatever_was_tuned_for_another(game, args, chosen):
    agent = agent_of(game, **args)
    assert type(agent) is chosen
    assert agent.model_dump().items() >= args.items()


@pytest.mark.parametrize(
    ("game", "agent", "args", "said"),
    [
        ("blackjack", "ppo", {"bfloat16": True}, "bfloat16=True does nothing .*critic=central"),
        ("ur", "ppo", {"critic": "own", "draws": 64}, "draws=64 does nothing .*critic=central"),
        ("blackjack", "ppo", MAGNET | {"parts": 2}, "parts=2 does nothing .*critic=central"),
        ("blackjack", "ppo", {"magnet": 0.1}, "magnet=0.1 does nothing .*whole_games=true"),
        ("ur", "ppo", {"magnet": 0.1}, "magnet=0.1 does nothing .*critic=own"),
        ("blackjack", "ppo", {"magnet_span": 0.5}, "magnet_span=0.5 does nothing .*agent.magnet"),
        ("bang", "ppo", {"draws": 8}, "draws=8 does nothing in bang"),
        ("blackjack", "dqn", {"bfloat16": True}, "unknown key 'bfloat16'"),
        ("blackjack", "td", {"epochs": 2}, "unknown key 'epochs'"),
    ],
)
def test_a_key_that_does_nothing_is_refused(game, agent, args, said):
    with pytest.raises(InputError, match=said):
        agent_of(game, agent, **args)


def test_the_command_judges_a_key_after_the_defaults_for_hidden_information(tmp_path):
    kuhn = ["game=custom", f"game.path={FORMS}/kuhn_poker.py:Kuhn"]
    result = ludometer("train", tmp_path, *kuhn, *TINY, "steps=16", "agent.magnet_span=0.5")
    assert result["config"]["agent"]["magnet_span"] == 0.5


def test_a_run_starts_from_one_of_another_ppo(tmp_path):
    quick = {"steps": 16, "curve": {"points": 1, "games": 2}, "games": 2}
    train("blackjack", args={"envs": 8, "n_steps": 2}, out=tmp_path / "own", **quick)
    (tmp_path / "own" / "weights.safetensors").unlink()
    central = {"critic": "central", "draws": 2}
    result = train("blackjack", args=central, start_from=tmp_path / "own", out=tmp_path / "new")
    assert result["config"]["agent"].items() >= (central | {"envs": 8, "parts": 1}).items()
