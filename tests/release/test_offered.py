"""The names, parameters, commands and flags that the last release offered are still there."""

import inspect
import json
import pkgutil
from pathlib import Path

import gymnasium
import pytest

import ludometer
from ludometer.envs import make_batch
from support.running import main

OFFERED = json.loads((Path(__file__).parent / "stored/45dd1de/manifest.json").read_text())
# Its examples/bang_log.py imports these, which users will have copied.
IN_EXAMPLES = {
    "ludometer.envs.bang.game.Bang": "players",
    "ludometer.envs.bang.log.game_log": "",
}
MEMBERS = {
    "movers masks lengths capped step reset decisions observe state outcomes snapshot restore": (
        lambda: make_batch("blackjack", 1, seed=0)
    ),
    "observations masks players states": lambda: make_batch("blackjack", 1, seed=0).decisions([0]),
    "roles notes rows": lambda: ludometer.solve("blackjack"),
    "value low high method": lambda: ludometer.Figure(0, 0, 0, "exact"),
    "act": lambda: ludometer.load_policy("blackjack", "oracle"),
}


@pytest.mark.parametrize(("name", "parameters"), (OFFERED["names"] | IN_EXAMPLES).items())
def test_a_name_imports_and_takes_its_parameters_in_order(name, parameters):
    found, wanted = pkgutil.resolve_name(name), parameters.split()
    if wanted:
        assert [p for p in inspect.signature(found).parameters if p in wanted] == wanted
    if name not in IN_EXAMPLES:
        module, _, short = name.rpartition(".")
        assert short in pkgutil.resolve_name(module).__all__


@pytest.mark.parametrize("members", MEMBERS)
def test_an_object_has_its_members(members):
    found = MEMBERS[members]()
    assert [name for name in members.split() if not hasattr(found, name)] == []


def test_the_environments_are_registered():
    ids = {f"ludometer/{name}" for name in ("Blackjack-v0", "Blackjack2-v0", "Ur-v0", "Bang-v1")}
    assert ids <= set(gymnasium.registry)


@pytest.mark.medium
@pytest.mark.parametrize("command", OFFERED["commands"])
def test_a_command_has_its_flags_and_settings(command, capsys):
    assert main([command, "--help"]) == 0
    shown = capsys.readouterr().out
    assert [word for word in OFFERED["commands"][command].split() if word not in shown] == []
