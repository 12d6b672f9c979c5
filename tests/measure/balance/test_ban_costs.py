import numpy as np
import pytest

from ludometer import CHANCE, OVER
from ludometer.batch import Batch
from ludometer.envs.engines.loop import LoopEngine
from ludometer.measure.balance import study
from ludometer.measure.balance.bans import BannedEngine, Menu
from ludometer.measure.balance.findings import tried_apart
from ludometer.measure.matches import play_batch
from ludometer.policy import random_policy
from ludometer.scale import scale_of
from ludometer.support.pool import Pool
from support.games import Drawn, example, oracle_of, shootout
from support.race import Blindfolded, BruteForce, Race
from support.stalls import Farm, Stalls, Without, solved


def by_solving(game, name, seats):
    """The ban's cost, from rules that were rewritten to have it."""
    free = oracle_of(game).optimal()
    losses = [free[seat] - oracle_of(Without(game, seat, name)).optimal()[seat] for seat in seats]
    return np.mean(losses)


def test_costs_are_those_of_expectimax_on_the_restricted_game():
    def first(game):
        return BruteForce(game).value(game.start())

    game = Race(stumble=True, points=True)
    options = solved(game)[2].options
    assert [option.option for option in options] == ["walk", "leap", "stumble"]
    for option in options:
        own, rivals = (first(Without(game, seat, option.option)) for seat in (0, 1))
        assert option.ban_cost.method == "exact"
        assert option.ban_cost.value == pytest.approx((rivals - own) / 2, abs=1e-12)
    assert options[0].ban_cost.value > 0 == options[2].ban_cost.value


@pytest.mark.medium
def test_an_option_goes_by_its_name_wherever_it_lies():
    options = solved(game := Stalls())[2].options
    assert {(one.choice, one.option) for one in options} == {
        ("pick", f"pick {die}") for die in ("walk", "trot", "canter", "gallop")
    }
    for option in options:
        assert option.ban_cost.value == pytest.approx(by_solving(game, option.option, (0, 1)))


@pytest.mark.medium
def test_with_hidden_cards_the_restricted_game_gets_an_equilibrium_of_its_own():
    options = solved(game := example("kuhn_poker.py:Kuhn"))[2].options
    assert len({option.choice for option in options}) == 2
    for option in options:
        chips = 4 * by_solving(game, option.option, (0, 1))
        assert option.ban_cost.value == pytest.approx(chips, abs=1e-7)


@pytest.mark.medium
def test_two_vital_options_are_each_solved_without_the_other():
    game = Farm()
    options = {one.option: one for one in solved(game)[2].options}
    for name, other in (("goose", "palace"), ("palace", "goose")):
        without = Without(Without(game, 0, other), 1, other)
        assert options[name].alone.method == "exact"
        assert options[name].alone.value == pytest.approx(by_solving(without, name, (0, 1)))
    assert options["inn"].alone is None


@pytest.mark.medium
def test_two_vital_options_of_a_game_too_large_to_solve_again_are_screened_apart(monkeypatch):
    monkeypatch.setattr("ludometer.measure.balance.solved._MOST_EDGES", 0)
    options = {one.option: one for one in solved(Farm())[2].options}
    assert options["goose"].alone.low > options["palace"].alone.high
    assert options["palace"].ban_cost.high == 0.5  # all the wins that a seat has on average


def test_the_mean_is_over_the_seats_that_are_offered_an_option():
    graph = {
        "start": (0, ["reply", "second wins", "toss"]),
        "reply": (1, ["first wins", "first wins"]),
        "toss": (CHANCE, [("first wins", 0.75), ("second wins", 0.25)]),
        "first wins": (OVER, (1, 0)),
        "second wins": (OVER, (0, 1)),
    }
    game = Drawn(graph, describe=lambda state, move: f"{state} {move}")
    costs = {option.option: option.ban_cost.value for option in solved(game)[2].options}
    assert costs == {"start 0": 0.25, "start 1": 0, "start 2": 0, "reply 0": 0, "reply 1": 0}


def test_a_game_with_cycles_is_solved_again():
    # Firing badly, the first wins 2 in 5 and the second 1 in 5, against 2 in 3 and 1 in 3.
    well, badly = solved(shootout())[2].options
    assert (well.ban_cost.value, badly.ban_cost.value) == (pytest.approx(0.2), 0)


def test_a_ban_that_leaves_no_way_to_finish_costs_everything():
    game = Drawn({"wait": (0, ["wait", "won"]), "won": (OVER, [1])}, roles=["player"], max_moves=3)
    assert [option.ban_cost.value for option in solved(game)[2].options] == [0, 1]


def test_a_banned_engine_denies_the_option_to_one_seat_alone():
    _, play, _ = solved(game := Stalls())
    names, taken = [action.name for action in play.actions], set()
    engine = BannedEngine(LoopEngine(game), Menu(play.actions, 2), 1, names.index("pick trot"))

    def note(rows, decisions, actions):
        moves = map(game.describe, decisions.states, actions)
        taken.update(zip(decisions.players.tolist(), moves, strict=True))

    rng = np.random.default_rng(0)
    play_batch(Batch(engine, 50, rng), random_policy, rng, note)
    assert {(seat, name) for seat in (0, 1) for name in names} - taken == {(1, "pick trot")}


def holds(figure, truth):
    return figure.method == "estimated" and figure.low <= truth.value <= figure.high


@pytest.mark.medium
def test_what_is_too_costly_to_solve_again_is_measured_and_the_costliest_is_solved(monkeypatch):
    oracle, play, exact = solved(Stalls(gallop=(0, 4, 7)))
    restricted = study.RestrictedGames.within(60, oracle, Menu(play.actions, 2))
    monkeypatch.setattr("ludometer.measure.balance.solved._SECONDS_PER_NAME", 0)
    monkeypatch.setattr(study, "_SECONDS_TO_SOLVE", 1.5 * restricted.seconds[0])
    found = study.solved_balance(oracle, play, 0.2, seed=0)
    for option, truth in zip(found.options, exact.options, strict=True):
        is_costliest = option.option == "pick gallop"
        assert option == truth if is_costliest else holds(option.ban_cost, truth.ban_cost)


@pytest.mark.medium
def test_an_estimate_is_of_players_who_have_adapted():
    """The best plan needs a key that is useless alone, so a player who does not adapt loses all."""
    graph = {
        "plan": (0, ["door", "window"]),
        "door": (0, ["lost", "lost", "won"]),
        "window": (CHANCE, [("won", 0.8), ("lost", 0.2)]),
        "won": (OVER, [1]),
        "lost": (OVER, [0]),
    }
    game = Drawn(graph, roles=["thief"], describe=lambda state, move: f"{state} {move}")
    oracle, play, exact = solved(game)

    def adapt(engine, share, seed):
        is_locked = not engine.masks(engine.encode(["door"]))[0, 2]

        def policy(decisions):
            return np.where(decisions.masks[:, 0] & decisions.masks[:, 1], is_locked, 1).astype(int)

        return policy

    quick, optimal = study._WithinMasks(oracle), {"thief": oracle.ceiling(0)}
    found = study.estimated_balance(
        Blindfolded(oracle), quick, adapt, optimal, play, 0.5, 0, Pool(size=1)
    )
    truths = {option.option: option.ban_cost for option in exact.options}
    costs = {option.option: option.ban_cost for option in found.options}
    assert truths["door 2"].value == pytest.approx(0.2)
    assert costs["door 2"].value == pytest.approx(0.2, abs=0.03)
    assert all(holds(costs[name], truth) for name, truth in truths.items())


def test_a_weak_network_beside_a_good_estimate_rules_out_no_cost():
    graph = {"plan": (0, ["lost", "won"]), "won": (OVER, [1]), "lost": (OVER, [0])}
    oracle, play, exact = solved(Drawn(graph, roles=["player"]))

    def weak(decisions):
        return decisions.masks.argmax(axis=1)

    optimal = {"player": oracle.ceiling(0)}
    found = study.estimated_balance(
        Blindfolded(oracle), weak, lambda *_: weak, optimal, play, 0.01, 0, Pool(size=1)
    )
    assert holds(found.options[1].ban_cost, exact.options[1].ban_cost)


def test_a_weak_network_beside_a_good_estimate_misreports_no_deal():
    ends = {"won": (OVER, [1]), "lost": (OVER, [0])}
    plans = {"easy": (0, ["lost", "won"]), "hard": (0, ["lost", "won", "lost"])}
    deal = {"deal": (CHANCE, [("easy", 0.5), ("hard", 0.5)])}
    oracle, play, _ = solved(Drawn(deal | plans | ends, roles=["player"]))

    def weak(decisions):
        return decisions.masks.argmax(axis=1)

    optimal = {"player": oracle.ceiling(0)}
    found = study.estimated_balance(
        Blindfolded(oracle), weak, lambda *_: weak, optimal, play, 0.01, 0, Pool(size=1)
    )
    assert [deal.result.high for deal in found.deals] == [1, 1]


@pytest.mark.medium
def test_an_estimate_tries_two_vital_options_apart():
    oracle, play, _ = solved(Farm())
    quick, optimal = study._WithinMasks(oracle), {"first": oracle.ceiling(0)}
    found = study.estimated_balance(
        Blindfolded(oracle), quick, lambda *_: quick, optimal, play, 0.1, 0, Pool(size=1)
    )
    alone = {one.option: one.alone for one in found.options if one.alone}
    assert alone.keys() == {"goose", "palace"}
    assert alone["goose"].low > alone["palace"].high
    assert all(0 <= cost.low < cost.high <= 0.5 for cost in alone.values())
    tried = [one for one in found.options if one.alone]
    assert "have not adapted" in tried_apart(*tried, scale_of(Farm()))


@pytest.mark.medium
def test_what_training_spoils_is_not_charged_to_a_lone_players_ban():
    oracle, play, exact = solved(example("chance_box.py:ChanceBox"))
    players = study._WithinMasks(oracle), lambda *_: random_policy
    found = study.estimated_balance(Blindfolded(oracle), *players, {}, play, 0.05, 0, Pool(size=1))
    spoilt = {one.action: one.ban_cost for one in found.options}
    worst = max(exact.options, key=lambda one: one.ban_cost.value)
    assert spoilt[worst.action].low <= worst.ban_cost.value <= spoilt[worst.action].high
