import numpy as np
import pytest
from scipy import special
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ludometer import InputError
from ludometer.records.grading import adjusted
from ludometer.records.grading.adjusted import fit_adjusted, holm
from ludometer.records.grading.choice import Choice
from ludometer.records.grading.grades import grade_log
from support.logs import CHARACTERS, as_log, draw_games, typed_log

pytestmark = pytest.mark.filterwarnings("error")

BESIDE = "Outlaw, 1 seat from the Sheriff"


def claims(fit):
    return {
        name for kind in fit.effects.values() for name, effect in kind.items() if effect.claimed
    }


def test_the_choice_model_matches_a_general_optimiser(monkeypatch):
    monkeypatch.setattr("ludometer.records.grading.choice._BLOCK_ROWS", 16)
    rng = np.random.default_rng(0)
    design, winners = rng.integers(2, size=(50, 3, 4)), rng.integers(3, size=50)
    won = (np.arange(3) == winners[:, None]).ravel()
    spreads = np.array([2, 1, 0.5, 0.5])

    def loss(effects):
        logs = special.log_softmax(design @ effects, axis=1)
        return -logs.ravel()[won].sum() + ((effects / spreads) ** 2).sum() / 2

    matrix = csr_array(design.reshape(-1, 4).astype(float))
    choice = Choice(matrix, np.arange(50).repeat(3), won, spreads)
    best = choice.fit(print)
    fewer = choice.only(choice.game >= 10)
    assert fewer.refit(best, print) == pytest.approx(fewer.fit(print).point, abs=2e-3)
    assert best.point == pytest.approx(minimize(loss, np.zeros(4)).x, abs=1e-4)
    step = np.array([1, -2, 3, 1]) * 1e-3
    bend = loss(best.point + step) + loss(best.point - step) - 2 * loss(best.point)
    assert step @ best.information @ step == pytest.approx(bend, rel=1e-4)


def test_planted_effects_are_found(tmp_path):
    rng = np.random.default_rng(0)
    games = draw_games(
        2000, np.linspace(0.5, -0.5, 8), rng, first_character=0.8, outlaw_by_sheriff=0.6
    )
    fit = fit_adjusted(as_log(games, tmp_path))
    assert {CHARACTERS[0], BESIDE} <= claims(fit)
    assert all(name.startswith("Outlaw") for name in claims(fit) - {CHARACTERS[0]})
    character = fit.effects["characters"][CHARACTERS[0]].log_odds
    assert character.low < 0.8 * 15 / 16 < character.high
    assert fit.effects["seats"][BESIDE].log_odds.low > 0
    assert fit.log_loss.difference.high < 0


def test_a_strong_partner_earns_no_credit(tmp_path):
    rng = np.random.default_rng(0)
    lines = ["game,player,team,won"]
    for game in range(1500):
        others = rng.permutation(["Friend", "b", "c", "d", "e"]).tolist()
        table = ["Star", "Friend", *[name for name in others if name != "Friend"][:2]]
        table = table if game % 3 else others[:4]
        first_wins = rng.random() < special.expit(1.5 * (table[0] == "Star"))
        teams = rng.permutation(["red", "blue"])
        lines += [
            f"{game},{name},{teams[at // 2]},{first_wins == (at < 2)}"
            for at, name in enumerate(table)
        ]
    log = typed_log(tmp_path, lines)
    assert grade_log(log).players["Friend"].grade.low > 1.3
    players = grade_log(log, "adjusted").players
    assert players["Friend"].grade.value < 1.02
    assert players["Star"].grade.low > 1.2


def test_seats_are_compared_directly_in_a_game_without_a_sheriff(tmp_path):
    rng = np.random.default_rng(0)
    lines = ["game,player,team,won,seat"]
    for game in range(200):
        (one, two), (this, that) = rng.permutation(list("abc"))[:2], rng.permutation(["x", "y"])
        north_wins = rng.random() < 0.8
        lines += [
            f"{game},{one},{this},{north_wins},North",
            f"{game},{two},{that},{not north_wins},South",
        ]
    assert claims(fit_adjusted(typed_log(tmp_path, lines))) == {"seat North", "seat South"}


def test_held_out_loss_does_not_reward_noise(tmp_path):
    fit = fit_adjusted(as_log(draw_games(300, [0.0] * 40, np.random.default_rng(0)), tmp_path))
    assert fit.log_loss.adjusted.value > fit.log_loss.by_size.value


def share_with_a_claim(folder, logs, games):
    rng = np.random.default_rng(games)
    drawn = (draw_games(games, rng.normal(0, 0.4, 8), rng) for _ in range(logs))
    return np.mean([bool(claims(fit_adjusted(as_log(each, folder)))) for each in drawn])


def test_effects_are_seldom_claimed_where_there_are_none(tmp_path):
    assert share_with_a_claim(tmp_path, 10, 150) <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize("games", [100, 1000])
def test_false_claims_over_200_logs(tmp_path, games):
    share = share_with_a_claim(tmp_path, 200, games)
    print(f"{games} games: a false claim in {share:.1%} of logs")
    assert share <= 0.1


def test_holm_steps_down_and_stops_at_the_first_failure():
    assert holm(np.array([0.04, 0.001, 0.03, 0.016])) == [False, True, False, True]
    assert holm(np.array([])) == []


def test_shared_wins_are_refused(tmp_path):
    lines = ["game,player,team,won", "1,a,x,1", "1,b,y,1"]
    with pytest.raises(InputError, match="exactly one winning team"):
        fit_adjusted(typed_log(tmp_path, lines, any_winners=True))


def test_too_many_effects_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(adjusted, "MAX_EFFECTS", 10)
    with pytest.raises(InputError, match="at most 10"):
        fit_adjusted(as_log(draw_games(5, [0.0] * 8, np.random.default_rng(0)), tmp_path))
