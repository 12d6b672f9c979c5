"""Environments and policies carry on in another process just as they would have in this one."""

import copy
import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from stable_baselines3 import PPO

from ludometer import InputError, load_policy, make_game, prepare, sb3_vec_env, train
from ludometer.agents.policies.network import NetworkPolicy
from ludometer.envs import aec_env, gym_env, gym_vector_env, make_batch
from ludometer.support.user_code import load_member
from support.games import FORMS, example

CARRY_ON = """
import numpy as np

def carry_on(env):
    trace, rng = [], np.random.default_rng(0)
    for _ in range(30):
        action = rng.choice(np.flatnonzero(env.action_masks()))
        observation, reward, over, capped, _ = env.step(action)
        trace.append((observation.tolist(), reward))
        if over or capped:
            env.reset()
    return trace
"""
IN_ANOTHER_PROCESS = f"""{CARRY_ON}
import pickle, sys
envs = pickle.load(sys.stdin.buffer)
pickle.dump({{name: carry_on(pickle.loads(env)) for name, env in envs.items()}}, sys.stdout.buffer)
"""
# Too large to list, and its states are of a class that only this file knows.
RACE = """
from dataclasses import dataclass
from ludometer import CHANCE, OVER
from torch import nn

@dataclass(frozen=True)
class Track:
    rolls: tuple = ()

class Race:
    roles, num_actions, perfect_information = ("first", "second"), 50, True
    def start(self): return Track()
    def mover(self, s): return OVER if len(s.rolls) == 12 else (0, CHANCE, 1)[len(s.rolls) % 3]
    def chances(self, s): return [(0, 0.5), (1, 0.5)]
    def actions(self, s): return range(50)
    def step(self, s, move): return Track((*s.rolls, move))
    def outcome(self, s): return [sum(s.rolls) % 2, 1 - sum(s.rolls) % 2]
    def observe(self, s, player): return [len(s.rolls), sum(s.rolls)]

class Network(nn.Linear):
    def __init__(self): super().__init__(30, 2)
    def forward(self, rows): return super().forward(rows[:, :30])

def last(decisions):
    return decisions.masks.shape[1] - 1 - decisions.masks[:, ::-1].argmax(1)
"""


def carry_on(env):
    exec(CARRY_ON, scope := {})
    return scope["carry_on"](env)


def in_play(game, opponents):
    env = gym_env(game, opponents=opponents)
    env.reset(seed=0)
    carry_on(env)
    return env


@pytest.mark.slow
def test_envs_carry_on_in_a_new_process_in_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "race.py").write_text(RACE)
    race, ur = make_game("custom", path="race.py:Race"), make_game("ur", pieces=2)
    make_game("custom", path="race.py:Race")  # loading a file again replaces its classes
    model = PPO("MlpPolicy", gym_env("blackjack2", role="dealer"), n_steps=64)
    run = train(
        "blackjack2", "td", steps=8192, games=10, curve={"points": 1, "games": 10}, out="run"
    )
    own = load_member("race.py:Network", "", "")()
    envs = {
        "diluted": in_play("blackjack2", "oracle@0.9"),
        "mapping": in_play(
            "bang", dict.fromkeys(["deputy", "outlaw"], "scripted") | {"renegade": "random"}
        ),
        "listed": in_play(example("pig.py:Pig", goal=10), "oracle"),
        "looped": in_play(race, "race.py:last"),
        "hidden": in_play(example("kuhn_poker.py:Kuhn"), "oracle"),
        "openspiel": in_play(make_game("openspiel", id="tic_tac_toe"), "oracle@0.5"),
        "looped openspiel": in_play(make_game("openspiel", id="backgammon"), "random"),
        "table": in_play(ur, load_policy(ur, "oracle")),
        "principles": in_play(ur, "hit+safe"),
        "search": in_play("blackjack2", "mcts:4"),
        "lookahead": in_play("blackjack2", f"{run['out']}:lookahead1"),
        "own network": in_play("blackjack2", NetworkPolicy(make_game("blackjack2"), own, "greedy")),
        "model": in_play("blackjack2", model),
        "run": in_play("blackjack2", run["out"]),
    }
    sent = pickle.dumps({name: pickle.dumps(env) for name, env in envs.items()})
    (tmp_path / "elsewhere").mkdir()
    command = [sys.executable, "-c", IN_ANOTHER_PROCESS]
    done = subprocess.run(command, input=sent, stdout=subprocess.PIPE, cwd="elsewhere", check=True)
    assert pickle.loads(done.stdout) == {name: carry_on(env) for name, env in envs.items()}


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_of_an_env_plays_on_as_the_original_does(duplicate):
    env = in_play(example("pig.py:Pig", goal=6), {"second": "oracle@0.9"})
    assert carry_on(duplicate(env)) == carry_on(env)


def test_every_adapter_pickles():
    aec, vector, sb3 = (
        aec_env("blackjack"),
        gym_vector_env("blackjack", 9),
        sb3_vec_env("blackjack", 9),
    )
    for env in (aec, vector, sb3):
        pickle.loads(pickle.dumps(env)).reset()
        env.reset()
    batch, hit = make_batch("blackjack", 9), np.ones(9, int)
    aec2, vector2, sb32, batch2 = pickle.loads(pickle.dumps((aec, vector, sb3, batch)))
    assert np.array_equal(aec.last()[0]["observation"], aec2.last()[0]["observation"])
    assert np.array_equal(vector.step(hit)[0], vector2.step(hit)[0])
    assert np.array_equal(sb3.step(hit)[0], sb32.step(hit)[0])
    assert list(map(batch.state, range(9))) == list(map(batch2.state, range(9)))


def test_tables_are_not_sent():
    for game in (make_game("blackjack2", ranks=6), make_game("ur", pieces=2)):
        sent = pickle.dumps(load_policy(game, "oracle"))
        assert len(sent) < 2000
        assert pickle.loads(sent).policy is prepare(game).oracle


def test_a_game_whose_file_has_changed_is_not_rebuilt(tmp_path):
    file = shutil.copy(FORMS / "pig.py", tmp_path / "pig.py")
    sent = pickle.dumps(make_game("custom", path=f"{file}:Pig"))
    file.write_text(file.read_text().replace("move == 1", "move == 2"))
    with pytest.raises(InputError, match="has been edited"):
        pickle.loads(sent)


def test_a_game_without_its_oracle_stays_so_and_leaves_the_original_alone():
    unsolved = prepare("blackjack").without_oracle()
    assert pickle.loads(pickle.dumps(unsolved)).oracle is None
    assert prepare("blackjack").oracle is not None
