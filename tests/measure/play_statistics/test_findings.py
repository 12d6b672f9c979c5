from dataclasses import replace

import pytest

from ludometer import CHANCE, OVER, analyse
from ludometer.figure import Figure
from ludometer.measure.intervals import estimated
from ludometer.measure.play_statistics.findings import check_for_flaws
from ludometer.measure.play_statistics.study import play_statistics
from ludometer.rules import Rules, slot
from ludometer.scale import scale_of
from support.games import DUEL_ENDS, Drawn, example, oracle_of, small_game
from support.race import Blindfolded, Race

FLAWED = {
    "unfair_seat": {"head_start": 2},
    "dead_action": {"stumble": True},
    "decided_early": {"goal": 30, "windfall": 5},
    "many_draws": {"draw_within": 2},
    "many_capped": {"goal": 4, "moves": 30, "max_moves": 7},
}


def checked(game, settled=True, effort=0.01, seed=0, solved=True):
    oracle = oracle_of(game)
    play = play_statistics(oracle if solved else Blindfolded(oracle), oracle, {}, effort, seed)
    return check_for_flaws(play, scale_of(game), settled)


def flaws(game, **how):
    return checked(game, **how)[1]


def states(game, **how):
    return {check.kind: check.state for check in checked(game, **how)[0]}


@pytest.mark.parametrize(("kind", "flaw"), FLAWED.items())
def test_a_planted_flaw_gets_its_finding_and_no_other(kind, flaw):
    assert [finding.kind for finding in flaws(Race(**flaw))] == [kind]


def test_sound_games_are_clear():
    for game in (Race(), Race(points=True), small_game("blackjack"), example("kuhn_poker.py:Kuhn")):
        assert set(states(game).values()) == {"clear"}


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
        return check_for_flaws(replace(play, seats=seats), scale_of(game), True)[1][0].detail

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
    assert '"all" is never worse than "half"' in half.detail
    assert flaws(Bank(kept=(1, 1))) == []


@pytest.mark.parametrize("settled", [False, None])
@pytest.mark.parametrize("flaw", [{}, {"head_start": 2, "stumble": True, "draw_within": 2}])
def test_players_not_known_to_be_good_neither_find_nor_clear(flaw, settled):
    assert set(states(Race(**flaw), settled=settled, solved=False).values()) == {"unknown"}


@pytest.mark.medium
@pytest.mark.parametrize(("kind", "flaw"), FLAWED.items())
def test_too_few_games_never_clear_a_flaw_that_enough_find(kind, flaw):
    assert states(Race(**flaw), solved=False, effort=0.001)[kind] != "clear"
    assert states(Race(**flaw), solved=False, effort=0.2)[kind] == "found"


def test_an_action_seldom_on_offer_is_not_cleared():
    graph = {"deal": (CHANCE, [("rare", 0.05), ("second wins", 0.95)]), **DUEL_ENDS}
    game = Drawn(graph | {"rare": (0, ["first wins", "second wins"])})
    assert states(game, solved=False)["dead_action"] == "unknown"


def flood(chance):
    """The second action is right only in a flood, and the third is offered only then."""
    graph = {
        "weather": (CHANCE, [("dry", 1 - chance), ("flood", chance)]),
        "dry": (0, ["won", "lost"]),
        "flood": (0, ["lost", "won", "lost"]),
    }
    return Drawn(graph | {"won": (OVER, [1]), "lost": (OVER, [0])}, roles=["farmer"])


@pytest.mark.parametrize("few_offers", [0, 100])
def test_a_solved_games_actions_are_judged_in_positions_too_rare_to_meet(few_offers, monkeypatch):
    monkeypatch.setattr("ludometer.measure.play_statistics.study._FEW_OFFERS", few_offers)
    assert [flaw.headline for flaw in flaws(flood(1e-9))] == ['"move 2" is never worth taking']


def test_a_game_too_large_to_judge_whole_condemns_no_action(monkeypatch):
    for limit in ("_FEW_OFFERS", "_MOST_OFFERS"):
        monkeypatch.setattr(f"ludometer.measure.play_statistics.study.{limit}", 0)
    assert states(flood(1e-9))["dead_action"] == "unknown"
    assert states(Race())["dead_action"] == "clear"


def test_ur_is_cleared_by_examples_and_nothing_sampled_is_claimed_of_it():
    oracle = oracle_of(game := small_game("ur"))
    play = play_statistics(oracle, oracle, {}, 0.05, seed=0)
    assert {check.state for check in check_for_flaws(play, scale_of(game), True)[0]} == {"clear"}
    drawn = replace(play, draws=Figure(0.5, 0.4, 0.6, "sampled"))
    checks, found = check_for_flaws(drawn, scale_of(game), True)
    assert (found, [one.kind for one in checks if one.state != "clear"]) == ([], ["many_draws"])


@pytest.mark.parametrize(("chance", "state"), [(0.25, "clear"), (0.2501, "found")])
def test_a_solved_games_draws_are_counted_exactly(chance, state):
    ends = [("draw", chance), ("first wins", (1 - chance) / 2), ("second wins", (1 - chance) / 2)]
    game = Drawn({"toss": (CHANCE, ends), "draw": (OVER, (0.5, 0.5)), **DUEL_ENDS})
    assert {states(game, seed=seed)["many_draws"] for seed in range(3)} == {state}


def test_close_scores_within_wide_bounds_are_no_draws():
    ends = {"one": (OVER, (1, 0)), "other": (OVER, (0, 1)), "jackpot": (OVER, (1e8, 0))}
    chances = [("one", 0.5), ("other", 0.5 - 1e-9), ("jackpot", 1e-9)]
    game = Drawn({"toss": (CHANCE, chances), **ends}, outcome_bounds=(0, 1e8))
    assert states(game)["many_draws"] == states(game, solved=False)["many_draws"] == "clear"


class Ladder:
    """Climb every rung to win, or jump off."""

    roles, num_actions, perfect_information, rungs = ("climber",), 2, True, 60

    def start(self):
        return 0

    def mover(self, state):
        return 0 if 0 <= state < self.rungs else OVER

    def actions(self, state):
        return 0, 1

    def step(self, state, move):
        return -1 if move else state + 1

    def outcome(self, state):
        return [state > 0]

    def observe(self, state, player):
        return [state]


@pytest.mark.parametrize("too_long_to_watch", [False, True])
def test_a_long_win_is_not_an_unfinished_game(too_long_to_watch, monkeypatch):
    monkeypatch.setattr("ludometer.measure.play_statistics.study.USUAL_SOLVED_MOVES", 1)
    monkeypatch.setattr("ludometer.batch._SPARE_MOVES", 0)
    if too_long_to_watch:
        monkeypatch.setattr("ludometer.batch.SAFETY_CAP", 50)
    oracle = oracle_of(game := Ladder())
    play = play_statistics(oracle, oracle, {}, 0.001, seed=0)
    assert (play.capped.high, play.moves.mean.low) == (0, 60)
    assert play.upsets[-1].rate.low == 0
    assert [flaw.kind for flaw in check_for_flaws(play, scale_of(game), True)[1]] == ["dead_action"]


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "flaw"), [*FLAWED.items(), (None, {})])
def test_the_same_is_found_without_the_oracle(kind, flaw, tmp_path):
    result = analyse(Race(**flaw), oracle=False, effort=0.05, out=tmp_path)
    expected = [kind] if kind and result["settled"] else []
    assert [finding["kind"] for finding in result["findings"]] == expected


@pytest.mark.parametrize(("width", "state"), [(0.1, "found"), (0.3, "unknown")])
def test_an_unsettled_estimate_finds_a_dead_action_only_with_good_players(width, state):
    oracle = oracle_of(game := Race(**FLAWED["dead_action"]))
    play = play_statistics(oracle, oracle, {}, 0.01, seed=0)
    seats = [replace(seat, best=estimated(0.5, 0.5, 0.5 + width)) for seat in play.seats]
    checks, _ = check_for_flaws(replace(play, solved=False, seats=seats), scale_of(game), False)
    assert {check.kind: check.state for check in checks}["dead_action"] == state


class Twins(Rules):
    """Red and blue are equal, and each pays only on top of itself."""

    def __init__(self):
        super().__init__(players=1)
        self.first, self.pairs = slot(range(3)), slot(range(2))

    def play(self):
        self.first = 1 + (self.choose(0, "take", ["red", "blue"]) == "blue")
        self.pairs = int(self.first == 1 + (self.choose(0, "take", ["red", "blue"]) == "blue"))
        return [self.roll(4) <= 1 + 2 * self.pairs]


def test_an_estimate_does_not_accuse_the_twin_of_its_favourite():
    oracle = oracle_of(Twins())

    def favours_red(decisions):
        return oracle(decisions).argmax(axis=1)

    play = play_statistics(Blindfolded(oracle), favours_red, {}, 0.1, seed=0)
    assert {one.name: one.dead for one in play.actions} == {"take: red": False, "take: blue": None}
