"""Stable-Baselines3's private members stay in one file, and stay where that file expects them."""

import inspect
import re

from stable_baselines3 import DQN

from ludometer import sb3_vec_env
from ludometer.agents.sb3 import internals
from support.games import ROOT

USED = set(re.findall(r"(?:model|env)\.(_[a-z]\w+)", inspect.getsource(internals))) - {"_model"}
OVERRIDDEN = {"_n_calls", "_sample_action"}


def test_every_private_member_that_we_use_is_still_there():
    env = sb3_vec_env("blackjack", 2)
    model = DQN("MlpPolicy", env)
    assert len(USED) > 5
    assert [name for name in USED | OVERRIDDEN if name not in {*dir(model), *dir(env)}] == []
    assert "self._sample_action(" in inspect.getsource(DQN.collect_rollouts)


def test_no_other_file_uses_them():
    pattern = re.compile(rf"\.({'|'.join(USED | OVERRIDDEN)})\b")
    users = [
        path.name for path in (ROOT / "agents").rglob("*.py") if pattern.search(path.read_text())
    ]
    assert users == ["internals.py"]
