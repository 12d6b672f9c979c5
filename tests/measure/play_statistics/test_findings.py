from dataclasses import replace

import pytest

from ludometer import CHANCE, OVER, analyse
from ludometer.figure import Figure
from ludometer.measure.play_statistics.findings import find_flaws
from ludometer.measure.play_statistics.study import play_statistics
from ludometer.scale import scale_of
from support.games import example, oracle_of, small_game
from support.race import Race

FLAWED = {
    "unfair_seat": {"head_start": 2},
    "dead_action": {"stumble": True},
    "decided_early": {"goal": 30, "windfall": 5},
    "many_draws": {"draw_within": 2},
    "many_capped": {"goal": 4, "moves": 30, "max_moves": 7},
}


def flaws(game, settled=True):
    oracle = oracle_of(game)
    return find_flaws(play_statistics(oracle, oracle, {}, 0.1, seed=0), scale_of(game), settled)


@pytest.mark.parametrize(("kind", "flaw"), FLAWED.items())
def test_a_planted_flaw_gets_its_finding_and_no_other(kind, flaw):
    assert [finding.kind for finding in flaws(Race(**flaw))] == [kind]


def test_sound_games_get_none():
    for game in (Race(), Race(points=True), small_game("blackjack"), example("kuhn_poker.py:Kuhn")):
        assert flaws(game) == []


def test_a_finding_names_what_is_wrong():
    (seat,) = flaws(Race(head_start=2, points=True))
    assert '"red" is ahead of "blue"' in seat.headline
    assert "%" not in seat.detail
    (action,) = flaws(Race(stumble=True))
    assert action.headline == '"stumble" is never worth taking'


def test_random_players_are_said_to_hide_an_unfair_seat_only_if_they_do():
    oracle = oracle_of(game := Race(head_start=2))
    play = play_statistics(oracle, oracle, {}, 0.01, seed=0)

    def detail(wins, doubt):
        seats = [
            replace(seat, random=Figure(own, own - doubt, own + doubt, "sampled"))
            for seat, own in zip(play.seats, (wins, 1 - wins), strict=True)
        ]
        return find_flaws(replace(play, seats=seats), scale_of(game), True)[0].detail

    assert "show it too" in detail(0.8, 0.01)
    assert "shows less" in detail(0.5, 0.01)
    assert "andom players" not in detail(0.7, 0.2) + detail(0.595, 0)


class Bank:
    """Hold 1 to 4 coins, and win with 2. Bank them all, bank half, or stake them on a toss."""

    roles, num_actions, perfect_information = ("player",), 3, True

    def __init__(self, kept):
        self.kept = kept

    def start(self):
        return "deal", 0

    def mover(self, state):
        return {"choose": 0, "over": OVER}.get(state[0], CHANCE)

    def chances(self, state):
        return [(coins, 0.25) for coins in range(1, 5)]

    def actions(self, state):
        return range(3)

    def step(self, state, move):
        if state[0] != "choose":
            return "choose" if state[0] == "deal" else "over", move
        return ("toss", 0) if move == 2 else ("over", state[1] * self.kept[move])

    def outcome(self, state):
        return [state[1] >= 2]

    def observe(self, state, player):
        return [state[1]]

    def describe(self, state, move):
        return ("all", "half", "stake")[move] if state[0] == "choose" else "chance"


def test_an_action_that_at_best_ties_with_a_better_one_is_never_worth_taking():
    (half,) = flaws(Bank(kept=(1, 0.5)))
    assert half.headline == '"half" is never worth taking'
    assert '"all" was never worse than "half"' in half.detail
    assert flaws(Bank(kept=(1, 1))) == []


def test_players_with_more_to_learn_condemn_no_action():
    assert flaws(Race(stumble=True), settled=False) == []


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "flaw"), [*FLAWED.items(), (None, {})])
def test_the_same_is_found_without_the_oracle(kind, flaw, tmp_path):
    result = analyse(Race(**flaw), oracle=False, effort=0.05, out=tmp_path)
    assert [finding["kind"] for finding in result["findings"]] == ([kind] if kind else [])
