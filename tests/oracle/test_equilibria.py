"""Where equilibria differ a figure is a range that holds them all, and where not it is exact."""

from itertools import product

import numpy as np
import pytest

from ludometer import CHANCE, OVER, evaluate, solve
from ludometer.oracle.hidden import oracle as hidden_oracle
from ludometer.report.summary import show_result
from support.games import Drawn


@pytest.fixture(params=["few strategies", "security levels"])
def listed(request, monkeypatch):
    """Runs a test with each way to bound equilibria. True where strategies are listed."""
    if request.param == "security levels":
        monkeypatch.setattr(hidden_oracle, "has_few_strategies", lambda _: False)
    return request.param == "few strategies"


def blind(*tables, **members):
    """Each player picks a place on its own axis of the tables, without seeing the others' picks."""
    shape, graph = np.shape(tables[0]), {}
    for player in range(len(shape)):
        for picks in product(*map(range, shape[:player])):
            graph[picks] = (player, [(*picks, pick) for pick in range(shape[player])])
    for picks in product(*map(range, shape)):
        graph[picks] = (OVER, [float(np.asarray(table)[picks]) for table in tables])
    roles = tuple("abc"[: len(tables)])
    return Drawn(graph, roles, perfect_information=False, observe=lambda *_: [0], **members)


def holds(figure, *values):
    return all(figure.low - 1e-9 <= value <= figure.high + 1e-9 for value in values)


def is_exactly(figure, value):
    return figure.method == "exact" and figure.value == pytest.approx(value, rel=1e-7, abs=0)


class Whisper:
    """A scout sees one of three doors and says a word. Its partner must then open that door.

    A guard who `listens` hears the word too, and spoils the raid by naming the door first.
    """

    roles, num_actions, perfect_information = ("scout", "raider", "guard"), 3, False

    def __init__(self, listens):
        self.movers = (CHANCE, 0, 1, *[2] * listens, OVER)

    def start(self):
        return ()

    def mover(self, state):
        return self.movers[len(state)]

    def chances(self, state):
        return [(door, 1 / 3) for door in range(3)]

    def actions(self, state):
        return range(3)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        raided = state[2] == state[0] and state[3:] != state[:1]
        return [raided, raided, not raided]

    def observe(self, state, player):
        seen = min(player, 1)
        return [state[seen] if seen < len(state) else -1]


def test_partners_against_a_bystander_find_their_code(listed):
    roles = solve(Whisper(listens=False)).roles
    for role in ("scout", "raider"):
        assert is_exactly(roles[role]["optimal"], 1)
        assert is_exactly(roles[role]["skill"], 2 / 3)
    assert is_exactly(roles["guard"]["optimal"], 0)


def test_partners_against_a_rival_get_a_range_that_is_shown_as_one(capsys, tmp_path):
    result = solve(Whisper(listens=True))
    scout = result.roles["scout"]
    # With babble all guess among three doors, and a word that rules one out leaves two.
    assert holds(scout["optimal"], 1 / 3 * 2 / 3, 1 / 4)
    assert scout["optimal"].high < 1
    assert not any(result.knows(scout[name]) for name in ("optimal", "edge", "skill"))
    show_result(result, tmp_path)
    row = next(line for line in capsys.readouterr().out.splitlines() if "skill score" in line)
    assert (row.count(" to "), row.count("["), row.endswith("range only")) == (3, 0, True)


def test_a_battle_of_wills_holds_all_three_equilibria(listed):
    game = blind([(3, 0), (0, 2)], [(2, 0), (0, 3)], outcome_bounds=(0, 3))
    own = evaluate(game, lambda decisions: [0] * len(decisions), games=2).roles["a"]
    assert (own["optimal"].low, own["optimal"].high) == pytest.approx((6 / 5, 3))
    assert holds(own["random"], 3 / 2, 1, 6 / 5)
    assert holds(own["skill"], 1 / 2, 0)
    assert min(own[name].low for name in ("skill", "edge", "regret")) > -1e-4
    assert holds(own["vs_optimal"], 3, 0, 6 / 5)
    assert holds(own["regret"], 0, 2)


@pytest.mark.parametrize(
    ("tables", "optimal", "random"),
    [
        (([(3, 0), (5, 1)], [(3, 5), (0, 1)]), 1, 1 / 2),  # the prisoner's dilemma
        (([(4, 0), (1, 2)], [(0, 3), (2, 1)]), 8 / 5, 8 / 5),  # one equilibrium, and it is mixed
    ],
)
def test_a_general_sum_with_one_equilibrium_is_exact(tables, optimal, random):
    own = solve(blind(*tables, outcome_bounds=(0, 5))).roles["a"]
    assert is_exactly(own["optimal"], optimal)
    assert is_exactly(own["random"], random)


def test_players_who_never_meet_have_exact_figures(listed):
    picks = np.indices((2, 2, 2))
    roles = solve(blind(picks[0], picks[1] / 2, 1 - picks[2])).roles
    assert all(map(is_exactly, (own["optimal"] for own in roles.values()), (1, 1 / 2, 1)))
    assert all(is_exactly(own["skill"], 1 / 2) for own in roles.values())


@pytest.mark.parametrize("seed", range(6))
def test_ranges_hold_every_pure_equilibrium_of_random_tables(seed, listed):
    tables = np.random.default_rng(seed).integers(0, 4, (3, 2, 3, 2)) / 4
    stable = np.all([t == t.max(axis=p, keepdims=True) for p, t in enumerate(tables)], axis=0)
    assert stable.any()
    for player, own in enumerate(solve(blind(*tables)).roles.values()):
        optimal = tables[player][stable]
        random = np.broadcast_to(tables[player].mean(player, keepdims=True), stable.shape)[stable]
        assert holds(own["optimal"], *optimal)
        assert holds(own["random"], *random)
        assert holds(own["edge"], *(optimal - random))
        wins = optimal > 0
        assert not wins.any() or holds(own["skill"], *(1 - random[wins] / optimal[wins]))


def test_the_best_response_that_counts_is_the_hardest():
    # Against a random first player the second is indifferent.
    own = solve(blind([(1, 0), (1, 0.5)], [(1, 0), (0, 1)])).roles["a"]
    assert is_exactly(own["random_exploited"], 1 / 4)


ENDS = {name: (OVER, [float(name == role) for role in "abc"]) for name in "abc"}


def test_a_kingmaker_leaves_only_ranges():
    graph = {"start": (0, ["ask", "toss"]), "ask": (2, ["a", "b"])}
    graph |= {"toss": (CHANCE, [("a", 0.25), ("b", 0.75)])}
    roles = solve(Drawn(graph | ENDS, tuple("abc"))).roles
    assert (roles["a"]["optimal"].low, roles["a"]["optimal"].high) == (0.25, 1)
    assert (roles["a"]["random"].low, roles["a"]["random"].high) == (0.125, 0.625)
    assert holds(roles["a"]["skill"], 1 / 2, 3 / 8)
    assert "random_exploited" not in roles["a"]
    assert holds(roles["b"]["optimal"], 0, 0.75)
    assert is_exactly(roles["c"]["optimal"], 0)


def test_a_tie_off_the_path_moves_the_floor_alone():
    graph = {"start": (0, ["a", "ask"]), "ask": (2, ["toss", "b"])}
    graph |= {"toss": (CHANCE, [("a", 0.5), ("b", 0.5)])}
    own = solve(Drawn(graph | ENDS, tuple("abc"))).roles["a"]
    assert is_exactly(own["optimal"], 1)
    assert (own["skill"].low, own["skill"].high) == (0.25, 0.5)


def test_ties_that_matter_to_nobody_leave_three_players_exact():
    graph = {"start": (0, ["one", "other", "c"]), "one": (1, ["toss", "c"])}
    graph |= {"other": (1, ["toss", "toss"]), "toss": (CHANCE, [("a", 0.5), ("b", 0.5)])}
    result = solve(Drawn(graph | ENDS, tuple("abc")))
    assert is_exactly(result.roles["a"]["skill"], 1 / 3)
    assert not any("equilibria" in note for note in result.notes)


def worth(graph, state, picks, at_random=None):
    """Each player's result. `picks` has the successor that is taken from each decision."""
    mover, successors = graph[state]
    if mover == OVER:
        return np.array(successors)
    followed = successors if mover == at_random else [picks[state]]
    return np.mean([worth(graph, after, picks, at_random) for after in followed], axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_ranges_hold_every_way_to_break_ties_in_random_trees(seed):
    rng, decisions = np.random.default_rng(seed), range(1, 8)
    graph = {node: (int(rng.integers(3)), [2 * node, 2 * node + 1]) for node in decisions}
    graph |= {node: (OVER, (rng.integers(3, size=3) / 2).tolist()) for node in range(8, 16)}
    roles, perfect = solve(Drawn(graph, tuple("abc"))).roles, 0
    for choices in product(*(graph[node][1] for node in decisions)):
        picks = dict(zip(decisions, choices, strict=True))
        if all(
            worth(graph, node, picks)[graph[node][0]] >= worth(graph, other, picks)[graph[node][0]]
            for node in decisions
            for other in graph[node][1]
        ):
            perfect += 1
            for player, own in enumerate(roles.values()):
                assert holds(own["optimal"], worth(graph, 1, picks)[player])
                assert holds(own["random"], worth(graph, 1, picks, player)[player])
    assert perfect
