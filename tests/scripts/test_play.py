import io
import json
import os
import re
import signal
import subprocess
import sys
from functools import partial
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pexpect
import pytest

from ludometer import OVER, InputError
from ludometer.cli.main import main
from ludometer.envs.prepared import prepare
from ludometer.play.roster import HUMAN, Entrant, Roster
from ludometer.play.terminal import Terminal
from support.games import FORMS, PIG, ROOT, Drawn, shootout
from support.running import script

PROMPT = r"Your move \(1-(\d+).*?\): "


def terminal(*arguments):
    program, *rest = script("play", *arguments)
    # Long enough to compile a game's kernels on a busy machine.
    child = pexpect.spawn(program, rest, encoding="utf-8", timeout=600, dimensions=(50, 120))
    child.delaybeforesend, child.logfile_read = None, io.StringIO()
    return child


def transcript(child):
    child.close()
    assert child.exitstatus == 0
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\r", "", child.logfile_read.getvalue())


def assert_accounts_add_up(shown):
    review = shown[shown.index("at the start") :].split("\n\n")[0]
    rows = np.array([re.findall(r"([-+]?[\d.]+)%", line) for line in review.split("\n")], float)
    assert rows[:-1].sum(axis=0) == pytest.approx(rows[-1], abs=0.3)
    assert set(rows[-1]) <= {0, 100}


@pytest.mark.medium
@pytest.mark.parametrize(
    ("arguments", "drawn", "has_oracle"),
    [
        (["game=blackjack", "seed=2"], "Deck: ", True),
        (["game=blackjack2", "role=player", "seed=2"], "Deck: ", True),
        (["game=ur", "game.pieces=2", "opponents=hit+safe", "seed=1"], "+-----+", True),
        (["game=bang", "role=outlaw", "hints=false", "seed=1"], "Your hand: ", False),
    ],
    ids=["blackjack", "blackjack2", "ur", "bang"],
)
def test_a_whole_game_in_a_terminal(arguments, drawn, has_oracle):
    child = terminal(*arguments)
    child.expect(PROMPT)
    for typo in ("x", "", "0", "99", "-1", "1.0", "²"):
        child.sendline(typo)
        child.expect("That is not one of the choices.")
        child.expect(PROMPT)
    child.sendline("h")
    child.expect(r"wins +[\d.]+%  best" if has_oracle else "That is not one of the choices.")
    while child.expect([PROMPT, pexpect.EOF]) == 0:
        child.sendline(child.match[1])
    shown = transcript(child)
    assert drawn in shown
    assert re.search("You win|You lose", shown)
    assert ("your luck" in shown) == has_oracle
    if has_oracle:
        assert_accounts_add_up(shown)


@pytest.mark.medium
def test_ctrl_d_leaves_cleanly():
    child = terminal("game=blackjack", "seed=2")
    child.expect(PROMPT)
    child.sendeof()
    child.expect(pexpect.EOF)
    assert transcript(child).endswith(
        "\nYou have left the game.\nTo play this game again, add seed=2.\n"
    )


@pytest.fixture
def typing(monkeypatch, capsys):
    """Run something while this line is typed again and again, and return what it showed."""

    def run(line, action):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"{line}\n" * 5000))
        assert not action()
        return capsys.readouterr().out

    return run


def play_first(game, opponent="oracle"):
    roster = Roster(prepare(game), [opponent], hints=opponent == "oracle")
    session, _ = roster.deal([Entrant(HUMAN, role="first"), Entrant(opponent)], seed=0)
    (terminal := Terminal(session, roster)).play()
    terminal.show_reviews()


def test_each_game_is_new_and_its_seed_replays_it(typing):
    arguments = ["play", "game=ur", "game.pieces=6", "hints=false"]
    first, second = (typing("1", lambda: main(arguments)) for _ in range(2))
    assert first != second
    assert "against hit+safe+extra" in first
    assert "hint" not in first
    seed = re.search(r"seed=\d+", first)[0]
    assert typing("1", lambda: main([*arguments, seed])) == first


def test_a_users_own_game(typing):
    arguments = ["play", "game=custom", f"game.path={PIG}", "+game.args.goal=10", "seed=0"]
    assert_accounts_add_up(typing("1", lambda: main(arguments)))


def test_the_review_names_the_costliest_move(typing):
    shown = typing("2", partial(play_first, shootout()))
    assert re.search(r"move 1 +move 0 +16\.7%", shown)
    assert re.search(r"second's errors +\+0\.0% +\+0\.0%", shown)


def test_a_capped_game(typing):
    arguments = ["play", "game=bang", "game.max_moves=5", "hints=false", "seed=0"]
    assert "Nobody wins: the game stops after 5 moves." in typing("1", lambda: main(arguments))


def test_a_hidden_move_is_not_told(typing):
    graph = {"start": (1, ["guess"]), "guess": (0, ["end", "end"]), "end": (OVER, (0.5, 0.5))}
    game = Drawn(graph, perfect_information=False)
    game.describe = lambda state, move: "secret" if state == "start" else "guess"
    shown = typing("1", partial(play_first, game, "random"))
    assert "secret" not in shown
    assert "first: guess" in shown
    assert "It is a draw." in shown


def test_hints_in_poker_rest_on_the_players_own_card_alone(typing):
    """Facing a bet with the middle card, folding and calling both lose a chip. Kuhn, 1950."""
    game = f"game.path={FORMS}/kuhn_poker.py:Kuhn"
    arguments = ["play", "game=custom", game, "role=second", "seed=2"]
    shown = typing("h\n1", lambda: main(arguments))
    assert "Your card is 2 of 3. So far: bet." in shown
    assert re.search(r"fold +expects -1\.0+ +play 67% of the time", shown)
    assert re.search(r"call +expects -1\.0+ +play 33% of the time", shown)
    assert "luck" not in shown


@pytest.mark.medium
def test_court_tells_the_others_moves_and_names_their_targets(typing):
    arguments = [
        "play",
        f"{ROOT}/examples/court.py",
        "role=second",
        "opponents=random",
        "hints=false",
    ]
    shown = "".join(typing("1", partial(main, [*arguments, f"seed={seed}"])) for seed in range(2))
    assert "first draws a card" in shown
    assert not re.search(r"(first|third) draws [A-Z]|target: \d", shown)
    assert re.search(r"first chooses play: \w+\n.*first chooses target: (second|third)", shown)
    assert re.search(r"  played of \w+ gains", shown)


@pytest.mark.medium
def test_people_pass_the_keyboard_and_three_games_are_graded(typing, tmp_path, capsys):
    people = "opponents=[human,random]", "names=[Ada,Zoë]", f"out={tmp_path}", "hints=false"
    for seed in range(3):
        arguments = ["play", f"{ROOT}/examples/court.py", *people, f"seed={seed}"]
        for part in typing("1", partial(main, arguments)).split("Pass the keyboard to ")[1:]:
            assert set(re.findall(r"(\w+) draws [A-Z]", part)) <= {part[:3]}
    assert main(["grade", str(tmp_path / "games.csv")]) == 0
    assert re.search(r"(?s)Grades from 3 games.*Zoë +\d +3 ", capsys.readouterr().out)


@pytest.mark.medium
def test_the_server_prints_its_address_writes_nothing_and_stops_at_ctrl_c(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = script("play", "game=blackjack2", "opponents=random", "browser=true", "port=0")
    without_display = {k: v for k, v in os.environ.items() if "DISPLAY" not in k}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=without_display
    ) as server:
        try:
            address = server.stdout.readline().strip()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/at/[\w-]{22}", address)
            with build_opener(ProxyHandler({})).open(f"{address}/state") as reply:
                assert json.load(reply)["stage"] in ("asked", "over")
        finally:
            server.send_signal(signal.SIGINT)
    assert (server.returncode, [*tmp_path.iterdir()]) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["game=blackjack2", "role=deeler"], "Did you mean 'dealer'?"),
        (["game=bang", "opponents=oracle"], "has no oracle: it draws its chance moves"),
        (
            ["game=blackjack2", "opponents=[human,random]"],
            "lists 2, and this game has 1 other seat",
        ),
        (["game=blackjack2", "names=[Ada,Bo]"], "opponents=human"),
        (["game=blackjack", "port=8000"], "goes with browser=true"),
        (["game=blackjack", "-m", "seed=1,2"], "one game at a time"),
    ],
)
def test_bad_input(capsys, arguments, message):
    assert main(["play", *arguments]) == 2
    assert message in capsys.readouterr().err


def played(game, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("h\n1\n"))
    play_first(game)
    return capsys.readouterr().out


def test_a_share_of_a_win_is_no_draw_and_a_trace_of_a_move_is_not_advised(capsys, monkeypatch):
    graph = {0: (0, ["most", "some"]), "most": (OVER, (0.9, 0.3)), "some": (OVER, (0.2, 0.4))}
    shown = played(Drawn(graph, perfect_information=False), capsys, monkeypatch)
    assert re.findall(r"play (\d+)%", shown) == ["100"]
    assert "You score 0.9; second scores 0.3." in shown


@pytest.mark.parametrize("rule", ["render", "describe"])
def test_a_crash_in_a_games_text_is_a_rules_bug(rule, capsys, monkeypatch):
    with pytest.raises(InputError, match=r"in state 'first': ZeroDivisionError.*test_play\.py"):
        played(shootout(**{rule: lambda *_: 1 / 0}), capsys, monkeypatch)
