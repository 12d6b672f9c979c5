"""A user's own learner gets all that PPO gets."""

import json
import runpy

import hydra
import numpy as np
import pytest
import torch
from torch import nn

from ludometer import InputError, evaluate, load_policy, prepare, train
from ludometer.agents.learners.state import load_state, save_state
from ludometer.agents.policies.devices import CPU
from ludometer.api.train import training_settings
from ludometer.cli.main import main
from support.games import REINFORCE, ROOT, shootout
from support.running import ludometer, read_events

Reinforce = runpy.run_path(str(ROOT / "examples" / "own_learner.py"))["Reinforce"]
BRIEF = {"steps": 4096, "curve": {"points": 1, "games": 10}, "games": 10}


class Tabular(nn.Module):
    """Monte Carlo control with a table: no gradients, and a network of its own design."""

    reading = "greedy"

    class Table(nn.Module):
        def __init__(self, inputs, actions):
            super().__init__()
            self.register_buffer("totals", torch.zeros(inputs, actions))
            self.register_buffer("counts", torch.ones(inputs, actions))

        def forward(self, inputs):
            return (self.totals / self.counts)[inputs.argmax(1)]

    def __init__(self, arena):
        super().__init__()
        self.arena, self.network = arena, self.Table(arena.input_size, arena.num_actions)

    def learn(self, progress):
        played = self.arena.play(lambda _, masks: torch.multinomial(masks.float(), 1)[:, 0])
        cells = played.inputs.argmax(1), played.actions
        self.network.totals.index_put_(cells, played.results, accumulate=True)
        self.network.counts.index_put_(cells, torch.tensor(1.0), accumulate=True)
        return {}


@pytest.mark.medium
def test_the_example_is_short_and_learns_blackjack(tmp_path):
    arguments = ["agent=custom", f"agent.path={REINFORCE}", "+agent.args.lr=0.03", "steps=3e5"]
    result = ludometer("train", tmp_path, *arguments, "curve.points=2", "curve.games=10")
    regret = result["roles"]["player"]["regret"]["value"]
    assert regret < 0.02
    assert evaluate("blackjack", tmp_path).roles["player"]["regret"].value == regret
    assert ("agent", "train_response_player/entropy") in read_events(tmp_path)
    assert len((ROOT / "examples" / "own_learner.py").read_text().splitlines()) < 60


@pytest.mark.medium
def test_the_example_does_not_settle_on_its_first_good_habit(tmp_path):
    """A dealer that stops exploring too early is left with a regret of 0.12."""
    settings = BRIEF | {"steps": 300_000, "seed": 911, "protocol.response_scale": 0}
    result = train("blackjack2", Reinforce, out=tmp_path, **settings)
    assert result.roles["dealer"]["regret"].value < 0.06


def test_a_network_of_its_own_design_loads_only_through_a_class_that_the_user_names(tmp_path):
    result = train(shootout(), Tabular, out=tmp_path, **BRIEF)
    assert [figures["regret"].value for figures in result.roles.values()] == [0, 0]
    with pytest.raises(InputError, match=r"If you trust the class.*:Tabular"):
        load_policy(shootout(), tmp_path)
    for stage in ("", ":selfplay"):
        again = evaluate(shootout(), f"{tmp_path}{stage}:{__file__}:Tabular")
        assert again.roles["first"]["regret"].value == 0


def test_a_report_names_each_learner_by_its_class(tmp_path, capsys):
    train("blackjack", Reinforce, out=tmp_path / "a", **BRIEF)
    train("blackjack", Tabular, out=tmp_path / "b", **BRIEF)
    capsys.readouterr()
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "report.html")]) == 0
    labels = [line.split("  ")[0] for line in capsys.readouterr().out.splitlines()]
    assert {"Reinforce", "Tabular"} <= set(labels)


def broken(**members):
    def __init__(self, arena):  # noqa: N807
        Reinforce.__init__(self, arena)
        vars(self).update(members)

    return type("Broken", (Reinforce,), {"__init__": __init__})


def learning(then):
    def learn(self, progress):
        Tabular.learn(self, progress)
        then(self)
        return {}

    return type("Broken", (Tabular,), {"learn": learn})


def keep_table_outside_weights(learner):
    learner.network.register_forward_hook(lambda _, __, scores: scores + 1)


@pytest.mark.medium
@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (type("Empty", (), {"__init__": lambda self, arena: None}), "`network` is missing"),
        (type("Bare", (), {}), "takes the arena"),
        (broken(network=print), "`network` should be a torch.nn.Module"),
        (broken(network=nn.Linear(3, 2)), "`network` fails on inputs"),
        (broken(network=nn.LazyLinear(7)), r"`network` should turn .* a tensor of \(2, 2\)"),
        (broken(reading="best"), "`reading` is 'best'"),
        (broken(learn=3), "`learn` should be a method"),
        (broken(learn=lambda progress: None), "`learn` should return a dict"),
        (broken(state_dict=lambda: {"rng": np.random.default_rng()}), "`state_dict` holds a Gen"),
        (broken(learn=lambda: {}), r"`learn` should be a method, learn\(self, progress\)"),
        (broken(learn=lambda progress: {}), "`learn` called `arena.play` 0 times"),
        (broken(state_dict=lambda: None), "`load_state_dict` fails on what `state_dict`"),
        (learning(lambda self: Tabular.learn(self, 0)), "`learn` called `arena.play` 2 times"),
        (learning(lambda self: self.arena.play(lambda *_: None)), "`act` .* not None"),
        (learning(lambda self: self.arena.play(lambda _, m: m.sum(1))), "`act` .* 2 is illegal"),
        (learning(lambda self: self.network.totals.fill_(np.nan)), "`network` scores .* as NaN"),
        (learning(keep_table_outside_weights), "`network` cannot be rebuilt"),
    ],
)
def test_a_breach_of_the_protocol_names_the_member(learner, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train("blackjack", learner, out=tmp_path, **BRIEF)


def test_nested_state_comes_back_as_it_was():
    class Holder:
        def state_dict(self):
            return {0: (1.5, None), "a": [torch.arange(3), {"b": np.eye(2), "c": "text"}], "d": {}}

        def load_state_dict(self, state):
            self.loaded = state

    load_state(holder := Holder(), save_state(holder, CPU), CPU)
    assert repr(holder.loaded) == repr(holder.state_dict())


def test_an_edited_learner_or_game_is_not_taken_for_the_finished_run(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text((ROOT / "examples" / "own_learner.py").read_text())
    first = train(shootout(), f"{file}:Reinforce", out=tmp_path / "run", **BRIEF)
    assert train(shootout(), f"{file}:Reinforce", out=tmp_path / "run") == first
    with pytest.raises(InputError, match=r"game\.rules_version"):
        train(shootout(max_moves=9), f"{file}:Reinforce", out=tmp_path / "run")
    file.write_text(file.read_text().replace("64", "32"))
    with pytest.raises(InputError, match=r"agent\.version"):
        train(shootout(), f"{file}:Reinforce", out=tmp_path / "run")


def test_a_class_with_no_file_is_known_by_its_code():
    def version(cell):
        exec(cell, names := {"__name__": "notebook"})
        return training_settings(prepare("blackjack"), names["Mine"]).agent.version

    cell = "class Mine:\n def learn(self, progress, lr=0.1): return {'loss': lr + 2}"
    assert version(cell) == version(f"\n\n{cell}")
    edits = [cell.replace(*edit) for edit in (("0.1", "0.2"), ("+", "-"), ("2", "3"))]
    assert len({version(each) for each in (cell, *edits)}) == 4


def test_a_class_gets_its_arguments_as_they_were_given():
    game, args = prepare("blackjack"), {"label": "${x}", "empty": {}, "rates": {"0.5": 1}}
    assert training_settings(game, Tabular, args).agent.args == args
    with pytest.raises(InputError, match="keys should be text"):
        training_settings(game, Tabular, {"schedule": {0: 1.0}})
    with pytest.raises(InputError, match="make_game"):
        training_settings(game, **{"game.ranks": 5})


@pytest.mark.medium
def test_python_and_the_command_train_alike_even_inside_another_hydra_app(tmp_path):
    with hydra.initialize_config_dir(str(tmp_path), version_base="1.3"):
        result = train("blackjack2", "dqn", args={"lr": 0.001}, out=tmp_path / "a", **BRIEF)
    typed = ["steps=4096", "curve.points=1", "curve.games=10", "games=10", "agent.lr=0.001"]
    command = ludometer("train", tmp_path / "b", "game=blackjack2", "agent=dqn", *typed)
    del result["objective"]
    assert json.loads(json.dumps(result)) == command | {"out": str(tmp_path / "a")}
    with pytest.raises(InputError, match="Did you mean 'steps'"):
        train("blackjack", out=tmp_path / "c", step=5)
