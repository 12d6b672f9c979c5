from dataclasses import replace
from functools import cache

import pytest

from ludometer import CHANCE, OVER
from ludometer.figure import Figure, exact
from ludometer.measure.play_statistics.findings import check_for_flaws
from ludometer.measure.play_statistics.records import Option
from ludometer.measure.play_statistics.study import play_statistics
from ludometer.scale import WINS, scale_of
from support.games import Drawn, example, oracle_of, small_game
from support.race import Blindfolded, Race
from support.stalls import Farm, Stalls, solved


def checked(game):
    _, play, balance = solved(game)
    checks, findings = check_for_flaws(play, scale_of(game), True, *balance)
    return {check.kind: check for check in checks}, {one.kind: one for one in findings}


@pytest.mark.medium
def test_a_sound_game_is_clear():
    checks, _ = checked(Stalls())
    assert {"dominant_option", "uneven_deal"} <= checks.keys()
    assert {check.state for check in checks.values()} == {"clear"}


@pytest.mark.medium
def test_the_option_that_is_too_strong_is_named():
    finding = checked(Stalls(gallop=(8,)))[1]["dominant_option"]
    assert (finding.headline, finding.names) == ('"pick gallop" is too strong', ("pick gallop",))


@pytest.mark.medium
def test_of_two_vital_cards_the_one_that_pays_for_the_other_is_named():
    assert checked(Farm())[1]["dominant_option"].names == ("goose",)


@pytest.mark.medium
def test_the_only_way_to_score_is_not_named_for_that():
    check = checked(Farm(shed=(0, 0, 0), inn=(3, 0, 0)))[0]["dominant_option"]
    assert check.state == "clear"
    assert "both matter greatly" in check.tilt


@pytest.mark.medium
def test_the_uneven_deal_is_named():
    finding = checked(Stalls(champion=5))[1]["uneven_deal"]
    assert finding.headline.startswith('The deal is uneven: "Champion" is far better than')
    assert finding.names == ("rider 0 gets …", "rider 1 gets …")


@pytest.mark.medium
def test_an_uneven_deal_is_named_among_three_whose_equilibria_differ():
    def odds(chance):
        return CHANCE, [("first wins", chance), ("kingmaker", 1 - chance)]

    graph = {
        "deal": (CHANCE, [("elf", 0.5), ("orc", 0.5)]),
        "elf": (0, ["good odds", "kingmaker"]),
        "orc": (0, ["poor odds", "kingmaker"]),
        "good odds": odds(0.6),
        "poor odds": odds(0.1),
        "kingmaker": (0, ["second wins", "third wins"]),
    }
    roles = ["first", "second", "third"]
    graph |= {f"{role} wins": (OVER, [one == role for one in roles]) for role in roles}
    game = Drawn(graph, roles=roles, describe=lambda state, move: f"{state} {move}")
    _, play, balance = solved(game)
    findings = {one.kind: one for one in check_for_flaws(play, WINS, False, *balance)[1]}
    assert "wins 60%" in findings["uneven_deal"].detail
    assert findings["uneven_deal"].detail.endswith("Other ways to play well may differ.")


@pytest.mark.medium
def test_the_cards_of_a_short_game_are_no_uneven_deal():
    for game in (example("kuhn_poker.py:Kuhn"), small_game("blackjack")):
        assert "uneven_deal" not in checked(game)[0]


@pytest.mark.medium
def test_the_first_turns_roll_is_no_deal():
    _, play, (_, deals) = solved(example("pig.py:Pig", goal=10))
    assert deals[-1].result.value - deals[0].result.value > 0.2
    long = replace(play, moves=replace(play.moves, mean=exact(50)))
    assert "uneven_deal" not in [
        one.kind for one in check_for_flaws(long, WINS, True, [], deals)[0]
    ]


@cache
def duel():
    return solved(Race())[1]


def verdict(*costs, doubt=0.0, settled=True):
    figures = [Figure(c, c - doubt, c + doubt, "estimated") if doubt else exact(c) for c in costs]
    options = [Option("buy", f"card {n}", 1, None, one, "") for n, one in enumerate(figures)]
    play = replace(duel(), solved=not doubt)
    checks, _ = check_for_flaws(play, WINS, settled, options)
    return next((check for check in checks if check.kind == "dominant_option"), None)


@pytest.mark.parametrize(
    ("costs", "doubt", "state"),
    [
        ((0.26, 0.13, 0, 0), 0, "found"),
        ((0.25, 0.01, 0, 0), 0, "clear"),
        ((0.30, 0.25, 0, 0), 0, "clear"),
        ((0.49, 0.30, 0, 0), 0, "found"),  # nothing can cost twice 0.3
        ((0.5, 0.5, 0, 0), 0, "clear"),
        ((0.40, 0.05, 0, 0), 0.05, "found"),
        ((0.28, 0.05, 0, 0), 0.05, "unknown"),
        ((0.22, 0.05, 0, 0), 0.05, "unknown"),
        ((0.15, 0.05, 0, 0), 0.05, "clear"),
    ],
)
def test_an_option_dominates_if_its_ban_is_costly_and_dwarfs_the_rest(costs, doubt, state):
    assert verdict(*costs, doubt=doubt).state == state


def test_a_choice_of_three_is_not_checked():
    assert verdict(0.5, 0, 0) is None


def test_players_not_known_to_be_good_clear_no_option():
    assert verdict(0, 0, 0, 0, doubt=0.01, settled=None).state == "unknown"


def test_a_tilt_below_the_threshold_is_said_in_words():
    def seats(first):
        results = zip(duel().seats, (first, 1 - first), strict=True)
        play = replace(duel(), seats=[replace(seat, best=exact(own)) for seat, own in results])
        return next(c for c in check_for_flaws(play, WINS, True)[0] if c.kind == "unfair_seat")

    assert (seats(0.57).state, seats(0.51).tilt) == ("clear", "")
    assert '"red" wins 57% and "blue" 43%' in seats(0.57).tilt
    assert '"card 0" loses 20 wins in 100' in verdict(0.2, 0, 0, 0).tilt


@pytest.mark.parametrize(("chance", "dead"), [(0.77, True), (0.795, None), (0.8, False)])
def test_an_estimate_clears_no_action_merely_for_looking_nearly_best(chance, dead):
    graph = {
        "buy": (0, ["manor", "statue", "lost"]),
        "manor": (CHANCE, [("won", 0.8), ("lost", 0.2)]),
        "statue": (CHANCE, [("won", chance), ("lost", 1 - chance)]),
    }
    ends = {"won": (OVER, [1]), "lost": (OVER, [0])}
    oracle = oracle_of(Drawn(graph | ends, roles=["buyer"]))
    statue = play_statistics(Blindfolded(oracle), oracle, {}, 0.1, seed=0).actions[1]
    assert (statue.dead, statue.better) == (dead, None)


def test_an_estimate_spares_an_action_that_is_best_only_in_close_calls():
    def odds(chance):
        return CHANCE, [("won", chance), ("lost", 1 - chance)]

    graph = {
        "weather": (CHANCE, [("storm", 0.5), ("calm", 0.5)]),
        "storm": (0, ["good", "lost"]),
        "calm": (0, ["fair", "good"]),
    }
    ends = {"good": odds(0.8), "fair": odds(0.77), "won": (OVER, [1]), "lost": (OVER, [0])}
    oracle = oracle_of(Drawn(graph | ends, roles=["sailor"]))
    actions = play_statistics(Blindfolded(oracle), oracle, {}, 0.1, seed=0).actions
    assert [action.dead for action in actions] == [False, False]


@pytest.mark.parametrize(("castle", "names"), [(0.1, [("dragon",)]), (0.47, [])])
def test_a_card_that_is_vital_only_beside_another_is_not_the_one_named(castle, names):
    costs = {"castle": (0.5, castle), "dragon": (0.48, 0.48), "hut": (0, None), "pass": (0, None)}
    options = [
        Option("buy", name, 1, None, exact(cost), name, alone and exact(alone))
        for name, (cost, alone) in costs.items()
    ]
    assert [one.names for one in check_for_flaws(duel(), WINS, True, options)[1]] == names


def test_exact_costs_always_tell_and_two_vital_cards_are_both_mentioned():
    costs = {"castle": (0.5, 0.02), "dragon": (0.48, 0.1), "hut": (0, None), "pass": (0, None)}
    options = [
        Option("buy", name, 1, None, exact(cost), name, alone and exact(alone))
        for name, (cost, alone) in costs.items()
    ]
    check = check_for_flaws(duel(), WINS, True, options)[0][0]
    assert check.state == "clear"
    assert '"dragon" and "castle" both matter greatly' in check.tilt
