import numpy as np
import pytest

from ludometer import OVER, prepare
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate import evidence
from ludometer.estimate.budget import EstimateSettings
from ludometer.estimate.estimate import estimate
from ludometer.policy import random_policy
from ludometer.support.pool import Pool
from support.games import DUEL_ENDS, Drawn, shootout, small_game
from support.heist import Heist

EFFORT = 0.01


def unsolved(game):
    return prepare(game).without_oracle()


def holds(figure, truth):
    return figure.method == "estimated" and figure.low <= truth <= figure.high


def change_settings(patch, **changes):
    usual = EstimateSettings.of
    patch.setattr(EstimateSettings, "of", lambda game: usual(game).model_copy(update=changes))


def investigation(game):
    return evidence.Investigation(game, None, None, 0, None, None)


@pytest.fixture(scope="module", autouse=True)
def _no_clock_and_no_workers():
    """A busy machine would cut the steps, and workers take longer to start than these runs do."""
    with pytest.MonkeyPatch.context() as patch:
        change_settings(patch, run_seconds=1e9, match_seconds=1e9)
        patch.setattr(PreparedGame, "pool", lambda _: Pool(size=1))
        yield


@pytest.fixture(scope="module")
def duel(tmp_path_factory):
    return estimate(unsolved(shootout()), EFFORT, 0, tmp_path_factory.mktemp("duel"))


def test_a_duel_worked_out_by_hand(duel):
    """A random first player hits 3 times in 8, and so wins (3/8) / (1 - 5/8 × 1/2) = 6/11."""
    first, second = duel.roles["first"], duel.roles["second"]
    assert holds(first["optimal"], 2 / 3)
    assert holds(first["random"], 6 / 11)
    assert holds(first["skill"], 1 - (6 / 11) / (2 / 3))
    assert first["optimal"].high - first["optimal"].low < 0.3
    assert first["optimal"].low + second["optimal"].high == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize(("prize", "kind"), [((1, 0), "duel"), ((1, 1), "team")])
def test_a_game_that_random_play_always_draws_is_told_by_better_play(prize, kind):
    corridor = {step: (0, [step + 1, "drawn", "drawn", "drawn"]) for step in range(12)}
    game = unsolved(Drawn(corridor | {12: (OVER, prize), "drawn": (OVER, (0.5, 0.5))}))

    def onward(decisions):
        return np.zeros(len(decisions), int)

    assert investigation(game)._kind(onward) == kind


@pytest.mark.parametrize(
    ("endings", "kind", "allied"),
    [
        ([(1, 1, 0), (0, 0, 1)], "other", "ab"),
        ([(1, 0.9, 0), (0, 0, 1)], "other", "ab"),
        ([(0.4, 0.4, 0.6), (0.2, 0.2, 0.8), (0, 0, 1)], "other", "ab"),
        ([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.5, 0)], "other", ""),
        ([(0, 0, 1), (0, 0, 1)], "other", "abc"),
        ([(1, 1), (1, 0), (0, 0)], "other", "ab"),
        ([(1, 1), (0, 0)], "team", "ab"),
        ([(1, 0), (1, 0)], "duel", ""),
        ([(1,), (0,)], "team", ""),
    ],
)
def test_allies_are_those_not_seen_to_be_opposed(endings, kind, allied):
    tree = {"start": (0, list(range(len(endings))))} | dict(enumerate((OVER, e) for e in endings))
    game = unsolved(Drawn(tree, roles=tuple("abc"[: len(endings[0])])))
    found = investigation(game)._allied(kind, random_policy)
    assert found == list(allied)


@pytest.mark.medium
def test_a_team_has_one_optimal_result(tmp_path):
    """Each of two partners has one right move in two, and both must make it."""
    tree = {"one": (0, ["two", "lost"]), "two": (1, ["won", "lost"])}
    game = Drawn(tree | {"won": (OVER, (1, 1)), "lost": (OVER, (0, 0))})
    found = estimate(unsolved(game), EFFORT, 0, tmp_path)
    assert found.evidence["allied"] == ["first", "second"]
    assert found.roles["first"]["optimal"] == found.roles["second"]["optimal"]
    assert all(holds(f["optimal"], 1) and holds(f["random"], 0.5) for f in found.roles.values())
    assert not found.settled


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("guarded", [True, False])
def test_partners_with_unequal_shares_or_one_result(guarded, seed, tmp_path):
    game = Heist(guarded)
    found = estimate(unsolved(game), 0.25, seed, tmp_path)
    for role, (optimal, random) in game.exact().items():
        assert holds(found.roles[role]["optimal"], optimal), role
        assert holds(found.roles[role]["random"], random), role


@pytest.mark.medium
@pytest.mark.parametrize(("options", "optimal", "random"), [(2, 1, 0.5), (1, 1, 1)])
def test_a_role_that_never_has_a_choice_is_estimated(options, optimal, random, tmp_path):
    game = Drawn({"start": (0, ["first wins", "second wins"][:options]), **DUEL_ENDS})
    first = estimate(unsolved(game), EFFORT / 2, 0, tmp_path).roles["first"]
    assert holds(first["optimal"], optimal)
    assert holds(first["random"], random)


@pytest.mark.slow
def test_search_that_is_too_slow_is_left_out(duel, tmp_path, monkeypatch):
    change_settings(monkeypatch, lookahead_moves=1)
    found = estimate(unsolved(shootout()), EFFORT, 0, tmp_path)
    with_search, without = (set(e.evidence["roles"]["first"]["challengers"]) for e in (duel, found))
    assert with_search - without == {"td with lookahead"}
    assert holds(found.roles["first"]["optimal"], 2 / 3)


@pytest.mark.slow
def test_an_interrupted_estimate_carries_on_to_the_same_figures(duel, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(evidence.Investigation, "_fit_values", interrupt)
        with pytest.raises(KeyboardInterrupt):
            estimate(unsolved(shootout()), EFFORT, 0, tmp_path)
    trained = {file: file.stat().st_mtime_ns for file in tmp_path.glob("networks/*/*")}
    assert estimate(unsolved(shootout()), EFFORT, 0, tmp_path).roles == duel.roles
    assert trained
    assert trained == {file: file.stat().st_mtime_ns for file in trained}


@pytest.mark.slow
def test_more_effort_narrows_the_interval(tmp_path_factory):
    game, widths = unsolved(small_game("blackjack")), []
    for effort in (0.05, 0.2):
        skill = estimate(game, effort, 0, tmp_path_factory.mktemp("run")).roles["player"]["skill"]
        assert holds(skill, 1 - (127 / 672) / (89 / 210))
        widths.append(skill.high - skill.low)
    assert widths[1] < widths[0]
