from functools import cache

import numpy as np
import pytest
from scipy.special import expit

from ludometer import CHANCE, OVER, make_game
from ludometer.cli.main import main
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.intervals import Rate
from ludometer.measure.skill_curve.curves import fit_curve, skill_curves
from ludometer.measure.skill_curve.records import ABILITIES
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.policy import with_noise
from support.games import Drawn, coin_toss, shootout
from support.running import ludometer

ENDS = {"won": (OVER, (1,)), "lost": (OVER, (0,))}


def solo(graph):
    return Drawn(graph | ENDS, roles=("player",))


def gamble(chance):
    return CHANCE, [("won", chance), ("lost", 1 - chance)]


def curves_of(game):
    return skill_curves(game, games=200, seed=0)


def test_one_decision_gives_slope_1_and_difficulty_0():
    game = solo({"start": (0, ["a", "b", "lost"]), "a": gamble(0.9), "b": gamble(0.3)})
    curve = curves_of(game).roles["player"]
    assert (curve.slope.value, curve.difficulty.value, curve.misfit.high) == (1, 0, 0)
    assert (curve.lower.value, curve.upper.value) == pytest.approx((0.4, 0.9))
    assert not curve.dips


def test_a_coin_toss_has_a_stated_flat_curve():
    curves = curves_of(coin_toss())
    curve = curves.roles["first"]
    assert (curve.flat, curve.slope, curve.difficulty) == (True, None, None)
    assert {rate.value for rate in curve.win_rates} == {0.5}
    assert "flat" in curves.notes()[0]
    assert {upset.rate.value for upset in curves.upsets} == {0.5}


def test_a_risk_that_pays_only_the_able_makes_the_curve_dip():
    ladder = {step: (0, [step + 1 if step < 3 else "won", "lost"]) for step in range(4)}
    curves = curves_of(solo({"start": (0, [0, "safe"]), "safe": gamble(0.5), **ladder}))
    right = (1 + expit(ABILITIES)) / 2
    curve = curves.roles["player"]
    assert [r.value for r in curve.win_rates] == pytest.approx(right**5 + (1 - right) / 2)
    assert curve.dips
    assert "dips" in curves.notes()[0]


def test_upsets_in_a_duel_are_averaged_over_both_seats():
    upsets = curves_of(shootout()).upsets
    assert upsets
    for upset in upsets:
        weak, strong = (3 / 8 + expit(ability) / 8 for ability in (upset.weaker, upset.stronger))
        decided = 1 - (1 - weak) * (1 - strong)
        assert upset.rate.value == pytest.approx((weak + (1 - strong) * weak) / decided / 2)
        assert upset.same_deal is None


def test_solo_upsets_match_a_walk_over_both_players_games():
    game = make_game("blackjack")

    @cache
    def value(state, accuracy):
        if game.mover(state) == OVER:
            return game.outcome(state)[0]
        return sum(p * value(after, accuracy) for after, p in moves(state, accuracy))

    def moves(state, accuracy):
        if game.mover(state) == CHANCE:
            return [(game.step(state, move), p) for move, p in game.chances(state)]
        afters = [game.step(state, action) for action in game.actions(state)]
        values = np.array([value(after, 1) for after in afters])
        best = values > values.max() - 1e-12
        return list(
            zip(afters, accuracy * best / best.sum() + (1 - accuracy) / len(best), strict=True)
        )

    def together(state, weak, strong):
        if game.mover(state) == OVER:
            return 0
        if game.mover(state) == CHANCE:
            return sum(p * together(after, weak, strong) for after, p in moves(state, 1))
        return sum(
            p
            * q
            * (together(a, weak, strong) if a == b else value(a, weak) * (1 - value(b, strong)))
            for a, p in moves(state, weak)
            for b, q in moves(state, strong)
        )

    start, upsets = game.start(), curves_of(game).upsets
    assert upsets
    for upset in upsets[::4]:
        weak, strong = expit(upset.weaker), expit(upset.stronger)
        assert upset.rate.value == pytest.approx(value(start, weak) * (1 - value(start, strong)))
        assert upset.same_deal.value == pytest.approx(together(start, weak, strong))


def noisy_fit(seed):
    rng = np.random.default_rng(seed)
    chances = 0.002 + 0.5 * expit(1.3 * (ABILITIES - 1.7))
    rates = [Rate.counted((rng.random(2000) < chance).astype(float)) for chance in chances]
    return fit_curve(rates, 0.002, 0.502, 2000, rng)


def test_a_point_with_no_wins_is_not_a_dip():
    wins = np.round(3 + 997 * expit(2 * (ABILITIES - 2)))
    wins[11] = 0
    rates = [Rate.counted(np.arange(2000) < count) for count in wins]
    assert not fit_curve(rates, 0.0015, 0.5, 2000, np.random.default_rng(0)).dips


@pytest.mark.slow
def test_a_noisy_fits_intervals_cover_the_truth():
    fits = [noisy_fit(seed) for seed in range(100)]
    assert sum(fit.slope.low <= 1.3 <= fit.slope.high for fit in fits) >= 88
    assert sum(fit.difficulty.low <= 1.7 <= fit.difficulty.high for fit in fits) >= 88
    assert sum(fit.misfit.low == 0 for fit in fits) >= 88
    assert not any(fit.dips for fit in fits)


@pytest.mark.slow
def test_urs_adjusted_curve_agrees_with_the_generic_solver():
    game = make_game("ur", pieces=2)
    curve = skill_curves(game, games=100, seed=0).roles["second"]
    oracle = GraphOracle(PreparedGame(game).listed())
    for index in (0, 16, 20):
        truth = oracle.win_rates([oracle, with_noise(oracle, expit(-ABILITIES[index]))])[1]
        rate = curve.win_rates[index]
        assert rate.method == "oracle-adjusted"
        assert abs(rate.value - truth) < rate.high - rate.low


@pytest.mark.medium
def test_the_command_writes_the_curve_and_its_plot(tmp_path, capsys):
    result = ludometer("solve", tmp_path, "game=blackjack2", "skill_curve=true")
    dealer = result["skill_curve"]["roles"]["dealer"]
    assert dealer["lower"]["value"] == pytest.approx(14443 / 40320)
    assert dealer["upper"]["value"] == pytest.approx(881 / 1260)
    assert len(dealer["win_rates"]) == 33
    assert (tmp_path / "skill_curve.png").read_bytes().startswith(b"\x89PNG")
    assert "Upset rates" in capsys.readouterr().out
    assert main(["solve", "skill_curve=true", "floor=false", f"out={tmp_path}/other"]) == 2
