"""A user's learner that fails is named by file and line, and what it has learnt is kept."""

import pytest

from ludometer import evaluate
from ludometer.scale import Scale
from ludometer.support.user_code import blaming
from support.running import ludometer, main, read_curve

LEARNER = """
import sys, torch

class Network(torch.nn.Linear):
    def forward(self, inputs):
        if len(inputs) > 2 and torch.is_inference_mode_enabled():
            FORWARD
        return super().forward(inputs)

class Mine:
    reading = "greedy"

    def __init__(self, arena):
        self.arena, self.network = arena, Network(arena.input_size, arena.num_actions)
        self.network.bias.data = torch.tensor([0.0, 9.0])
        INIT

    def learn(self, progress):
        self.arena.play(self.act)
        if progress >= 0.5:
            LEARN
        self.network.bias.data = torch.tensor([99.0, 0.0])
        return {}

    def act(self, inputs, masks):
        ACT
        return masks.int().argmax(1)

    def state_dict(self):
        if self.network.bias[0]:
            SAVE
        return {}

    def load_state_dict(self, state):
        pass
"""
PLACES = ["FORWARD", "INIT", "LEARN", "ACT", "SAVE"]
BRIEF = ["steps=32", "agent.envs=8", "agent.n_steps=1", "curve.points=1", "curve.games=10"]


def command(file, place=None, fault="pass"):
    source = LEARNER.replace(place, fault) if place else LEARNER
    for other in PLACES:
        source = source.replace(other, "pass")
    file.write_text(source)
    return ["agent=custom", f"agent.path={file}:Mine", *BRIEF, "games=10", "checkpoint_seconds=0"]


@pytest.mark.medium
@pytest.mark.parametrize("fault", ["sys.exit(0)", "torch.nn.Linear(2, 2)(torch.ones(3))"])
@pytest.mark.parametrize("place", PLACES)
def test_the_error_names_the_users_line_and_is_no_success(place, fault, tmp_path, capsys):
    file = tmp_path / "mine.py"
    assert main(["train", f"out={tmp_path / 'run'}", *command(file, place, fault)]) == 2
    line = [text.strip() for text in LEARNER.splitlines()].index(place) + 1
    assert f"({file}, line {line})" in capsys.readouterr().err
    assert not (tmp_path / "run" / "result.json").exists()


def test_a_mended_learner_trains_on_from_where_it_failed(tmp_path, capsys):
    file, rescued = tmp_path / "mine.py", tmp_path / "run" / "rescued"
    assert main(["train", f"out={tmp_path / 'run'}", *command(file, "LEARN", "1 / 0")]) == 2
    assert f"start_from={rescued}" in capsys.readouterr().err
    ludometer("train", tmp_path / "again", *command(file), f"start_from={rescued}")
    first = read_curve(tmp_path / "again")[0]
    always_0 = evaluate("blackjack", lambda decisions: decisions.masks.argmax(1))
    assert int(first["step"]) == 16
    assert float(first["agent"]) == pytest.approx(always_0.roles["player"]["agent"].value)


def test_an_error_that_meets_no_code_of_the_users_is_left_as_it_is():
    ours = {"__name__": "ludometer.somewhere", "blaming": blaming, "Scale": Scale}
    with pytest.raises(ZeroDivisionError):
        exec("with blaming(Scale, 'it'): 1 / 0", ours)
