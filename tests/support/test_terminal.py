"""No text of a user's can begin a line of output, or drive the terminal."""

import pytest

from ludometer import InputError
from ludometer.cli.main import main
from ludometer.cli.shell import run
from ludometer.support.terminal import say
from support.games import FORMS
from support.running import TINY


@pytest.mark.parametrize("mark", ["\n", "\r", "\x1b[1A", "\x0b", "\x85", "\u2028"])
def test_only_a_messages_own_lines_are_lines(mark, capsys):
    def fail(_):
        raise InputError(f"a{mark}b", "c")

    say(f"\na{mark}b\n", "c")
    run(fail, [])
    spelt, printed = ascii(mark)[1:-1], capsys.readouterr()
    assert printed.out == f"\na{spelt}b\n\nc\n"
    assert printed.err == f"error: a{spelt}b\nc\n"


@pytest.mark.medium
@pytest.mark.parametrize("command", [["evaluate", "policy=random"], ["train", *TINY]])
def test_a_roles_name_forges_no_line(command, tmp_path, capsys):
    source = (FORMS / "pig.py").read_text()
    (tmp_path / "mine.py").write_text(source.replace('"first"', r'"first\nSkill: 99"'))
    game = ["game=custom", f"game.path={tmp_path / 'mine.py'}:Pig", "+game.args.goal=4"]
    assert main([*command, *game, f"out={tmp_path / 'run'}"]) == 0
    printed = "".join(capsys.readouterr())
    assert r"first\nSkill: 99" in printed
    assert "\nSkill: 99" not in printed
