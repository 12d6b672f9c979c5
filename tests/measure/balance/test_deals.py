import pytest

from ludometer import CHANCE
from ludometer.measure.balance import deals
from support.games import DUEL_ENDS, Drawn, example
from support.stalls import Stalls, solved


def results(found, event):
    return {deal.outcome: deal for deal in found if deal.event == event}


def test_a_deal_is_worth_its_mean_value_to_the_seat_that_gets_it():
    oracle, _, (_, found) = solved(game := Stalls(champion=4))

    def value(first, second):
        state = game.step(game.step(game.start(), first), second)
        return oracle.values(oracle.engine.encode([state]))[0]

    # The rules count riders from 0, and seats are named from 1.
    second = results(found, "rider 1 gets …")
    assert list(second) == ["Old Grey", "Bay", "Champion"]
    for horse, deal in enumerate(second.values()):
        assert (deal.seat, deal.routine, deal.result.method) == ("rider 2", False, "exact")
        assert deal.chance.value == pytest.approx(1 / 3)
        assert deal.result.value == pytest.approx(sum(value(h, horse)[1] for h in range(3)) / 3)
    assert {deal.seat for deal in results(found, "rider 0 gets …").values()} == {"rider 1"}
    assert all(deal.routine for deal in found if deal.event.startswith("stall"))


@pytest.mark.medium
def test_a_deal_too_wide_to_follow_is_sampled_and_agrees(monkeypatch):
    exact = solved(Stalls(champion=4))[2].deals
    monkeypatch.setattr("ludometer.measure.balance.study.solved_deals", lambda *_: None)
    sampled = solved(Stalls(champion=4))[2].deals
    assert [(d.event, d.outcome, d.seat) for d in sampled] == [
        (d.event, d.outcome, d.seat) for d in exact
    ]
    for one, truth in zip(sampled, exact, strict=True):
        assert one.result.method == "sampled"
        assert abs(one.result.value - truth.result.value) < one.result.high - one.result.low < 0.3
        assert one.chance.value == pytest.approx(truth.chance.value, abs=0.05)


@pytest.mark.medium
def test_a_secret_card_concerns_the_player_who_sees_it():
    found = solved(example("kuhn_poker.py:Kuhn"))[2].deals
    assert [deal.seat for deal in found] == ["first"] * 3 + ["second"] * 3
    assert all(deal.routine for deal in found)
    # Kuhn's value for the first player is -1/18.
    assert sum(deal.result.value for deal in found[:3]) / 3 == pytest.approx(-1 / 18)


@pytest.mark.parametrize("describe", [lambda _, move: ["on"][move], lambda *_: "a card is dealt"])
def test_a_describe_that_does_not_name_chance_still_tells_outcomes_apart(describe):
    graph = {
        "deal": (CHANCE, [("good", 0.25), ("bad", 0.75)]),
        "good": (0, ["first wins"]),
        "bad": (0, ["second wins"]),
    }
    found = solved(Drawn(graph | DUEL_ENDS, describe=describe))[2].deals
    assert [(deal.chance.value, deal.result.value) for deal in found] == [(0.25, 1), (0.75, 0)]


def test_chance_that_goes_round_in_circles_is_followed_while_it_is_likely():
    graph = {"roll": (CHANCE, [("roll", 0.3), ("go", 0.7)]), "go": (0, ["first wins"])}
    oracle = solved(game := Drawn(graph | DUEL_ENDS))[0]
    assert len({deal.event for deal in deals.solved_deals(oracle, deals.Pilot.of(game))}) == 2
