import numpy as np
import pytest

from ludometer import evaluate, load_policy, make_game
from ludometer.envs.prepared import PreparedGame, prepare
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate, win_rate
from ludometer.measure.matches import play
from ludometer.measure.scores import difference, skill_score
from ludometer.oracle.graph_oracle import GraphOracle
from support.games import oracle_of, shootout


def covers(figure, truth):
    return figure.low <= truth <= figure.high


def test_jeffreys_interval():
    # Brown, Cai and DasGupta's limits for 2 of 10; an end of the range is always inside.
    figure = win_rate(2, 10)
    assert (figure.low, figure.high) == pytest.approx((0.044, 0.503), abs=5e-4)
    assert (win_rate(0, 10).low, win_rate(10, 10).high) == (0, 1)


@pytest.mark.medium
def test_intervals_cover_the_truth_95_times_in_100():
    rng, hits = np.random.default_rng(0), []
    for _ in range(600):
        low, high = (Rate.counted(rng.random(500) < rate) for rate in (0.2, 0.4))
        figures = (high.figure, skill_score(low, high), difference(high, low))
        hits.append([covers(*pair) for pair in zip(figures, (0.4, 0.5, 0.2), strict=True)])
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 3, abs=0.025)


def test_an_agent_that_never_wins_has_no_score():
    assert skill_score(Rate.exact(0.1), Rate.counted(np.zeros(50))) is None


def test_adjusted_scores_are_unbiased_whoever_errs():
    game = make_game("blackjack2")
    lineup = [load_policy(game, "oracle@0.8"), load_policy(game, "oracle@0.9")]
    played = play(prepare(game), lineup, 40_000, np.random.default_rng(0), oracle_of(game))
    assert played.adjusted.mean(axis=0) == pytest.approx(
        oracle_of(game).win_rates(lineup), abs=1e-3
    )
    assert played.adjusted.std() < played.outcomes.std() / 2


@pytest.mark.medium
def test_adjusted_intervals_cover_urs_exact_win_rate():
    game = make_game("ur", pieces=2)
    oracle, policy = oracle_of(game), load_policy(game, "hit")
    generic = GraphOracle(PreparedGame(game).listed())
    truth = generic.win_rates([policy, generic])[0]
    evaluator = Evaluator(prepare(game), 200, np.random.default_rng(0))
    figures = [evaluator.rate([policy, oracle], 0).figure for _ in range(40)]
    assert {figure.method for figure in figures} == {"oracle-adjusted"}
    assert sum(covers(figure, truth) for figure in figures) >= 34
    assert np.mean([figure.value for figure in figures]) == pytest.approx(truth, abs=0.004)


def test_a_policy_that_samples_its_actions_is_not_called_exact():
    rng = np.random.default_rng(0)

    def tossing(decisions):
        return rng.integers(2, size=len(decisions))

    results = [evaluate("blackjack", tossing, games=4000, seed=seed) for seed in range(20)]
    figures = [result.roles["player"]["agent"] for result in results]
    assert {figure.method for figure in figures} == {"oracle-adjusted"}
    assert sum(covers(figure, 127 / 672) for figure in figures) >= 17
    assert np.mean([figure.value for figure in figures]) == pytest.approx(127 / 672, abs=0.003)


def test_without_an_oracle_the_score_is_a_labelled_estimate():
    game = shootout(perfect_information=False)
    result = evaluate(game, {"first": lambda d: [0] * len(d)}, opponents="random")
    figures = result["roles"]["first"]
    # Always firing well against a random shot: p = 1/2 + (1/2)(5/8)p. At random: 8/13.
    assert covers(figures["agent"], 8 / 11)
    assert covers(figures["agent_skill"], 1 - 11 / 13)
    assert list(result["roles"]) == ["first"]
    assert "regret" not in figures
    assert "estimate" in result["notes"][0]
