import numpy as np
import pytest

from ludometer import InputError
from ludometer.envs import make_batch
from ludometer.policy import choose, probabilities, random_policy, sample, with_noise
from support.games import shootout


@pytest.fixture
def decisions():
    return make_batch(shootout(), 3, seed=0).decisions(np.arange(3))


def test_sampling_follows_the_probabilities_and_never_picks_a_zero():
    wanted = np.array([0, 0.7, 0, 0.3, 0])
    actions = sample(np.tile(wanted, (40_000, 1)), np.random.default_rng(0))
    assert set(actions) == {1, 3}
    assert np.mean(actions == 1) == pytest.approx(0.7, abs=0.01)


def test_a_policy_may_answer_with_actions(decisions):
    assert probabilities(lambda _: [1, 0, 1], decisions)[:, 1].tolist() == [1, 0, 1]


def test_noise_mixes_in_legal_actions_only(decisions):
    noisy = with_noise(lambda _: [0, 0, 0], 0.2)
    assert noisy(decisions)[0] == pytest.approx([0.9, 0.1, 0, 0])
    assert random_policy(decisions)[0].tolist() == [0.5, 0.5, 0, 0]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([[0.5, 0.5]] * 3, "shape"),
        (None, "shape"),
        ([[0.6, 0.6, 0, 0]] * 3, "sum to 1"),
        ([[1.5, -0.5, 0, 0]] * 3, "at least 0"),
        ([[np.nan, 1, 0, 0]] * 3, "sum to 1"),
        ([9, 9, 9], "one of the game's actions"),
        ([[0.5, 0, 0.5, 0]] * 3, "illegal"),
    ],
)
def test_a_bad_answer_is_refused(decisions, answer, message):
    with pytest.raises(InputError, match=message):
        probabilities(lambda _: answer, decisions)


def test_hidden_information_stays_hidden_from_policies():
    batch = make_batch(shootout(perfect_information=False), 1, seed=0)
    with pytest.raises(InputError, match="hidden information"):
        _ = batch.decisions(np.arange(1)).states


def test_a_game_of_many_actions_is_put_to_a_policy_in_portions():
    game, sizes = shootout(num_actions=2**17), []

    def second_action(decisions):
        sizes.append(len(decisions))
        return [1] * len(decisions)

    decisions = make_batch(game, 150, seed=0).decisions(np.arange(150))
    assert choose(second_action, decisions, np.random.default_rng(0)).tolist() == [1] * 150
    assert sizes == [64, 64, 22]
