"""Values of games of hidden information, against published figures, OpenSpiel and simulation."""

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy as spiel_policy
from open_spiel.python.algorithms.exploitability import nash_conv

from ludometer import evaluate, load_policy, make_game, prepare, solve, train
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.matches import play
from ludometer.oracle.hidden import cfr, equilibrium
from ludometer.policy import decisions_at, probabilities, random_policy
from support.games import example

FOUR_FACES = {
    "first": (0.53125, 0.206073289, 0.400074922, 0.186793155),
    "second": (0.46875, 0.223958333, 0.328993056, 0.158147321),
}
# Its published value, 1/2, is in returns from -1 to 1.
ABRUPT_DARK_HEX = {"board_size": 2, "gameversion": "adh"}
FLOORS = ("optimal", "random", "random_lenient", "random_exploited")


def total_gain(result):
    return sum(figures["best_response_gain"].value for figures in result.roles.values())


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (example("kuhn_poker.py:Kuhn"), -1 / 18),
        (example("leduc_poker.py:Leduc"), -0.085606424078),
        (example("liars_dice.py:LiarsDice", faces=3), 5 / 9),
        pytest.param(example("liars_dice.py:LiarsDice"), 0.486434109, marks=pytest.mark.slow),
        (make_game("openspiel", id="dark_hex", args=ABRUPT_DARK_HEX), (1 + 1 / 2) / 2),
    ],
)
def test_published_values(game, value):
    optimal = solve(game, floor=False).roles["first"]["optimal"]
    assert (optimal.value, optimal.method) == (pytest.approx(value, abs=1e-8), "exact")
    for figures in evaluate(game, "oracle", games=2).roles.values():
        assert figures["exploitability"].value == pytest.approx(0, abs=1e-8)


def test_the_three_floors_and_the_same_by_counting():
    prepared = prepare(example("liars_dice.py:LiarsDice", faces=4))
    for role, figures in solve(prepared).roles.items():
        assert [figures[name].value for name in FLOORS] == pytest.approx(FOUR_FACES[role], abs=1e-8)
    played = play(prepared, [random_policy, prepared.oracle], 100_000, np.random.default_rng(0))
    assert played.outcomes[:, 0].mean() == pytest.approx(FOUR_FACES["first"][1], abs=0.004)
    lengths = play(prepared, [prepared.oracle] * 2, 50_000, np.random.default_rng(0)).lengths
    assert lengths.mean() == pytest.approx(prepared.oracle.game_length(), abs=0.02)


@pytest.mark.parametrize(
    ("game", "wanted"),
    [
        (example("kuhn_poker.py:Kuhn"), 11 / 12),
        (example("kuhn_poker.py:Kuhn", players=3), 2.0625),
        (example("leduc_poker.py:Leduc"), 4.747222),
    ],
)
def test_nashconv_of_uniform_play(game, wanted):
    result = evaluate(game, "random", games=2)
    assert total_gain(result) == pytest.approx(wanted, abs=1e-6)
    if len(result.roles) == 2:
        total = sum(figures["exploitability"].value for figures in result.roles.values())
        assert total == pytest.approx(wanted, abs=1e-6)
    else:
        assert "worst_case" not in result.roles["first"]


@pytest.mark.medium
@pytest.mark.parametrize("trained", [False, True])
@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("kuhn_poker", {}),
        ("liars_dice", {"dice_sides": 3}),
        pytest.param("leduc_poker", {}, marks=pytest.mark.slow),
    ],
)
def test_nashconv_agrees_with_openspiel(name, args, trained, tmp_path):
    prepared = prepare(make_game("openspiel", id=name, args=args, returns=True))
    brief = {"steps": 4000, "curve": {"points": 1, "games": 2}, "games": 2, "out": tmp_path}
    policy = load_policy(prepared, train(prepared, **brief)["out"] if trained else "random")
    engine, peer = prepared.require_oracle().engine, pyspiel.load_game(name, args)
    decisions = np.flatnonzero(engine.graph.movers >= 0)
    table, answers = (
        spiel_policy.TabularPolicy(peer),
        probabilities(policy, decisions_at(engine, decisions)),
    )
    for history, answer in zip(decisions, answers, strict=True):
        state = peer.new_initial_state()
        for move in engine.graph.route_to(history):
            state.apply_action(move)
        table.policy_for_key(state.information_state_string())[:] = answer
    result = evaluate(prepared, policy, games=2)
    assert total_gain(result) == pytest.approx(nash_conv(peer, table), abs=1e-6)


@pytest.mark.parametrize(
    "game",
    [
        example("kuhn_poker.py:Kuhn"),
        example("leduc_poker.py:Leduc"),
        example("liars_dice.py:LiarsDice", faces=4),
    ],
)
def test_cfrs_brackets_hold_the_exact_figures(game, monkeypatch):
    exact = solve(game).roles
    monkeypatch.setattr(equilibrium, "SEQUENCE_LIMIT", 0)
    for role, figures in solve(PreparedGame(game)).roles.items():
        for name in ("optimal", "random", "random_lenient", "skill", "edge", "skill_exploited"):
            assert figures[name].method == "bounded"
            assert figures[name].low <= exact[role][name].value <= figures[name].high, name
        low, high = getattr(game, "outcome_bounds", (0, 1))
        assert figures["optimal"].high - figures["optimal"].low <= cfr.GAP * (high - low)


def test_threads_change_nothing(monkeypatch):
    form = prepare(example("liars_dice.py:LiarsDice", faces=4)).oracle.form
    alone = cfr.solve_by_cfr(form)
    monkeypatch.setattr(cfr, "_WORK_WORTH_A_THREAD", 100)
    monkeypatch.setattr(cfr, "cpu_share", lambda: 3)
    assert len(cfr.CFR(form)._shares[1]) == 3
    assert (cfr.solve_by_cfr(form) == alone).all()


def test_three_players_get_a_range_that_holds_the_known_equilibria():
    result = solve(example("kuhn_poker.py:Kuhn", players=3))
    assert 0 <= total_gain(result) < 1e-3
    assert "several equilibria" in result.notes[0]
    # Szafron, Gibson and Sturtevant (2013): in a family of equilibria the second player gets this.
    second = result.roles["second"]["optimal"]
    assert (second.value, second.method) == (pytest.approx(-1 / 48, abs=1e-3), "estimated")
    # In that family the first player gets from -1/24 to -1/48, and the third the rest.
    first, third = (result.roles[role]["optimal"] for role in ("first", "third"))
    assert -0.5 < first.low <= -1 / 24 < -1 / 48 <= first.high < 0.5
    assert -0.5 < third.low <= 1 / 24 < 1 / 16 <= third.high < 0.5
