import numpy as np
import pytest

from ludometer import CHANCE, OVER, evaluate, load_policy, make_game, prepare
from ludometer.agents.search import graph, mcts
from ludometer.envs.engines.loop import LoopEngine
from ludometer.policy import combine, decisions_at, random_policy
from ludometer.support.errors import InputError
from support.games import DUEL_ENDS, Drawn, engine_of, shootout
from support.search import DrawnLottery, Race, at, choices, pig


def loss_per_move(oracle, policy, decisions):
    values = oracle.action_values(decisions)
    losses = np.where(decisions.masks, values.max(axis=1, keepdims=True) - values, 0)
    return (policy(decisions) * losses).sum(axis=1).mean()


@pytest.mark.parametrize("game", [pig(10), Race(rounds=2)], ids=["dice", "three players"])
def test_more_simulations_come_closer_to_the_oracle(game):
    prepared = prepare(game)
    oracle = prepared.require_oracle()
    decisions = choices(oracle.engine, 40)[::3][:60]
    random, few, many = (
        loss_per_move(oracle, load_policy(prepared, name), decisions)
        for name in ("random", "mcts:10", "mcts:1000")
    )
    assert few < 0.7 * random
    assert many < 0.25 * few


@pytest.mark.parametrize("make_engine", [engine_of, LoopEngine])
def test_it_plans_for_each_fall_of_the_dice(make_engine):
    """The gamble is a sure win only for a search that answers each toss in its own way."""
    graph = {
        "start": (0, ["likely", "toss"]),
        "likely": (CHANCE, [("first wins", 0.7), ("second wins", 0.3)]),
        "toss": (CHANCE, [("heads", 0.5), ("tails", 0.5)]),
        "heads": (0, ["first wins", "second wins"]),
        "tails": (0, ["second wins", "first wins"]),
    }
    engine = make_engine(Drawn(graph | DUEL_ENDS))
    answers = load_policy(engine.game, "mcts:1000")(at(engine, engine.start(5)))
    assert answers[:, 1].tolist() == [1] * 5


def test_it_needs_no_list_of_chances_and_grows_its_trees_in_chunks(monkeypatch):
    monkeypatch.setattr(graph, "_FIRST_ROOTS", 2)
    engine = engine_of(DrawnLottery(2, 1000))
    assert load_policy(engine.game, "mcts:100")(at(engine, engine.start(5)))[:, 1].all()


@pytest.mark.slow
def test_it_beats_random_play_on_a_compiled_engine():
    game = make_game("ur", pieces=2)
    decisions = choices(engine_of(game), 10)
    oracle = prepare(game).require_oracle()
    searched = loss_per_move(oracle, load_policy(game, "mcts:200"), decisions)
    assert searched < 0.5 * loss_per_move(oracle, random_policy, decisions)


@pytest.mark.parametrize(
    ("make_engine", "cap"),
    [(LoopEngine, {}), (LoopEngine, {"max_moves": 5}), (engine_of, {"max_moves": 5})],
)
def test_endless_play_scores_nothing(make_engine, cap):
    graph = {"start": (0, ["circle", "half"]), "circle": (0, ["circle"]), "half": (OVER, (0.5,))}
    engine = make_engine(Drawn(graph, roles=("player",), **cap))
    assert mcts.MCTS(engine.game, 4)(at(engine, engine.start(1)))[0, 1] == 1


@pytest.mark.parametrize("policy", ["mcts:200", "mcts:200@0.9", {"second": "mcts:200"}])
def test_no_figure_about_it_is_exact_even_where_it_never_wavers(policy):
    ends = ["first wins", "second wins"]
    game = Drawn({"start": (0, ["second wins", "reply"]), "reply": (1, ends)} | DUEL_ENDS)
    for figures in evaluate(game, policy, opponents="random", games=10)["roles"].values():
        assert figures["agent"].method != "exact"
        assert figures["agent_random"].method == "exact"


def test_a_lineup_with_it_samples_too():
    game = prepare(shootout())
    mixed = combine([load_policy(game, "mcts:4"), random_policy])
    figures = evaluate(game, "random", opponents=mixed, games=10)["roles"]["second"]
    assert figures["agent"].method != "exact"


def test_it_refuses_to_be_asked_outside_a_game():
    engine = engine_of(shootout())
    with pytest.raises(InputError, match="cannot be evaluated exactly"):
        load_policy(engine.game, "mcts:4")(decisions_at(engine, engine.start(1)))


def test_the_seed_alone_decides_its_games():
    game = prepare(pig(10))
    player = load_policy(game, "mcts:4")
    first, again, other = (
        evaluate(game, {"first": player}, games=100, seed=seed)["roles"] for seed in (1, 1, 2)
    )
    assert first == again != other
