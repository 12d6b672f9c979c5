"""Turns per game, against counts that can be worked out by hand."""

import numpy as np
import pytest

import ludometer
from ludometer import CHANCE, OVER, make_game
from ludometer.envs.engines.loop import LoopEngine
from ludometer.measure.turns import turns_per_game
from ludometer.policy import random_policy
from ludometer.support.errors import RulesError
from support.games import PIG, Drawn


def near(figure):
    return pytest.approx(figure.value, abs=figure.high - figure.low)


def relay(**attributes):
    """The first player moves twice. Then a coin ends the game, or gives the second one move."""
    graph = {
        "one": (0, ["two"]),
        "two": (0, ["coin"]),
        "coin": (CHANCE, [("end", 0.25), ("reply", 0.75)]),
        "reply": (1, ["end"]),
        "end": (OVER, (1, 0)),
    }
    return Drawn(graph, **attributes)


def test_one_players_moves_in_a_row_are_one_turn():
    result = ludometer.solve(relay())
    assert result["game_length"].value == 2.75
    assert near(result["game_turns"]) == 1.75


def test_a_turn_that_the_cap_forestalls_is_not_counted():
    assert ludometer.solve(relay(max_moves=2))["game_turns"].value == 1


def test_turns_are_left_out_where_they_would_say_nothing():
    alternating = Drawn({"one": (0, ["reply"]), "reply": (1, ["end"]), "end": (OVER, (1, 0))})
    solo = Drawn({"one": (0, ["two"]), "two": (0, ["end"]), "end": (OVER, [1])}, ("player",))
    assert "game_turns" not in ludometer.solve(alternating) | ludometer.solve(solo)


def test_a_turn_that_chance_takes_away_is_counted_on_every_engine():
    """Pig to 2 lasts until somebody's first roll is not a 1, and nobody ever moves."""
    game, rng = (
        make_game("custom", path=PIG, args={"goal": 2, "sides": 3}),
        np.random.default_rng(0),
    )
    assert near(ludometer.solve(game)["game_turns"]) == 3 / 2
    assert near(turns_per_game(LoopEngine(game), [random_policy] * 2, 2000, 0, rng)) == 3 / 2


def test_a_reply_out_of_turn_and_a_state_in_no_turn_begin_none():
    turn_of = {"one": 4, "two": 5, "coin": None, "reply": 5}.get
    assert ludometer.solve(relay(turn_of=turn_of))["game_turns"].value == 2


@pytest.mark.parametrize("turn_of", [lambda state: "north", lambda state: -1, lambda state: 1 / 0])
def test_a_faulty_turn_of_is_named(turn_of):
    with pytest.raises(RulesError, match=r"turn_of\('one'\)"):
        ludometer.solve(relay(turn_of=turn_of))


@pytest.mark.slow
def test_bang_has_a_turn_for_each_that_is_ended_and_none_for_a_reply():
    game, rng = make_game("bang"), np.random.default_rng(0)
    endings = np.zeros(60)
    for deal in range(len(endings)):
        state = game.step(game.start(), deal)
        while game.mover(state) != OVER:
            action = int(rng.choice(game.actions(state)))
            endings[deal] += "end" in game.describe(state, action).lower().split()
            state = game.step(state, action)
    turns = ludometer.evaluate(game, "random", opponents="random", games=300)["game_turns"]
    # The last turn is never ended.
    assert turns.value == pytest.approx(endings.mean() + 1, abs=4 * endings.std() / np.sqrt(60))


def test_analyse_gives_the_turns_of_a_solved_game(tmp_path):
    ludometer.analyse(
        relay(turn_of={"one": 4, "two": 5, "reply": 5}.get), effort=0.05, out=tmp_path
    )
    assert "A game has 2 turns." in (tmp_path / "report.html").read_text()
