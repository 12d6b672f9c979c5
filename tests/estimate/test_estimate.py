import json
from dataclasses import replace

import numpy as np
import pytest

from ludometer import CHANCE, OVER, analyse, evaluate, prepare
from ludometer.agents.search.searcher import BestFirst
from ludometer.batch import Batch
from ludometer.envs.engines.loop import LoopEngine
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.estimate import estimate
from ludometer.estimate.findings import role_figures
from ludometer.estimate.matches import Score
from ludometer.estimate.perfect import investigation
from ludometer.estimate.perfect.audit import Audit, audit
from ludometer.estimate.perfect.player import scores_in, self_play
from ludometer.estimate.perfect.weighing import Evidence, Seat, Weighing
from ludometer.estimate.recipe import Allowance
from ludometer.estimate.runs import Run
from ludometer.measure.intervals import estimated
from ludometer.scale import WINS
from ludometer.support.errors import InputError
from ludometer.support.pool import Pool
from support.games import DUEL_ENDS, Drawn, coin_toss, shootout
from support.heist import Heist
from support.search import pig

EFFORT = 0.001


def unsolved(game):
    return prepare(game).without_oracle()


def holds(figure, truth):
    return figure.low - 1e-9 <= truth <= figure.high + 1e-9


@pytest.fixture(scope="module", autouse=True)
def _no_clock_and_no_workers():
    """A busy machine would cut the steps, and workers take longer to start than these runs do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Allowance, "affordable", lambda allowance, _: allowance.count)
        patch.setattr(PreparedGame, "pool", lambda _: Pool(size=1))
        yield


class Call:
    """Name what is left of a face-up number after dividing by 3. `observe` forgets the number."""

    roles, num_actions, perfect_information = ("player",), 3, True

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, 0, 0, OVER)[len(state)]

    def draw(self, state, rng):
        return int(rng.integers(300))

    def actions(self, state):
        return range(3 if len(state) == 1 else 1)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return [state[0] % 3 == state[1]]

    def observe(self, state, player):
        return [len(state)]


@pytest.mark.medium
def test_a_duel_worked_out_by_hand(tmp_path):
    """A random first player hits 3 times in 8, and so wins (3/8) / (1 - 5/8 × 1/2) = 6/11."""
    found = estimate(unsolved(shootout()), EFFORT, 0, tmp_path)
    first = found.roles["first"]
    assert holds(first["optimal"], 2 / 3)
    assert holds(first["random"], 6 / 11)
    assert holds(first["skill"], 1 - (6 / 11) / (2 / 3))
    assert first["optimal"].high - first["optimal"].low < 0.3


@pytest.mark.medium
def test_a_forecast_is_withdrawn_if_a_players_own_strategy_beats_the_best(tmp_path, monkeypatch):
    def misled(*arguments):
        """A settled estimate whose best player only guesses."""
        found, third = estimate(*arguments), estimated(1 / 3, 0.32, 0.35)
        roles = {"player": role_figures(third, third, found.roles["player"]["random"])}
        assert found.settled
        return replace(found, roles=roles, best=found.quick)

    def knowing(decisions):
        return [state[0] % 3 if len(state) == 1 else 0 for state in decisions.states]

    monkeypatch.setattr("ludometer.estimate.estimate.estimate", misled)
    result = analyse(Call(), oracle=False, effort=EFFORT, players=[knowing], out=tmp_path)
    assert result["settled"] is False
    assert holds(result.roles["player"]["optimal"], 1)
    assert holds(result["play"]["seats"][0]["best"], 1)
    assert holds(result.roles["player"]["skill"], 2 / 3)
    assert "clear" not in [check["state"] for check in result["checks"]]
    assert "are a forecast" not in (page := (tmp_path / "report.html").read_text())
    assert "beaten by" in page.partition('id="unsettled"')[2].partition("</p>")[0]


@pytest.mark.medium
def test_the_folder_is_the_best_player_and_more_effort_carries_on(tmp_path, monkeypatch):
    game, trained, train = Call(), [], Run.train
    monkeypatch.setattr(Run, "train", lambda run, *rest: trained.append(run) or train(run, *rest))
    first = analyse(game, oracle=False, effort=EFFORT, out=tmp_path)
    assert first["settled"]
    assert first.roles["player"]["optimal"].value == 1
    assert holds(first.roles["player"]["skill"], 2 / 3)
    searching, bare = (
        evaluate(game, f"{tmp_path}{end}", opponents="random", games=60)
        .roles["player"]["agent"]
        .value
        for end in ("", ":search0")
    )
    assert bare < 0.6 < searching == 1

    again = analyse(game, oracle=False, effort=1.5 * EFFORT, out=tmp_path)
    assert again["config"]["effort"] == 1.5 * EFFORT
    assert [run.parent for run in trained] == [None, None, trained[0].folder, trained[1].folder]
    assert trained[2].stage.asked_steps == pytest.approx(trained[0].stage.asked_steps / 2, abs=2)
    assert json.loads((tmp_path / "result.json").read_text())["evidence"] == again["evidence"]
    with pytest.raises(InputError, match="other settings"):
        analyse(game, oracle=False, effort=EFFORT, out=tmp_path)


@pytest.mark.medium
def test_the_folder_of_a_solved_game_is_its_oracle(tmp_path):
    analyse(shootout(), effort=0.01, out=tmp_path)
    assert evaluate(shootout(), tmp_path).roles["first"]["regret"].value == pytest.approx(0)
    for other in (pig(10), Call(), coin_toss()):
        with pytest.raises(InputError, match="is an analysis of"):
            evaluate(other, tmp_path, opponents="random")


@pytest.mark.medium
@pytest.mark.usefixtures("_barely_trained")
def test_more_effort_after_an_interruption_solves_again_and_keeps_finished_runs(
    tmp_path, monkeypatch
):
    def interrupt(*_):
        raise KeyboardInterrupt

    game, tried, trained, train = shootout(), [], [], Run.train
    monkeypatch.setattr("ludometer.api.analyse._try_solving", lambda *_: tried.append(True))
    analyse(game, effort=0.002, out=tmp_path)
    monkeypatch.setattr(Run, "train", interrupt)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            analyse(game, effort=0.003, out=tmp_path)
    assert len(tried) == 2
    monkeypatch.setattr(Run, "train", lambda run, *rest: trained.append(run) or train(run, *rest))
    analyse(game, effort=0.004, out=tmp_path)
    assert len(tried) == 3
    assert [run.parent for run in trained] == sorted(tmp_path.glob("networks/effort=0.002/*"))


@pytest.mark.medium
def test_a_team_has_one_optimal_result(tmp_path):
    """Each of two partners has one right move in two, and both must make it."""
    tree = {"one": (0, ["two", "lost"]), "two": (1, ["won", "lost"])}
    game = Drawn(tree | {"won": (OVER, (1, 1)), "lost": (OVER, (0, 0))})
    found = estimate(unsolved(game), EFFORT, 0, tmp_path)
    assert found.roles["first"]["optimal"] == found.roles["second"]["optimal"]
    assert all(holds(f["optimal"], 1) and holds(f["random"], 0.5) for f in found.roles.values())


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("guarded", [True, False])
def test_partners_with_unequal_shares_or_one_result(guarded, seed, tmp_path):
    game = Heist(guarded)
    found = estimate(unsolved(game), 0.05, seed, tmp_path)
    for role, (optimal, random) in game.exact().items():
        assert holds(found.roles[role]["optimal"], optimal), role
        assert holds(found.roles[role]["random"], random), role


@pytest.mark.medium
def test_a_role_that_never_has_a_choice_is_estimated(tmp_path):
    game = Drawn({"start": (0, ["first wins"]), **DUEL_ENDS})
    first = estimate(unsolved(game), EFFORT / 2, 0, tmp_path).roles["first"]
    assert holds(first["optimal"], 1)
    assert holds(first["random"], 1)


@pytest.mark.slow
def test_an_interrupted_estimate_carries_on_to_the_same_figures(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    whole, folder = estimate(unsolved(pig(10)), EFFORT, 0, tmp_path / "whole"), tmp_path / "broken"
    with monkeypatch.context() as patch:
        patch.setattr(investigation._Study, "floor", interrupt)
        with pytest.raises(KeyboardInterrupt):
            estimate(unsolved(pig(10)), EFFORT, 0, folder)
    trained = {file: file.stat().st_mtime_ns for file in folder.glob("networks/*/*/*")}
    assert estimate(unsolved(pig(10)), EFFORT, 0, folder).roles == whole.roles
    assert trained
    assert trained == {file: file.stat().st_mtime_ns for file in trained}


def lock(length, opened, jammed):
    """The first player must take the first of four actions so many times in a row."""
    return {at: (0, [at + 1 if at + 1 < length else opened, *[jammed] * 3]) for at in range(length)}


class Safe:
    """The first player wins by dialling the 20 bits of a face-up number, which `observe` omits."""

    roles, num_actions, perfect_information = ("first", "second"), 2, True

    def start(self):
        return 0

    def mover(self, state):
        return {0: CHANCE, 1: OVER, -1: OVER}.get(state, 0)

    def draw(self, state, rng):
        return int(rng.integers(2**20))

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        if not state:
            return 2**20 + move
        # After a wrong bit it is negative, and goes on to the end all the same.
        return abs(state) // 2 * (1 if state > 0 and move == state % 2 else -1)

    def outcome(self, state):
        return [state == 1, state != 1]

    def observe(self, state, player):
        return [0]


@pytest.fixture
def _barely_trained(monkeypatch):
    """So that search does all the work."""
    read = investigation.read_config
    quick = {"fewest_envs": 512, "run": {"count": 2048, "seconds": 1}, "match_share": 1}
    quick |= {"audit_share": 1, "random_share": 1, "games": 400, "fewest_games": 1}
    monkeypatch.setattr(investigation, "read_config", lambda name: read(name) | quick)


@pytest.mark.medium
@pytest.mark.usefixtures("_barely_trained")
def test_rivals_who_both_lose_at_random_are_no_team(tmp_path):
    toss = (CHANCE, [("first wins", 0.8), ("second wins", 0.2)])
    game = Drawn(lock(6, "toss", "jammed") | {"toss": toss, "jammed": (OVER, (0, 0))} | DUEL_ENDS)
    found = estimate(unsolved(game), 1, 0, tmp_path)
    assert found.evidence["kind"] == "other"
    assert holds(found.roles["first"]["optimal"], 0.8)


@pytest.mark.slow
@pytest.mark.usefixtures("_barely_trained")
def test_a_random_player_meets_the_search_that_was_audited(tmp_path, monkeypatch):
    monkeypatch.setattr(investigation._Study, "affordable_nodes", lambda _: 128)
    found = estimate(unsolved(Safe()), 1, 0, tmp_path)
    assert holds(found.roles["first"]["optimal"], 1)
    assert holds(found.roles["second"]["random"], 0)
    assert found.roles["second"]["random"].high < 0.1


@pytest.mark.medium
@pytest.mark.usefixtures("_barely_trained")
def test_every_seat_of_a_shared_role_is_audited(tmp_path):
    """Only the second seat ever chooses."""
    tree = {"start": (1, ["first wins", "toss"]), "toss": coin_toss().graph["toss"]}
    found = estimate(unsolved(Drawn(tree | DUEL_ENDS, roles=("one", "one"))), 1, 0, tmp_path)
    assert found.evidence["roles"]["one"]["audit"]["audited"] > 0


@pytest.mark.slow
@pytest.mark.usefixtures("_barely_trained")
def test_an_estimate_whose_games_are_often_stopped_does_not_settle(tmp_path):
    """To keep trying is a sure win, but takes far longer than any random game."""
    tree = {"start": (0, ["safe", "try"]), "try": (CHANCE, [("won", 0.004), ("start", 0.996)])}
    game = Drawn(tree | {"safe": (OVER, [0.8]), "won": (OVER, [1])}, roles=("player",))
    found = estimate(unsolved(game), 1, 0, tmp_path)
    assert holds(found.roles["player"]["optimal"], 1)
    assert found.settled is None


def noisy(oracle, size, seed=0):
    errors = np.random.default_rng(seed).normal(0, size, len(oracle.engine.graph.states))
    return lambda codes, _: oracle.values(codes) + errors[codes, None] * [1, -1]


@pytest.mark.medium
def test_luck_is_taken_out_without_bias_however_wrong_the_values_are():
    game = prepare(pig(12))
    player = BestFirst(game.engine, noisy(game.oracle, 0.03), 0, merges=False)
    truth = evaluate(game, player, opponents=player).roles["first"]["agent"]
    games = self_play(player, 10**7, 4000, 1000, np.random.default_rng(1))
    score, _ = scores_in([games], WINS)
    assert truth.method == "exact"
    assert holds(score, truth.value)
    assert score.high - score.low < 0.01  # counting wins would give 0.03


@pytest.mark.medium
def test_an_audit_that_sees_every_end_measures_the_true_regret():
    """The network takes a toss for a sure thing, and so gives up 0.7 − 0.5 in half of all games."""
    tree = {
        "start": (CHANCE, [("choice", 0.5), ("won", 0.5)]),
        "choice": (0, ["toss", "safe"]),
        "toss": (CHANCE, [("won", 0.5), ("lost", 0.5)]),
        **{name: (OVER, (result,)) for name, result in {"won": 1, "lost": 0, "safe": 0.7}.items()},
    }

    def hopeful(codes, _):
        return np.ones((len(codes), 1))

    player = BestFirst(prepare(Drawn(tree, roles=("player",))).engine, hopeful, 0, merges=False)
    found = audit(player, [hopeful] * 2, 0, 10**5, 1000, np.random.default_rng(0))
    assert (found.finished, found.disagreement, found.surprise) == (1, 0, 0)
    assert found.search_gain == pytest.approx(0.1, abs=0.015)


@pytest.mark.slow
@pytest.mark.usefixtures("_barely_trained")
def test_a_player_who_goes_in_circles_does_not_hold_up_training(tmp_path, monkeypatch):
    """A blind network takes the first action for ever, and the second player never gets to move."""
    step = Batch.step

    def counted(batch, rows, actions):
        step(batch, rows, actions)
        assert batch.lengths.max() < 10_000

    monkeypatch.setattr(Batch, "step", counted)
    game = Drawn({"start": (0, ["start", "first wins"]), **DUEL_ENDS}, observe=lambda *_: [0])
    assert holds(estimate(unsolved(game), 1, 0, tmp_path).roles["first"]["optimal"], 1)


class Corridor:
    """Any 16 choices lead to a draw. Only the last few can be searched to the end."""

    roles, num_actions, perfect_information = ("player",), 2, True

    def start(self):
        return 1

    def mover(self, state):
        return OVER if state >= 2**16 else 0

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        return 2 * state + move

    def outcome(self, state):
        return [0.5]

    def observe(self, state, player):
        return [0]


def test_an_audit_that_met_only_endgames_has_not_seen_every_end(monkeypatch):
    def halves(codes, _):
        return np.full((len(codes), 1), 0.5)

    engine = LoopEngine(Corridor())
    codes, is_first = engine.encode([2**15] * 99 + [1]), np.arange(100) == 99
    met = codes, np.zeros(100, int), is_first, 1
    monkeypatch.setattr("ludometer.estimate.perfect.audit._choices", lambda *_: met)
    player = BestFirst(engine, halves, 0, merges=False)
    assert audit(player, [halves] * 2, 0, 1, 100, np.random.default_rng(0)).finished < 1


SEAT = Seat(
    Score(0.52, 0.516, 0.524, 0.5),
    Audit(0.004, 0.003, 0.005, choices=50, audited=900, finished=0.1),
    [Score(0.02, 0.018, 0.022, 0.14), Score(0.024, 0.022, 0.026, 0.15)],
)
OTHER = replace(SEAT, level=Score(0.48, 0.476, 0.484, 0.5))
DUEL = Evidence("duel", 2, True, True, 10**7, 32, 2000, {"first": SEAT, "second": OTHER})


def test_the_worked_example_of_the_docs():
    weighing = Weighing(DUEL, {})
    first = weighing.roles["first"]
    assert (first["optimal"].low, first["optimal"].high) == pytest.approx((0.513, 0.527), abs=5e-4)
    assert (first["random"].low, first["random"].high) == pytest.approx((0.016, 0.028), abs=1e-4)
    assert (first["skill"].low, first["skill"].high) == pytest.approx((0.945, 0.970), abs=1e-3)
    assert weighing.settled


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"has_luck": False}, "only a proof"),
        ({"roles": {"first": replace(SEAT, floors=[SEAT.level])}}, "Luck and failure"),
    ],
)
def test_the_range_is_left_open_where_nothing_limits_it(changes, reason):
    weighing = Weighing(replace(DUEL, **changes), {})
    assert reason in weighing.why_open
    assert weighing.settled is None
    assert (weighing.roles["first"]["optimal"].low, weighing.roles["first"]["optimal"].high) == (
        0,
        1,
    )


def reach_above_the_level(evidence):
    return Weighing(evidence, {}).roles["first"]["optimal"].high - SEAT.level.high


def test_errors_undo_each_other_only_between_like_seats_that_both_err():
    flawless = replace(OTHER, audit=Audit(0, 0, 0, choices=50, audited=900, finished=0.1))
    lopsided = replace(DUEL, roles={"first": SEAT, "second": flawless})
    assert reach_above_the_level(replace(DUEL, seats_are_alike=False)) == pytest.approx(0.024)
    assert reach_above_the_level(lopsided) == pytest.approx(0.024)


def test_less_is_undone_in_an_uneven_duel():
    behind = replace(OTHER, level=Score(0.02, 0.016, 0.024, 0.5))
    uneven = replace(DUEL, roles={"first": SEAT, "second": behind})
    assert reach_above_the_level(uneven) == pytest.approx(0.55 * 0.024)


def test_a_hasty_run_gets_a_wider_range():
    hasty = reach_above_the_level(replace(DUEL, steps=50_000))
    assert hasty == pytest.approx(4 * reach_above_the_level(DUEL))


def test_a_proof_closes_an_open_range():
    optimal = Weighing(replace(DUEL, has_luck=False), {"first": (0.5, 1)}).roles["first"]["optimal"]
    assert (optimal.low, optimal.high, optimal.method) == (0.5, 1, "bounded")


def test_a_network_that_is_often_surprised_does_not_settle():
    blind = replace(SEAT, audit=replace(SEAT.audit, surprise=0.25))
    weighing = Weighing(Evidence("team", 1, True, True, 10**7, 1, 2000, {"player": blind}), {})
    assert weighing.settled is False
    assert weighing.roles["player"]["optimal"].high == 1
