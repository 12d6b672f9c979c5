"""Games in points against values from independent programs, and against simulation."""

import runpy

import gymnasium
import numpy as np
import pytest

import ludometer
from ludometer import make_game
from ludometer.envs import make_batch
from ludometer.playout import following, play_out
from support.games import ROOT, example
from support.points import Tiny2048

BLACKJACK = "gym_blackjack.py:GymBlackjack"


def simulated(game, player, games=20_000):
    """The first role's mean outcome as the game pays it, and four standard errors."""
    batch, policy = make_batch(game, games, seed=0), ludometer.load_policy(game, player)
    play_out(batch, following(policy, batch, np.random.default_rng(1)))
    outcomes = batch.outcomes(np.arange(games))[:, 0]
    return pytest.approx(outcomes.mean(), abs=4 * outcomes.std() / np.sqrt(games))


@pytest.mark.parametrize(
    ("game", "optimal", "random"),
    [
        (example(BLACKJACK), -0.043113105, -0.394174557),
        (example("chance_box.py:ChanceBox"), 70 / 3, 17.5),
        (Tiny2048(), 0.08288728907, 0.0005110526),
        (Tiny2048(prize=32), 32 * 0.08288728907, 32 * 0.0005110526),
    ],
)
def test_solo_values_are_met_exactly_and_in_play(game, optimal, random):
    game = ludometer.prepare(game)
    figures = ludometer.solve(game).roles["player"]
    found = [figures[name].value for name in ("optimal", "random", "edge")]
    assert found == pytest.approx([optimal, random, optimal - random], abs=3e-9)
    assert optimal == simulated(game, "oracle")
    assert random == simulated(game, "random")


def test_blackjack_read_as_wins_has_the_same_skill_score():
    points, wins = example(BLACKJACK), example(BLACKJACK)
    wins.outcome_bounds, wins.outcome = (0, 1), lambda table: [(points.outcome(table)[0] + 1) / 2]
    figures = ludometer.solve(wins).roles["player"]
    for name, player, rate in [
        ("optimal", "oracle", 0.478443447),
        ("random", "random", 0.302912721),
    ]:
        assert figures[name].value == pytest.approx(rate, abs=1e-9)
        assert rate == simulated(wins, player)
    skill = ludometer.solve(points).roles["player"]["skill"]
    assert skill.value == pytest.approx(figures["skill"].value)


@pytest.mark.medium
@pytest.mark.parametrize(
    ("game", "value"),
    [
        (example("kuhn_poker.py:Kuhn"), -1 / 18),
        (make_game("openspiel", id="kuhn_poker"), -1 / 18),
        (make_game("openspiel", id="kuhn_poker", returns=False), 0.5),
        pytest.param(example("leduc_poker.py:Leduc"), -0.085606424, marks=pytest.mark.slow),
        pytest.param(
            make_game("openspiel", id="leduc_poker", returns=False), 0.5, marks=pytest.mark.slow
        ),
    ],
)
def test_poker_is_even_as_wins_and_uneven_in_chips(game, value):
    game = ludometer.prepare(game)
    optimal = ludometer.solve(game, floor=False).roles["first"]["optimal"]
    assert optimal.value == pytest.approx(value, abs=1e-8)
    assert value == simulated(game, "oracle", games=50_000)


@pytest.mark.parametrize(
    "episodes", [5000, pytest.param(100_000, marks=pytest.mark.slow)], ids=["few", "many"]
)
def test_a_policy_from_gymnasium_earns_there_what_the_oracle_says(episodes):
    names = runpy.run_path(str(ROOT / "examples" / "gym_blackjack.py"))
    policy = names["train_on_gymnasium"](episodes)
    figures = ludometer.evaluate(example(BLACKJACK), policy).roles["player"]
    assert figures["agent"].method == "exact"
    assert 0 < figures["regret"].value < figures["edge"].value / 4

    class Seen:
        observations = None

    env, rewards = gymnasium.make("Blackjack-v1", sab=True), np.zeros(episodes)
    env.reset(seed=1)
    for episode in range(episodes):
        (seen, _), over = env.reset(), False
        while not over:
            Seen.observations = np.array([seen])
            seen, rewards[episode], over, _, _ = env.step(policy(Seen)[0])
    assert figures["agent"].value == pytest.approx(rewards.mean(), abs=3.5 / np.sqrt(episodes))


@pytest.mark.parametrize(
    "game",
    [
        make_game("openspiel", id="matrix_rps"),
        make_game("openspiel", id="goofspiel", args={"num_cards": 3}),
        example("goofspiel.py:Goofspiel", cards=3),
    ],
)
def test_symmetric_games_of_moves_made_at_once_are_worth_nothing(game):
    game = ludometer.prepare(game)
    for figures in ludometer.solve(game).roles.values():
        assert figures["optimal"].value == pytest.approx(0, abs=1e-6)
    assert simulated(game, "oracle") == 0
