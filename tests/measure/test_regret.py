import json
from collections import Counter, defaultdict

import numpy as np
import pytest

from ludometer import CHANCE, OVER, evaluate, make_game, prepare
from ludometer.api import evaluate as skill
from ludometer.envs.prepared import PreparedGame
from ludometer.envs.ur.game import Ur
from ludometer.measure.regret import breakdown
from ludometer.measure.regret.ledger import listed_ledger
from ludometer.oracle.graph_oracle import GraphOracle
from ludometer.policy import random_policy
from support.games import DUEL_ENDS, Drawn, example, shootout

SORTINGS = ("by_phase", "by_standing", "by_best_move")


def leaning(decisions):
    """Twice as likely to play each legal action as the one before."""
    weights = decisions.masks * 2.0 ** decisions.masks.cumsum(axis=1)
    return weights / weights.sum(axis=1, keepdims=True)


def sampled(policy):
    def same(decisions):
        return policy(decisions)

    same.samples = True
    return same


class BruteForce:
    """`leaning` against perfect play, from the game's own rules and plain dictionaries."""

    def __init__(self, game, player):
        self.game, self.player, self.onward = game, player, {}
        waiting = [game.start()]
        while waiting:
            if (state := waiting.pop()) not in self.onward:
                self.onward[state] = {move: game.step(state, move) for move in self._moves(state)}
                waiting += self.onward[state].values()
        self.values = {state: np.zeros(len(game.roles)) for state in self.onward}
        while max([self._update(state) for state in reversed(self.onward)]) > 1e-14:
            pass
        self.length, _ = self._walk(leans=False)
        _, self.mistakes = self._walk(leans=True)

    def _moves(self, state):
        if (mover := self.game.mover(state)) == CHANCE:
            return [move for move, _ in self.game.chances(state)]
        return [] if mover == OVER else self.game.actions(state)

    def _costs(self, state):
        mover = self.game.mover(state)
        worth = {move: self.values[after][mover] for move, after in self.onward[state].items()}
        return {move: max(worth.values()) - value for move, value in worth.items()}

    def _best(self, state):
        return [move for move, cost in self._costs(state).items() if cost < 1e-11]

    def _chances(self, state, leans=False):
        if (mover := self.game.mover(state)) == CHANCE:
            return dict(self.game.chances(state))
        weights = dict.fromkeys(self._best(state), 1)
        if leans and mover == self.player:
            weights = {move: 2**rank for rank, move in enumerate(sorted(self.onward[state]))}
        return {move: weight / sum(weights.values()) for move, weight in weights.items()}

    def _update(self, state):
        old, onward = self.values[state], self.onward[state]
        if onward:
            new = sum(p * self.values[onward[move]] for move, p in self._chances(state).items())
        else:
            new = np.array(self.game.outcome(state), float)
        self.values[state] = new
        return np.abs(new - old).max()

    def _walk(self, leans):
        length, mistakes, front = 0, [], {(self.game.start(), 0): 1.0}
        while front:
            reached = defaultdict(float)
            for (state, moves), chance in front.items():
                if (mover := self.game.mover(state)) == OVER or chance < 1e-14:
                    continue
                length += chance * (mover != CHANCE)
                for move, p in self._chances(state, leans).items():
                    reached[self.onward[state][move], moves + (mover != CHANCE)] += chance * p
                    if mover == self.player and move not in self._best(state):
                        mistakes.append((state, moves, move, chance * p))
            front = reached
        return length, mistakes

    def parts(self, sorting):
        """Each kind's regret and mistakes a game."""
        third, found = max(round(self.length / 3), 1), defaultdict(lambda: np.zeros(2))
        for state, moves, move, rate in self.mistakes:
            fifth = min(int(self.values[state][self.player] * 5 + 1e-9), 4)
            name = {
                "by_phase": ("opening", "middle", "end")[min(moves // third, 2)],
                "by_standing": f"{20 * fifth}% to {20 * fifth + 20}%",
                "by_best_move": self.game.describe(state, self._best(state)[0]),
            }[sorting]
            found[name] += [rate * self._costs(state)[move], rate]
        return found

    def losses_by_position(self):
        losses = Counter()
        for state, _, move, rate in self.mistakes:
            losses[self.game.render(state, self.player)] += rate * self._costs(state)[move]
        return losses


def total(parts):
    return sum(part["regret"].value for part in parts)


@pytest.mark.parametrize(
    ("game", "player"),
    [
        (make_game("blackjack"), 0),
        (make_game("blackjack2"), 1),
        (example("pig.py:Pig", goal=6, sides=3), 1),
    ],
    ids=["blackjack", "dealer", "pig"],
)
def test_every_part_agrees_with_brute_force(game, player):
    role, truth = game.roles[player], BruteForce(game, player)
    result = evaluate(game, {role: leaning}, games=100)
    found, regret = result["regret_parts"][role], result.roles[role]["regret"]
    assert found["total"].method == "exact"
    assert found["total"].value == pytest.approx(regret.value, abs=1e-12)
    for sorting in SORTINGS:
        parts = {p["name"].split(",")[0]: p for p in found[sorting] if p["mistakes"].value}
        assert parts.keys() == (expected := truth.parts(sorting)).keys()
        for name, part in parts.items():
            figures = [part["regret"].value, part["mistakes"].value]
            assert figures == pytest.approx(expected[name], abs=1e-9)
        assert total(found[sorting]) == pytest.approx(regret.value, abs=1e-12)
    losses = truth.losses_by_position()
    shown = [slip["cost"].value * slip["per_game"].value for slip in found["costliest"]]
    assert shown == pytest.approx(sorted(losses.values())[:-4:-1], abs=1e-9)
    assert shown == pytest.approx([losses[s["position"]] for s in found["costliest"]], abs=1e-9)
    assert json.loads(json.dumps(result))["regret_parts"][role]["games"] is None


def test_a_shootout_worked_by_hand():
    """Firing badly costs 2/3 − 1/2, and comes round again with chance 3/4 × 1/2."""
    found = evaluate(shootout(), {"first": lambda d: np.ones(len(d), int)}, games=100)
    (slip,) = found["regret_parts"]["first"]["costliest"]
    assert (slip["right"], slip["wrong"]) == ("move 0", "move 1")
    assert (slip["cost"].value, slip["per_game"].value) == pytest.approx((1 / 6, 8 / 5))


def two_loops():
    """Its cycles share no node."""
    return Drawn(
        {
            "a": (0, ["toss a", "second wins", "b"]),
            "toss a": (CHANCE, [("a", 0.5), ("b", 0.2), ("first wins", 0.3)]),
            "b": (0, ["toss b", "toss a"]),
            "toss b": (CHANCE, [("toss b", 0.3), ("b", 0.3), ("a", 0.2), ("second wins", 0.2)]),
            **DUEL_ENDS,
        }
    )


def in_points():
    graph = {
        "a": (0, ["toss", "poor"]),
        "toss": (CHANCE, [("a", 0.5), ("rich", 0.5)]),
        "poor": (OVER, (-3,)),
        "rich": (OVER, (12,)),
    }
    return Drawn(graph, roles=("first",), outcome_bounds=(-5, 20))


@pytest.mark.parametrize("game", [two_loops(), shootout(max_moves=5), in_points()])
def test_the_parts_add_up_with_loops_a_cap_or_points(game):
    result = evaluate(game, {"first": leaning}, games=100)
    found, regret = result["regret_parts"]["first"], result.roles["first"]["regret"].value
    assert regret > 0.1
    assert [total(found[sorting]) for sorting in SORTINGS] == pytest.approx([regret] * 3, abs=1e-11)
    assert len({slip["position"] for slip in found["costliest"]}) == len(found["costliest"])


def stalling_game():
    graph = {
        "deal": (CHANCE, [("rut", 0.25), ("choice", 0.75)]),
        "rut": (0, ["toss", "rut"]),
        "choice": (0, ["won", "toss"]),
        "toss": (CHANCE, [("won", 0.6), ("lost", 0.4)]),
        "won": (OVER, (1,)),
        "lost": (OVER, (0,)),
    }
    return Drawn(graph, roles=("first",))


def second_action(decisions):
    return np.eye(4)[np.ones(len(decisions), int)]


def test_what_endless_play_gives_up_is_a_part_of_its_own():
    result = evaluate(stalling_game(), second_action, games=20)
    found = result["regret_parts"]["first"]
    assert found["endless"].value == pytest.approx(0.25 * 0.6)
    assert total(found["by_phase"]) == pytest.approx(0.75 * 0.4)
    assert found["total"].value == pytest.approx(result.roles["first"]["regret"].value)


@pytest.mark.medium
def test_a_sample_with_an_endless_game_is_not_split():
    result = skill.Result(notes=[], roles={"first": {}})
    evaluator = skill.Evaluator(prepare(stalling_game()), 20, np.random.default_rng(0))
    skill.add_breakdowns(result, evaluator, {"first": sampled(second_action)}, 20, 0)
    assert "regret_parts" not in result
    assert "did not end" in result.notes[0]


def test_sampled_intervals_cover_the_exact_parts():
    game, runs, covered = prepare("blackjack"), 60, Counter()
    truth = evaluate(game, leaning)["regret_parts"]["player"]
    evaluator = skill.Evaluator(game, 2, np.random.default_rng(0))
    for seed in range(runs):
        result = skill.Result(notes=[], roles={"player": {}})
        skill.add_breakdowns(result, evaluator, {"player": sampled(leaning)}, 8000, seed)
        found = result["regret_parts"]["player"]
        assert found["total"].high - found["total"].low < 0.05
        for sorting in SORTINGS:
            assert total(found[sorting]) == pytest.approx(found["total"].value)
            exact = {part["name"]: part for part in truth[sorting]}
            for part in found[sorting]:
                for name in ("regret", "mistakes"):
                    value = exact[part["name"]][name].value
                    covered[part[name].low <= value <= part[name].high] += 1
    assert covered[True] / covered.total() > 0.93


@pytest.mark.slow
def test_urs_sampled_parts_agree_with_its_listed_game():
    game = Ur(pieces=2)
    result = evaluate(game, {"first": "random"}, games=40_000)
    found, oracle = result["regret_parts"]["first"], GraphOracle(PreparedGame(game).listed())
    cuts = breakdown.phase_cuts(prepare(game).oracle)
    ledger = listed_ledger(oracle, oracle.move_counts([random_policy, oracle], 0, cuts))
    assert ledger.regret(ledger.costs > 0).value == pytest.approx(0.518573 - 0.277858, abs=2e-6)
    for phase, part in enumerate(found["by_phase"]):
        exact, figure = ledger.regret(ledger.phases == phase).value, part["regret"]
        assert abs(figure.value - exact) < figure.high - figure.low < 0.01
    assert "move # to #, hit" in [part["name"] for part in found["by_best_move"]]


def test_no_other_figure_changes(monkeypatch):
    def figures():
        rng = np.random.default_rng(5)
        policy = sampled(lambda decisions: rng.integers(2, size=len(decisions)))
        return evaluate(example("pig.py:Pig", goal=8), policy, games=200)

    with_parts = figures()
    monkeypatch.setattr(skill, "add_breakdowns", lambda *_: None)
    assert with_parts.pop("regret_parts").keys() == {"first", "second"}
    assert with_parts == figures()


@pytest.mark.parametrize(
    ("game", "policy"), [("blackjack", "oracle"), (example("kuhn_poker.py:Kuhn"), "random")]
)
def test_perfect_play_and_hidden_information_have_no_parts(game, policy):
    assert "regret_parts" not in evaluate(game, policy, games=100)


def test_many_kinds_of_best_move_are_gathered():
    graph = {"deal": (CHANCE, [(name, 1 / 12) for name in "abcdefghijkl"]), **DUEL_ENDS}
    graph |= dict.fromkeys("abcdefghijkl", (0, ["first wins", "second wins"]))
    game = Drawn(graph, describe=lambda state, move: f"{state} {move}")
    parts = evaluate(game, {"first": "random"}, games=100)["regret_parts"]["first"]["by_best_move"]
    assert [part["regret"].value for part in parts] == pytest.approx([1 / 24] * 7 + [5 / 24])
    assert parts[-1]["name"] == "any other"


def test_a_bug_in_describe_costs_only_the_parts():
    game = prepare(shootout())
    game.game.describe = lambda state, move: 1 / 0
    result = evaluate(game, {"first": "random"}, games=100)
    assert result.roles["first"]["regret"].value > 0
    assert "regret_parts" not in result
    assert "ZeroDivisionError" in result.notes[-1]
