"""What a player knows: its own history, and never the hidden state."""

import itertools

import numpy as np
import pytest

from ludometer import CHANCE, OVER, InputError, check_game, evaluate, make_game, prepare, solve
from ludometer.envs import gym_env
from ludometer.figure import exact
from ludometer.policy import decisions_at
from support.games import Drawn, example


@pytest.mark.parametrize(
    "game", [example("leduc_poker.py:Leduc"), example("liars_dice.py:LiarsDice", faces=3)]
)
def test_the_oracles_choices_and_hints_never_depend_on_what_is_hidden(game):
    oracle = prepare(game).oracle
    histories = np.flatnonzero(oracle.engine.graph.movers >= 0)
    decisions = decisions_at(oracle.engine, histories)
    answers = np.hstack([oracle(decisions), oracle.action_values(decisions)])
    # Told apart by the rules' own moves: all but the rival's card, which is dealt first or second.
    known = {}
    for history, player, answer in zip(histories, decisions.players, answers, strict=True):
        moves = oracle.engine.graph.route_to(history)
        del moves[1 - player]
        known.setdefault(tuple(moves), []).append(tuple(answer))
    assert min(map(len, known.values())) > 1
    assert {len(set(same)) for same in known.values()} == {1}
    assert len({same[0] for same in known.values()}) > 20


def peek_then_guess():
    """A player is shown a coin, waits a turn, and then calls it from a blank observation."""
    graph = {"toss": (CHANCE, [("shown 0", 0.5), ("shown 1", 0.5)])}
    for coin in (0, 1):
        graph[f"shown {coin}"] = (0, [f"call {coin}"] * 2)
        graph[f"call {coin}"] = (0, ["won", "lost"] if coin == 0 else ["lost", "won"])
    graph |= {"won": (OVER, [1]), "lost": (OVER, [0])}

    def observe(state, _):
        return [state == "shown 0", state == "shown 1"]

    return Drawn(graph, roles=("solo",), perfect_information=False, observe=observe)


def test_the_oracle_remembers_what_observe_forgets_and_that_is_warned_of():
    game = peek_then_guess()
    figures = solve(game).roles["solo"]
    assert (figures["optimal"].value, figures["random"].value) == (1, 0.5)
    with pytest.warns(UserWarning, match=r"forgets: solo .* moves \[0, 0\] as after \[0, 1\]"):
        check_game(game)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("path", ["kuhn_poker.py:Kuhn", "leduc_poker.py:Leduc"])
def test_the_examples_forget_nothing(path):
    assert check_game(example(path)) is None


def test_the_oracle_plays_in_an_env_though_states_merge():
    game = peek_then_guess()
    game.roles, game.graph = (
        ("seer", "idle"),
        game.graph | {"won": (OVER, (1, 0)), "lost": (OVER, (0, 1))},
    )
    env = gym_env(game, role="idle", opponents="oracle")
    rewards = {(env.reset(seed=seed), env.step(0))[1][1] for seed in range(20)}
    assert rewards == {0}


def at_once(first, second, **members):
    """One player picks a row, and the other a column. Each has its own table of outcomes."""
    rows, columns = map(range, np.shape(first))
    graph = {"row": (0, [*rows])}
    for row in rows:
        graph[row] = (1, [(row, column) for column in columns])
        graph |= {(row, c): (OVER, (first[row][c], second[row][c])) for c in columns}
    return Drawn(graph, perfect_information=False, observe=lambda *_: [0], **members)


@pytest.mark.parametrize("seed", range(8))
def test_matrix_games_against_brute_force(seed):
    payoffs = np.random.default_rng(seed).integers(0, 5, (2, 3)) / 4
    game = at_once(payoffs, 1 - payoffs)
    # Every optimal mixture of quarters has a denominator of at most 8, so this grid holds them all.
    mixtures = np.array([(share, 840 - share) for share in range(841)]) / 840
    assured = (mixtures @ payoffs).min(axis=1)
    against_random = 1 - (mixtures @ payoffs).mean(axis=1)[assured > assured.max() - 1e-12]
    roles = solve(game).roles
    assert roles["first"]["optimal"].value == pytest.approx(assured.max())
    assert roles["second"]["random"].value == pytest.approx(against_random.min())
    assert roles["second"]["random_lenient"].value == pytest.approx(against_random.max())
    for row in range(2):
        result = evaluate(game, {"first": lambda decisions, row=row: [row] * len(decisions)})
        assert result.roles["first"]["worst_case"].value == pytest.approx(payoffs[row].min())


def test_loose_bounds_change_no_figure():
    payoffs = np.array([(0, -1, 2), (1, 0, -3), (-2, 3, 0)]) + 5
    game = at_once(payoffs, -payoffs, outcome_bounds=(-1e8, 1e8))
    figures = evaluate(game, "oracle", games=2).roles["first"]
    found = [figures[name].value for name in ("optimal", "worst_case", "random_exploited")]
    assert found == pytest.approx([5, 5, 5 - 1 / 3], abs=1e-6)
    # A general sum goes to CFR. Doubling one side's outcomes moves no equilibrium.
    game = at_once(payoffs, -2 * payoffs, outcome_bounds=(-1e8, 1e8))
    optimal = solve(game).roles["first"]["optimal"]
    assert 4.999 < optimal.low <= 5 <= optimal.high < 5.001


def test_in_a_general_sum_a_best_response_may_help_a_random_player():
    # The first row dominates. Against it the first column is best, but against random the second.
    game = at_once([(1, 3), (0, 2)], [(1, 0), (0, 3)], outcome_bounds=(0, 3))
    figures = solve(game).roles["first"]
    assert figures["random"].value == pytest.approx(0.5, abs=1e-3)
    assert figures["random_exploited"].value == pytest.approx(2.5)


def test_partners_find_the_convention_that_cfr_misses():
    figures = solve(at_once(np.eye(3), np.eye(3))).roles["first"]
    assert (figures["optimal"].low, figures["optimal"].high) == (1, 1)
    assert figures["random"].value == pytest.approx(1 / 3)
    assert "random_exploited" not in figures
    # Each deal pays 10 at most, and only signalling always earns that.
    hanabi = solve(make_game("openspiel", id="tiny_hanabi")).roles["first"]
    assert hanabi["optimal"].value == pytest.approx(10)


def test_the_partners_optimum_is_bounded_by_pooling_what_they_know(monkeypatch):
    # One sees the coin but cannot speak, and the other calls it.
    graph = {"toss": (CHANCE, [("heads", 0.75), ("tails", 0.25)]), "heads": (0, [0])}
    graph |= {"tails": (0, [1]), 0: (1, ["won", "lost"]), 1: (1, ["lost", "won"])}
    graph |= {"won": (OVER, (1, 1)), "lost": (OVER, (0, 0))}
    game = Drawn(graph, perfect_information=False, observe=lambda state, _: [state == "heads"])
    assert solve(game).roles["first"]["optimal"] == exact(0.75)
    monkeypatch.setattr("ludometer.oracle.hidden.oracle.has_few_strategies", lambda _: False)
    optimal = solve(game).roles["first"]["optimal"]
    assert (optimal.value, optimal.low, optimal.high) == (0.75, 0.75, 1)


def test_a_game_past_the_limit_is_refused_without_being_listed():
    game, steps = example("liars_dice.py:LiarsDice", faces=20), itertools.count()
    step = game.step
    game.step = lambda state, move: (next(steps), step(state, move))[1]
    with pytest.raises(
        InputError, match=r"10,000,000 histories, and .* (about|over) \d.*`analyse`"
    ):
        solve(game)
    assert next(steps) < 50_000
    assert "listing them" in prepare(make_game("bang")).solution
