"""Listing compiled rules, against a plain search through the same game's own methods."""

import ast
import re
import tracemalloc

import numpy as np
import pytest

from ludometer import CHANCE, OVER, InputError, prepare, solve
from ludometer.envs.engines import limits
from ludometer.envs.engines.limits import MOST_STATES, EndlessError, TooLargeError
from ludometer.rules import Rules, listing, pile, replay, slot
from ludometer.rules.game import RulesGame
from ludometer.rules.listing import list_rules
from ludometer.rules.sizing import RowSurvey
from ludometer.support.user_code import load_member
from support.games import ROOT

pytestmark = pytest.mark.medium


def example(path, **args):
    return load_member(f"{ROOT / 'examples' / path}", "path", "")(**args)


class Climb(Rules):
    """Only a long run of sixes reaches the slots' high bits, so random games never show them."""

    def __init__(self, top=12, max_moves=None):
        super().__init__(players=1, max_moves=max_moves, outcome_bounds=(-1, 20))
        self.top = top
        self.height = slot(range(13))
        self.marks = slot(range(2**12), shape=(8,))

    def play(self):
        while self.height < self.top and self.roll(6) == 6:
            for place in range(8):
                self.marks[place] = 2**self.height + place
            self.height += 1
            if self.choose(0, "next", ["stop", "go on"]) == "stop":
                return [self.height]
        return [20 if self.height == self.top else -1]


class Urn(Rules):
    """Its chances are too many for a byte to tell apart."""

    def __init__(self):
        super().__init__(players=1)
        self.urn = pile({"red": 23, "blue": 24})

    def play(self):
        while len(self.urn) > 1 and self.choose(0, "next", ["draw", "bet"]) == "draw":
            self.draw(self.urn)
        return [self.draw(self.urn) == "red"]


def by_plain_search(game):
    states, made, edges = [game.start()], [0], []
    nodes = {game.start(): 0}
    for node, state in enumerate(states):
        mover = game.mover(state)
        if mover == OVER or (mover >= 0 and made[node] == getattr(game, "max_moves", None)):
            continue
        moves = game.chances(state)
        for move, chance in moves:
            if (after := game.step(state, move)) not in nodes:
                nodes[after] = len(states)
                states.append(after)
                made.append(made[node] + (mover >= 0))
            edges.append((node, move, chance if mover == CHANCE else 1 / len(moves), nodes[after]))
    return states, edges


GAMES = {
    "cycles": lambda: example("pig.py:Pig", goal=9),
    "hidden": lambda: example("kuhn_poker.py:Kuhn"),
    "late bits": Climb,
    "capped": lambda: Climb(max_moves=3),
    "many chances": Urn,
}


@pytest.mark.parametrize("name", GAMES)
def test_the_listing_is_a_plain_search_on_any_number_of_threads(name, monkeypatch):
    game = RulesGame(GAMES[name]())
    states, edges = by_plain_search(game)
    low, high = getattr(game, "outcome_bounds", (0, 1))
    monkeypatch.setattr(listing, "_EDGES_PER_JOB", 24)
    monkeypatch.setattr(listing, "_FEWEST_NODES_PER_JOB", 1)
    for threads in (1, 3):
        monkeypatch.setattr(listing, "cpu_share", lambda threads=threads: threads)
        engine = list_rules(game, MOST_STATES)
        graph, nodes = engine.graph, np.arange(len(states))
        assert engine.decode(np.arange(len(graph.states))) == states
        assert engine.encode(states).tolist() == nodes.tolist()
        listed = zip(
            nodes.repeat(graph.degrees), graph.moves, graph.weights, graph.targets, strict=True
        )
        assert list(listed) == edges
        assert graph.movers.tolist() == [*map(game.mover, states)]
        assert graph.outcomes.tolist() == [
            [
                (own - low) / (high - low) * (game.mover(state) == OVER)
                for own in game.outcome(state)
            ]
            for state in states
        ]
    if name == "late bits":
        assert graph.states.packing.words > 1
    if name == "capped":
        assert ((graph.degrees == 0) & (graph.movers == 0)).any()
    if name == "many chances":
        assert not len(graph.coded_weights.codes)


def test_a_game_with_many_chances_is_solved():
    # However one plays, the last ball is as likely to be red as the first.
    figures = solve(Urn())["roles"]["player"]
    assert [figures[name].value for name in ("optimal", "random")] == pytest.approx([23 / 47] * 2)


def test_a_position_that_play_cannot_reach_has_no_node():
    engine = list_rules(game := RulesGame(Climb()), MOST_STATES)
    row = game.first_row.copy()
    row[game.program.declarations[0].offset] = 5
    with pytest.raises(KeyError):
        engine.encode([row.tobytes()])


def test_a_bug_that_only_the_listing_meets_is_told_with_its_line_and_moves():
    game = prepare(Climb(top=13))
    with pytest.raises(InputError, match=r"(?s)test_listing\.py.*self\.marks\[place\] = ") as bug:
        solve(game)
    moves = ast.literal_eval(re.search(r"replay\(rules, (\[.*\])\)", str(bug.value))[1])
    assert len(moves) == 25
    replay(Climb(top=13), moves[:-1])
    with pytest.raises(ValueError, match="4096"):
        replay(Climb(top=13), moves)


class Reminder(Rules):
    """The first player is shown a coin, and must name it after many other things."""

    def __init__(self):
        super().__init__(players=2)

    def play(self):
        coin = self.roll(2, seen_by=1)
        # Both orders leave the same counts, the same times and the same latest events.
        self.show(0, "hint", coin)
        self.show(0, "hint", 3 - coin)
        for _ in range(8):
            self.show(0, "noise", 0)
        is_right = self.choose(0, "guess", [1, 2]) == coin
        return [is_right, not is_right]


def test_a_player_knows_all_that_it_has_been_shown_however_long_ago():
    game = RulesGame(Reminder())
    heads, tails = (game.step(game.start(), move) for move in (0, 1))
    assert game.observe(heads, 0) == game.observe(tails, 0)
    assert solve(Reminder())["roles"]["first"]["optimal"].value == pytest.approx(1)


class Tally(Rules):
    def __init__(self, fall=0, cap=2**40):
        super().__init__(players=1)
        self.fall, self.cap = fall, cap

    def play(self):
        count = 0
        while self.choose(0, "next", ["stop", "roll"]) == "roll":
            count = min(count + (1 if self.roll(2) == 1 else -self.fall), self.cap)
        return [count % 3 == 0]


@pytest.mark.parametrize("fall", [0, 1])
def test_a_count_that_grows_for_ever_is_refused(fall):
    with pytest.raises(EndlessError, match="seem to have no end"):
        list_rules(RulesGame(Tally(fall)), MOST_STATES)


class Survivor(Rules):
    def __init__(self):
        super().__init__(players=1)

    def play(self):
        rounds = 0
        while self.roll(6) == 1:
            rounds += 1
        return [rounds % 3 == 0]


def test_so_is_one_that_nearly_every_move_would_end():
    with pytest.raises(EndlessError, match="seem to have no end"):
        list_rules(RulesGame(Survivor()), MOST_STATES)


def test_a_count_with_a_high_cap_is_listed():
    assert len(list_rules(RulesGame(Tally(cap=1500)), MOST_STATES).graph.states) == 2 * 1501 + 2


def test_a_survey_stays_below_the_truth():
    states = list_rules(game := RulesGame(example("pig.py:Pig", goal=30)), MOST_STATES).graph.states
    fewest = RowSurvey(game, range(100, 200), states.rows).fewest_states(2**14, len(states))
    assert len(states) / 20 < fewest <= len(states)


def test_a_hopeless_game_is_given_up_after_listing_little(monkeypatch):
    monkeypatch.setattr(listing, "_FIRST_ESTIMATE", 2**12)
    monkeypatch.setattr(limits, "available_memory", lambda: 10**9)
    with pytest.raises(TooLargeError, match="at least about"):
        list_rules(RulesGame(example("connect_four.py:ConnectFour")), MOST_STATES, optional=True)


def test_time_limits_only_a_listing_that_can_be_done_without(monkeypatch):
    game = RulesGame(example("pig.py:Pig", goal=30))
    states = len(list_rules(game, 10, optional=True).graph.states)
    monkeypatch.setattr(limits, "_OPTIONAL_SECONDS", 0.01)
    with pytest.raises(TooLargeError, match="would take minutes"):
        list_rules(game, MOST_STATES, optional=True)
    assert len(list_rules(game, MOST_STATES).graph.states) == states


def test_solving_takes_no_more_memory_than_the_limits_allow_for(monkeypatch):
    monkeypatch.setattr("ludometer.oracle.graph_oracle.available_memory", lambda: 0)
    prepare(example("pig.py:Pig", goal=9)).oracle.floor(0)  # loads the kernels
    game = prepare(example("pig.py:Pig", goal=30))
    graph = game.listed().graph
    tracemalloc.start()
    try:
        game.oracle.floor(0)
        game.oracle.game_length()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    allowed = limits.Limits(2, MOST_STATES)._solving(len(graph.movers), len(graph.targets), 1, True)
    assert allowed / 2 < peak <= allowed < 45 * len(graph.movers)
