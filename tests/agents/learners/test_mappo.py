import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from scipy.special import softmax

from ludometer import CHANCE, OVER, evaluate, load_policy, make_game, prepare, train
from ludometer.agents.learners.mappo import _advantages, _Move
from ludometer.agents.learners.masking import LegalActions, list_legal, sample_softmax
from ludometer.agents.policies.architecture import architecture_for
from ludometer.agents.policies.network import view
from ludometer.batch import Batch
from ludometer.policy import codes_in
from support.games import Drawn, shootout

CENTRAL = {"whole_games": True, "critic": "central", "envs": 256, "n_steps": 8, "hidden": [32]}
QUICK = {"curve": {"points": 1, "games": 20}, "games": 20}


@pytest.fixture
def decisions():
    rng = np.random.default_rng(0)
    masks = rng.random((50, 9)) < 0.4
    masks[np.arange(50), rng.integers(9, size=50)] = True
    # Large enough to overflow a softmax that forgets to subtract the highest.
    scores = (rng.normal(size=masks.shape) + 200).astype(np.float32)
    return scores, masks, softmax(np.where(masks, scores, -np.inf), axis=1)


def test_chances_of_legal_actions_and_their_gradients_are_the_masked_softmaxs(decisions):
    scores, masks, _ = decisions
    chosen = masks.argmax(axis=1)
    legal = LegalActions(*map(torch.from_numpy, list_legal(masks, chosen)))
    ours, theirs = (torch.tensor(scores, requires_grad=True) for _ in range(2))
    logs = legal.log_chances(ours)
    wanted = theirs.masked_fill(torch.from_numpy(~masks), -torch.inf).log_softmax(1)
    torch.testing.assert_close(logs, wanted[torch.from_numpy(masks)])
    logs[legal.taken].sum().backward()
    wanted[np.arange(len(chosen)), chosen].sum().backward()
    torch.testing.assert_close(ours.grad, theirs.grad)


def test_actions_are_drawn_with_their_chances(decisions):
    scores, masks, chances = decisions
    counts, rows = np.zeros_like(chances), np.arange(len(masks))
    for draw in np.arange(1000) / 1000:
        chosen, logs = sample_softmax(scores, masks, np.full(len(masks), draw))
        counts[rows, chosen] += 1
    assert np.exp(logs) == pytest.approx(chances[rows, chosen], rel=1e-4)
    assert counts / 1000 == pytest.approx(chances, abs=0.0011)
    assert not counts[~masks].any()


def moves_of(values, result, expected=(None, None, None)):
    """One solo game that ends with its second move, and the first move of the next."""
    return [
        _Move(None, np.array([[value]]), None, np.array([index == 1]), results, mean)
        for index, (value, mean) in enumerate(zip(values, expected, strict=True))
        for results in [np.full((int(index == 1), 1), result)]
    ]


def test_advantages_worked_out_by_hand():
    gains = _advantages(moves_of([0.5, 0.7, 0.4], result=1), np.array([[0.1]]), 0.5)
    assert np.ravel(gains) == pytest.approx([0.2 + 0.5 * 0.3, 0.3, -0.3])


def test_with_draws_the_luck_of_the_game_that_was_played_is_left_out():
    expected = np.reshape([0.55, 0.8, 0.4], (3, 1, 1))
    gains = _advantages(moves_of([0.5, 0.7, 0.4], 1, expected), np.array([[0.1]]), 0.5)
    assert np.ravel(gains) == pytest.approx([0.05 + 0.5 * 0.1, 0.1, 0])


@pytest.mark.medium
@pytest.mark.parametrize("more", [{"draws": 1}, {"draws": 32, "bfloat16": True}])
def test_it_learns_blackjack(more, tmp_path):
    """Some of its games are over as soon as they are dealt."""
    result = train("blackjack", args=CENTRAL | more, steps=150_000, out=tmp_path, **QUICK)
    assert result.roles["player"]["regret"].value < 0.005


@pytest.mark.medium
@pytest.mark.parametrize("draws", [1, 8])
def test_it_learns_that_stalling_to_the_cap_loses(draws, tmp_path):
    graph = {"wait": (0, ["wait", "roll"]), "roll": (CHANCE, [("won", 0.3), ("lost", 0.7)])}
    game = Drawn(graph | {"won": (OVER, (1,)), "lost": (OVER, (0,))}, ("player",), max_moves=3)
    args = CENTRAL | {"draws": draws, "envs": 64, "n_steps": 4}
    result = train(game, args=args, steps=20_000, out=tmp_path, **QUICK)
    assert result.roles["player"]["agent"].value == pytest.approx(0.3)


@pytest.mark.medium
def test_a_second_thread_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("ludometer.agents.training.machine.usable_cpus", lambda: 2)

    def weights(threads, parts):
        out, args = tmp_path / f"{threads} {parts}", CENTRAL | {"parts": parts}
        train("blackjack2", args=args, steps=8000, threads=threads, out=out, **QUICK)
        return load_file(out / "selfplay.safetensors")["0/0.weight"]

    assert (weights(2, parts=3) == weights(1, parts=3)).all()
    assert (weights(1, parts=1) != weights(1, parts=3)).any()


def test_it_learns_both_roles_of_a_duel(tmp_path):
    result = train(shootout(), args=CENTRAL, steps=20_000, out=tmp_path, **QUICK)
    assert [role["regret"].value for role in result.roles.values()] == pytest.approx([0, 0])


def test_with_nothing_hidden_the_critic_values_both_seats_alike():
    engine = prepare(make_game("ur", pieces=2)).engine
    architecture, batch = architecture_for(engine), Batch(engine, 1, np.random.default_rng(0))
    overview = architecture.overview(codes_in(engine, batch.decisions(np.arange(1))))
    critic = architecture.critic([8])
    torch.nn.init.zeros_(critic.layers[0].weight[:, -2:])
    swapped = np.hstack([overview[:, :-2], overview[:, :-3:-1]])
    first, second = (critic(torch.from_numpy(rows))[0].tolist() for rows in (overview, swapped))
    assert first == second[::-1]
    assert first[0] != first[1]


@pytest.mark.medium
@pytest.mark.parametrize("players", [4, 8])
def test_bangs_own_network_is_stored_and_loads_without_its_learner(players, tmp_path):
    game = make_game("bang", players=players, max_moves=30)
    args = {"envs": 32, "n_steps": 2, "hidden": [8]}
    protocol = {"imitation_scale": 1, "selfplay_scale": 1, "response_scale": 1}
    train(game, args=args, steps=64, protocol=protocol, out=tmp_path, **QUICK)
    assert evaluate(game, str(tmp_path), opponents="scripted", games=20).roles
    engine, network = prepare(game).engine, load_policy(game, str(tmp_path)).network
    codes = engine.settle(engine.start(9), np.random.default_rng(0))
    seen = torch.from_numpy(view(engine, codes, engine.movers(codes)))
    alone = torch.cat([network(row[None]) for row in seen])
    torch.testing.assert_close(network(seen), alone)
