"""`arena.model` against games worked out by hand, and the example that plans with it."""

import numpy as np
import pytest
import torch
from torch import nn

from ludometer import CHANCE, OVER, InputError, make_game, train
from ludometer.support.errors import HiddenInformationError
from support.arenas import BRIEF, EXPERT, arena_of, first_legal
from support.games import example, shootout
from support.running import read_curve, read_events


def test_it_steps_lists_chance_and_counts_what_it_makes():
    model = arena_of(shootout()).model
    aimed = model.step(model.start(2), torch.tensor([0, 1]))
    assert model.movers(aimed).tolist() == [CHANCE, CHANCE]
    assert not model.masks(aimed).any()
    origins, probabilities, after = model.chances(aimed)
    won = model.results(after)[:, 0]
    assert torch.zeros(2).index_add(0, origins, probabilities * won).tolist() == [1 / 2, 1 / 4]
    assert sorted(model.movers(after).tolist()) == [OVER, OVER, 1, 1]
    assert model.steps == 2 + 4

    assert model.chances(after).probabilities.tolist() == [1] * 4
    assert len(model.chances(after[won > 1]).states) == 0
    assert model.steps == 2 + 4, "none of those awaited chance"


def test_a_sample_follows_the_odds_and_leaves_the_real_games_and_its_argument_alone():
    arena = arena_of(shootout())
    model, dice = arena.model, arena.seating.rng.bit_generator.state
    aimed = model.step(model.start(4000), torch.ones(4000, dtype=torch.long))
    np.random.seed(0)  # noqa: NPY002
    assert model.results(model.sample(aimed))[:, 0].mean() == pytest.approx(1 / 4, abs=0.02)
    assert (model.movers(aimed) == CHANCE).all()
    assert (model.steps, arena.seating.rng.bit_generator.state) == (8000, dice)


@pytest.mark.parametrize(
    "game",
    [
        pytest.param(lambda: example("pig.py:Pig", goal=10), id="listed"),
        pytest.param(lambda: example("pig.py:Pig"), id="looped", marks=pytest.mark.medium),
        pytest.param(lambda: make_game("ur", pieces=2), id="ur", marks=pytest.mark.medium),
        pytest.param(lambda: example("ur.py:Ur"), id="rules", marks=pytest.mark.medium),
    ],
)
def test_every_real_move_leads_where_the_model_says_that_it_may(game):
    arena = arena_of(game(), steps=8)
    played, model = arena.play(first_legal), arena.model
    states = played.rows.states
    assert torch.equal(model.masks(states), played.masks)
    origins, probabilities, _ = model.chances(model.step(states, played.actions))
    totals = torch.zeros(len(states)).index_add(0, origins, probabilities)
    assert totals.tolist() == pytest.approx([1] * len(states), abs=1e-5)

    # From a game's first choice, moves that are forced may come before its second.
    first, second = (played.rows.games == 0).nonzero()[:2, 0]
    reached = model.chances(model.step(states[first], played.actions[first, None])).states
    for _ in range(3):
        forced = reached[model.masks(reached).sum(1) == 1]
        reached += model.chances(model.step(forced, first_legal(0, model.masks(forced)))).states
    views = model.inputs(reached, played.rows.seats[second])
    assert (views == played.inputs[second]).all(1).any()


def test_states_index_as_whole_rows():
    model = arena_of(shootout()).model
    states = model.start(1) + model.step(model.start(2), [0, 1])
    for rows in (0, [0], slice(1), torch.tensor([0]), torch.tensor([True, False, False])):
        assert model.movers(states[rows]).tolist() == [0]
    states[1:] = model.start(2)
    assert model.movers(states).tolist() == [0, 0, 0]
    assert len(states[[]]) == 0
    with pytest.raises(IndexError, match="float32"):
        states[torch.tensor([1.0, 0.0, 1.0])]


def test_a_game_that_has_run_out_of_moves_is_over():
    model = arena_of(shootout(max_moves=1)).model
    after = model.chances(model.step(model.start(1), [0])).states
    assert model.movers(after).tolist() == [OVER, OVER]
    assert sorted(model.results(after).tolist()) == [[0, 0], [1, 0]]


def test_wrong_arguments_never_reach_the_engine():
    model = arena_of(shootout()).model
    start = model.start(1)
    for actions in ([2], [-1], [0, 0], [0.0]):
        with pytest.raises(InputError, match="needs legal actions"):
            model.step(start, actions)
    for players in (2, [CHANCE], [0, 0], 0.5):
        with pytest.raises(InputError, match="needs a player"):
            model.inputs(start, players)
    assert model.steps == 0


def test_a_game_of_hidden_information_shows_no_state():
    arena = arena_of(example("kuhn_poker.py:Kuhn"))
    for peek in (lambda: arena.model, lambda: arena.play(first_legal).rows.states):
        with pytest.raises(HiddenInformationError):
            peek()


class Steady(nn.Module):
    """Makes seven states in each iteration."""

    reading = "greedy"

    def __init__(self, arena):
        super().__init__()
        self.arena, self.network = arena, nn.Sequential(nn.Linear(arena.input_size, 4))

    def learn(self, progress):
        self.arena.play(first_legal)
        self.arena.model.step(self.arena.model.start(7), [0] * 7)
        return {}


def test_the_work_reaches_the_curve_and_the_result_and_survives_a_stop(tmp_path):
    def stop(point):
        if point["step"] == 96 and not stopped:
            stopped.append(point)
            raise KeyboardInterrupt

    stopped, settings = [], BRIEF | {"steps": 64, "agent.envs": 4, "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        train(shootout(), Steady, out=tmp_path, callback=stop, **settings)
    result = train(shootout(), Steady, out=tmp_path, **settings)
    # An iteration is 16 steps, and each of three stages has four.
    wanted = [(step, step // 16 * 7) for step in (0, 32, 64, 96, 128)]
    rows = [row for row in read_curve(tmp_path) if row["role"] == "second"]
    assert [(int(row["step"]), int(row["model_steps"])) for row in rows] == wanted
    events = read_events(tmp_path)
    assert (
        events["agent", "second/model_steps"] + events["response", "second/model_steps"] == wanted
    )
    assert result["model_steps"] == 3 * 4 * 7


@pytest.mark.slow
@pytest.mark.parametrize("depth", [1, 2])
def test_the_example_learns_both_sides_of_blackjack(depth, tmp_path):
    settings = BRIEF | {"steps": 50_000, "args": {"depth": depth}, "protocol.response_scale": 0}
    result = train("blackjack2", EXPERT, out=tmp_path, **settings)
    assert float(read_curve(tmp_path)[0]["regret"]) > 0.05
    assert max(figures["regret"].value for figures in result.roles.values()) < 0.01
