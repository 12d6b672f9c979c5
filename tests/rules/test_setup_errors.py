"""A mistake in declaring a game is named by the designer's own file and line."""

import pytest

from ludometer import InputError, make_game
from ludometer.envs.registry import identify

GAME = """from ludometer.rules import Rules, pile, slot
class Mine(Rules):
    def __init__(self):
        {}
        {}
    def play(self):
        return [1, 0]
"""
INIT = "super().__init__(players=2)"


def made(folder, source):
    (folder / "mine.py").write_text(source)
    return make_game("custom", path=f"{folder / 'mine.py'}:Mine")


@pytest.mark.parametrize(
    ("source", "line", "words"),
    [
        (GAME.format(INIT, "self.a = slot(10)"), 5, "must be a list"),
        (GAME.format(INIT, "self.a = slot([0], seen_by='me')"), 5, "seen_by is"),
        (GAME.format(INIT, "self.a = slot([0], start=1)"), 5, "cannot start at 1"),
        (GAME.format(INIT, "self.a = slot([0], shape=10**6)"), 5, "The most is"),
        (GAME.format(INIT, "self.a = [slot([0]), slot([0])]"), 5, "slot of its own"),
        (GAME.format(INIT, "self.a = [pile('ab')] * 2"), 5, "Declare each"),
        (GAME.format(INIT, "self.a = pile('aa')"), 5, "twice"),
        (GAME.format(INIT, "self.a = pile('ab'); self.a.add('a')"), 5, "only during play"),
        (GAME.format(INIT, "pass") + "    a = slot([0])", 8, "not in the class"),
        (GAME.format(INIT, "pass") + "A = slot([])", 8, "at least one"),
        (GAME.format("super().__init__()", "pass"), 4, "give players=N"),
        (GAME.format("pass", "self.a = slot(self.players)"), 5, "call super()"),
        (GAME.format("pass", "self.a = slot([0])"), 3, "call super()"),
        (GAME.format("pass", "pass").replace("__init__", "set_up"), 2, "give players=N"),
    ],
)
def test_an_error_names_the_designers_line(source, line, words, tmp_path):
    with pytest.raises(InputError) as raised:
        made(tmp_path, source)
    assert f"mine.py, line {line})" in str(raised.value)
    assert words in str(raised.value)
    assert "declarations.py" not in str(raised.value)


def test_the_line_of_a_declaration_is_no_part_of_the_games_identity(tmp_path):
    source = GAME.format(INIT, "self.a, self.b = slot([0]), {'key': slot([0])}")
    first, moved = (identify(made(tmp_path, top + source)) for top in ("", "# A comment\n"))
    assert first == moved
