"""The examples that are written as `Rules`, against figures that were found another way."""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest

from ludometer import CHANCE, OVER, make_game, prepare, solve
from ludometer.envs import make_batch
from ludometer.policy import choose, random_policy
from support.games import ROOT, example

pytestmark = pytest.mark.medium

slow = pytest.mark.slow


def rules(path, **args):
    return make_game("custom", path=f"{ROOT}/examples/{path}", args=args)


def figures(game):
    roles = solve(game).roles.values()
    return [own[name].value for own in roles for name in ("optimal", "random")]


@pytest.mark.parametrize(
    ("path", "args", "value"),
    [
        ("kuhn_poker.py:Kuhn", {}, -1 / 18),
        ("chance_box.py:ChanceBox", {}, 70 / 3),
        pytest.param("pig.py:Pig", {}, 0.530593, marks=slow),
    ],
)
def test_published_values(path, args, value):
    assert figures(rules(path, **args))[0] == pytest.approx(value, abs=5e-7)


@pytest.mark.parametrize(
    ("path", "args"),
    [
        ("pig.py:Pig", {"goal": 9, "sides": 4}),
        ("goofspiel.py:Goofspiel", {"cards": 3}),
        ("cant_stop.py:CantStop", {"sides": 3, "lengths": [1, 1, 2, 1, 1], "goal": 1}),
        pytest.param("cant_stop.py:CantStop", {"sides": 3, "lengths": [1, 2, 2, 2, 1]}, marks=slow),
    ],
)
def test_both_forms_have_the_same_figures(path, args):
    assert figures(rules(path, **args)) == pytest.approx(figures(example(path, **args)), abs=1e-7)


@pytest.mark.parametrize("pieces", [2, pytest.param(3, marks=slow)])
def test_ur_agrees_with_its_own_solver(pieces):
    built_in = figures(make_game("ur", pieces=pieces))
    assert figures(rules("ur.py:Ur", pieces=pieces)) == pytest.approx(built_in, abs=1e-6)


def test_connect_four_on_sixteen_cells_is_drawn():
    """The count of positions is John Tromp's."""
    result = solve(rules("connect_four.py:ConnectFour", width=4, height=4), floor=False)
    assert result["solver"]["states"] == 161_029
    assert result.roles["first"]["optimal"].value == 0.5


def test_random_yahtzee_scores_its_exact_mean():
    """With one action for each distinct set of kept dice. The standard error here is 0.2."""
    batch, rng = make_batch(rules("yahtzee.py:Yahtzee"), 8000, seed=0), np.random.default_rng(0)
    while len(rows := np.flatnonzero(batch.movers != OVER)):
        batch.step(rows, choose(random_policy, batch.decisions(rows), rng))
    assert batch.outcomes(np.arange(8000)).mean() == pytest.approx(46.437567, abs=0.6)


def test_each_lower_box_of_yahtzee_is_met_by_as_many_throws_as_it_should_be():
    game = rules("yahtzee.py:Yahtzee")
    boxes = {game.choices[action][1]: action for action in range(game.num_actions)}
    throws = Counter(tuple(sorted(dice)) for dice in product(range(6), repeat=5))
    ways = {"three of a kind": 1656, "four of a kind": 156, "full house": 300, "yahtzee": 6}
    ways |= {"small straight": 1200, "large straight": 240}
    for dice, count in throws.items():
        state = game.start()
        for die in dice:
            state = game.step(state, die)
        for box in ways:
            ways[box] -= count * ("total: 0" not in game.render(game.step(state, boxes[box]), 0))
    assert set(ways.values()) == {0}


def test_both_forms_of_whist_play_the_same_games():
    game, peer, rng = rules("whist.py:Whist"), example("whist.py:Whist"), random.Random(0)
    cards = [peer.describe(((0,) * 15, (), (0,)), card)[len("play the ") :] for card in range(24)]
    for _ in range(30):
        state, twin = game.start(), peer.start()
        while (mover := peer.mover(twin)) != OVER:
            listed = dict(peer.chances(twin)) if mover == CHANCE else peer.actions(twin)
            words = {game.describe(state, move): move for move in game.actions(state)}
            moves = {c: m for c in listed for w, m in words.items() if w.endswith(f" {cards[c]}")}
            assert (game.mover(state), len(words), len(moves)) == (mover, len(listed), len(listed))
            card = rng.choice(sorted(moves))
            state, twin = game.step(state, moves[card]), peer.step(twin, card)
        assert (game.outcome(state), game.stats(state)) == (peer.outcome(twin), peer.stats(twin))


@slow
def test_a_cheap_dragon_raises_the_winning_score_at_guilds():
    def mean_score(**args):
        batch = make_batch(game := prepare(rules("guilds.py:Guilds", **args)), 300, seed=0)
        rng = np.random.default_rng(0)
        while len(rows := np.flatnonzero(batch.movers != OVER)):
            batch.step(rows, choose(random_policy, batch.decisions(rows), rng))
        assert (batch.outcomes(np.arange(300)).sum(axis=1) == 1).all()
        return np.mean([game.game.stats(batch.state(row))["winning score"] for row in range(300)])

    assert mean_score() > mean_score(dragon_cost=8) + 2
