import io
import itertools
import re
import sys

import numpy as np
import pexpect
import pytest

from ludometer import OVER, Batch, InputError, load_policy, make_game
from ludometer.cli.main import main
from ludometer.envs.bang import cards, table
from ludometer.envs.bang.kernels import table_of
from ludometer.play.narration import narrator_for
from ludometer.play.session import Session
from ludometer.policy import choose, random_policy
from support.games import FORMS, PIG, Drawn, engine_of, oracle_of, shootout
from support.running import script

PROMPT = r"Your move \(1-(\d+).*?\): "
ROW = np.arange(1)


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
        (["game=bang", "role=outlaw", "seed=1"], "Your hand: ", False),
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


def test_each_game_is_new_and_its_seed_replays_it(typing):
    arguments = ["play", "game=ur", "hints=false"]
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
    game = shootout()
    shown = typing("2", Session(engine_of(game), 0, oracle_of(game), oracle_of(game), seed=0).play)
    assert re.search(r"move 1 +move 0 +16\.7%", shown)
    assert re.search(r"second's errors +\+0\.0% +\+0\.0%", shown)


def test_a_capped_game(typing):
    arguments = ["play", "game=bang", "game.max_moves=5", "seed=0"]
    assert "Nobody wins: the game stops after 5 moves." in typing("1", lambda: main(arguments))


def test_a_hidden_move_is_not_told(typing):
    graph = {"start": (1, ["guess"]), "guess": (0, ["end", "end"]), "end": (OVER, (0.5, 0.5))}
    game = Drawn(graph, perfect_information=False)
    game.describe = lambda state, move: "secret" if state == "start" else "guess"
    shown = typing("1", Session(engine_of(game), 0, random_policy, None, seed=0).play)
    assert "secret" not in shown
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


def disguised(state, seat):
    """The table with the hidden roles, and the cards in others' hands, passed round."""
    t = table_of(state).copy()
    others = [s for s in range(t.players) if s != seat and t.alive[s]]
    unknown = [s for s in others if s != table.SHERIFF_SEAT]
    t.role[unknown] = np.roll(t.role[unknown], 1)
    held = [card for card in range(cards.CARDS) if t.place[card] - table.HAND in others]
    t.place[held] = np.roll(t.place[held], 1)
    return t.tobytes()


@pytest.mark.parametrize("players", [4, 8])
def test_bang_tells_every_event_once_and_nothing_hidden(players):
    game, rng = make_game("bang", players=players), np.random.default_rng(0)
    policy = load_policy(game, "scripted")
    for person in range(4):
        batch, narrator = Batch(engine_of(game), 1, rng), narrator_for(game, person, rng)
        seat = int(table_of(batch.state(0)).seat_of[person])
        told = narrator.opening(batch.state(0))
        for number in itertools.count():
            before = batch.state(0)
            action = choose(policy, batch.decisions(ROW), rng)[0]
            batch.step(ROW, [action])
            after = batch.state(0)
            told += (lines := narrator.move(before, action, after))
            if batch.movers[0] == OVER:
                break
            if batch.movers[0] == person or number % 10 == 0:
                masked = disguised(after, seat)
                assert narrator.view(masked) == narrator.view(after)
                assert narrator.move(disguised(before, seat), action + 1, masked) == lines
        assert len(told) == table_of(after).events


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["game=blackjack2", "role=deeler"], "Did you mean 'dealer'?"),
        (["game=bang", "opponents=oracle"], "has no oracle: it draws its chance moves"),
        (["game=blackjack", "out=somewhere"], "writes no files"),
        (["game=blackjack", "-m", "seed=1,2"], "one game at a time"),
    ],
)
def test_bad_input(capsys, arguments, message):
    assert main(["play", *arguments]) == 2
    assert message in capsys.readouterr().err


def played(game, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("h\n1\n"))
    oracle = oracle_of(game)
    Session(oracle.engine, 0, oracle, oracle, seed=0).play()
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
