import numpy as np
import pytest

from ludometer import OVER
from ludometer.estimate.matches import Sampling
from ludometer.policy import random_policy
from support.games import DUEL_ENDS, Drawn, engine_of


def test_a_stopped_game_is_a_loss_that_might_have_been_a_win():
    engine = engine_of(Drawn({"here": (0, ["here", "won"]), "won": (OVER, [1])}, roles=("player",)))
    sampling = Sampling(engine, 0, "test", games=10, moves=0, longest=20)
    (stopped,) = sampling.scores([lambda decisions: np.zeros(len(decisions), int)])
    assert (stopped.value, stopped.low, stopped.high) == (0, 0, 1)


@pytest.mark.parametrize(("moves", "games"), [(0, 256), (6000, 3000), (1e9, 10_000)])
def test_a_match_ends_with_its_games_or_its_moves(moves, games):
    two_moves = Drawn({"one": (0, ["two"]), "two": (1, [*DUEL_ENDS]), **DUEL_ENDS})
    sampling = Sampling(engine_of(two_moves), 0, "test", 10_000, moves, 100)
    assert len(sampling.play([random_policy] * 2)) == games
