import numpy as np
import pytest
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy

from ludometer import OVER
from ludometer.agents.learners.ppo import ActorCritic
from ludometer.agents.learners.whole_games import NoChoiceError, WholeGames
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import random_policy
from support.games import DUEL_ENDS, Drawn, coin_toss, engine_of
from support.running import ludometer

# Each player chooses twice, and whatever they choose the first wins.
RELAY = Drawn(
    {
        "a": (0, ["b", "b"]),
        "b": (1, ["c", "c"]),
        "c": (0, ["d", "d"]),
        "d": (1, ["forced", "forced"]),
        "forced": (0, ["first wins"]),
        "first wins": (OVER, (1, 0)),
    }
)
VALUES = np.array([0.1, 0.2, 0.4, 0.8])


def gather(game, shares, steps, opponents=random_policy, players=(0,)):
    seating = Seating(engine_of(game), 16, players, opponents)
    seating.seed(np.random.default_rng(0))
    return WholeGames(seating, np.array(shares)).gather(
        steps,
        lambda decisions, _: (np.zeros(len(decisions), int), np.zeros(len(decisions))),
        lambda seen: VALUES[seen[:, :4].argmax(axis=1)],
        gae_lambda=0.25,
    )


def test_each_seats_returns_follow_its_own_choices():
    experience = gather(RELAY, [1, 1], 1000)
    places = experience.seen[:, :6].argmax(axis=1)
    by_hand = np.array([0.25 * 1 + 0.75 * 0.4, 0.25 * 0 + 0.75 * 0.8, 1, 0])
    assert 1000 <= len(places) < 1100
    assert set(places) == {0, 1, 2, 3}
    assert experience.returns == pytest.approx(by_hand[places])
    followed = experience.following >= 0
    assert (followed == (places < 2)).all()
    assert (places[experience.following[followed]] == places[followed] + 2).all()
    assert experience.values == pytest.approx(VALUES[places])


@pytest.mark.parametrize("share", [0, 0.3])
def test_the_learner_has_its_own_seat_and_a_share_of_the_others(share):
    counts = gather(RELAY, [0, share], 4000).seen[:, :2].sum(axis=0)
    assert counts[1] / counts[0] == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize(
    "game", [coin_toss(), Drawn({"start": (1, ["first wins", "second wins"]), **DUEL_ENDS})]
)
def test_a_role_with_no_choices_has_no_experience(game):
    with pytest.raises(NoChoiceError):
        gather(game, [0, 0], 10)


@pytest.mark.slow
def test_ppo_learns_both_roles_from_whole_games(tmp_path):
    arguments = ["game=blackjack2", "agent.whole_games=true", "steps=150000", "curve.points=1"]
    for figures in ludometer("train", tmp_path, *arguments)["roles"].values():
        assert figures["regret"]["value"] < 0.02


def test_the_actor_agrees_with_the_stock_policy_and_samples_by_its_chances():
    torch.manual_seed(0)
    arguments = (spaces.Box(-9, 9, (3,)), spaces.Discrete(4), lambda _: 0.0)
    ours = ActorCritic(*arguments, ortho_init=False)
    stock = MaskableActorCriticPolicy(*arguments)
    stock.load_state_dict(ours.state_dict())
    obs = torch.tensor([[5.0, -5.0, 1.0]]).repeat(20_000, 1)
    masks = np.tile([False, True, True, False], (len(obs), 1))

    actions, _, log_chances = ours(obs, action_masks=masks)
    _, wanted, entropy = stock.evaluate_actions(obs, actions, masks)
    _, again, our_entropy = ours.evaluate_actions(obs, actions, masks)
    torch.testing.assert_close([log_chances, again, our_entropy], [wanted, wanted, entropy])
    chances = stock.get_distribution(obs, masks).distribution.probs[0].detach().numpy()
    assert np.bincount(actions, minlength=4) / len(obs) == pytest.approx(chances, abs=0.01)
    assert set(actions.tolist()) == {1, 2}
