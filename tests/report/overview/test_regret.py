import json

import pytest

from support.chromium import browser_tab
from support.flag_commands import run_command
from support.running import ludometer

NAMED_GAME = """
from support.games import shootout

def game():
    render = lambda state, player: "<img src=x>\\n\\x1b[31m" + state
    return shootout(render=render, describe=lambda state, move: f"<script>{move}")
"""


def page_of(folder, capsys):
    assert run_command(capsys, "report", folder).status == 0
    return (folder / "report.html").read_text()


def test_the_terminal_and_the_page_show_the_stored_parts(tmp_path, capsys):
    result = ludometer("evaluate", tmp_path / "run", "policy=oracle@0.5")
    terminal, page = capsys.readouterr().out, page_of(tmp_path, capsys)
    found = result["regret_parts"]["player"]
    for part in (*found["by_phase"], *found["by_standing"], *found["by_best_move"]):
        assert part["name"] in terminal
        assert part["name"] in page
        assert f"{part['regret']['value']:.6f}" in terminal
        assert f"{part['regret']['value']:.4f}" in page
    assert found["costliest"][0]["position"] in terminal
    assert page.count('<img src="data:image/png') == 3 + bool(found["blunder"])


@pytest.mark.parametrize("state", [None, [3, 1, 1, [2, 2, 2, 2]], [3, 1, 1, "x"]])
def test_a_state_that_is_not_the_position_leaves_its_text(tmp_path, capsys, state):
    result = ludometer("evaluate", tmp_path / "run", "policy=random")
    result["regret_parts"]["player"]["costliest"][0]["state"] = state
    (tmp_path / "run" / "result.json").write_text(json.dumps(result))
    assert page_of(tmp_path, capsys).count("<pre") == 1


def test_a_users_game_stays_text_and_is_not_loaded_by_the_report(tmp_path, capsys):
    (rules := tmp_path / "named.py").write_text(NAMED_GAME)
    game = ("game=custom", f"game.path={rules}:game")
    ludometer("evaluate", tmp_path / "run", *game, "policy=random", "games=100")
    rules.write_text("raise SystemExit(1)")
    terminal, page = capsys.readouterr().out, page_of(tmp_path, capsys)
    assert "&lt;img src=x&gt;" in page
    assert "&lt;script&gt;0" in page
    assert not any(text in page for text in ("<img", "<script"))
    assert "\x1b" not in terminal + page


@pytest.mark.browser
def test_the_section_fits_a_phone(tmp_path, capsys):
    ludometer("evaluate", tmp_path / "run", "game=ur", "game.pieces=2", "policy=hit", "games=2000")
    page_of(tmp_path, capsys)
    with browser_tab() as tab:
        tab.open((tmp_path / "report.html").as_uri(), 360)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        assert set(tab.evaluate("[...document.images].map(i => i.naturalWidth)")) == {640}
