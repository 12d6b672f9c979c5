import numpy as np
import pytest
import torch

from ludometer.agents.bang.architecture import SeatActor
from ludometer.agents.bang.overview import COMMON_SIZE, PLAYER, overview
from ludometer.envs.bang import actions, cards, table
from ludometer.envs.bang.kernels import codes_of, table_of
from ludometer.envs.bang.observation import GENERAL, SEAT, observation_size, size_of
from support.bang_scenes import Scene


def test_an_overview_shows_the_targets_hand_beside_what_it_is_asked():
    s = Scene(hands={0: ["BANG!"], 1: ["Missed!", "Beer"]}, life={1: 1}, dead=[3]).play("BANG!", 1)
    players = overview(codes_of([s.state]), 5)[0, COMMON_SIZE:].view(PLAYER)
    by_seat = dict(zip(table_of(s.state).seat_of.tolist(), players, strict=False))
    target = by_seat[1]
    assert np.flatnonzero(target.held).tolist() == [cards.MISSED, cards.BEER]
    assert np.flatnonzero(target.question).tolist() == [table.ASK_SHOT]
    assert (target.lives.tolist(), target.surplus) == ([1, 0, 0, 0, 0], 0.25)
    assert by_seat[0].harmed.argmax() == target.role.argmax()
    assert (by_seat[0].has_shot, by_seat[0].question.any()) == (1, False)
    assert not any(by_seat[3].tobytes())


def test_an_aims_score_follows_its_target_round_the_table():
    torch.manual_seed(0)
    actor, order = SeatActor(5, 4, [16]), [0, 3, 1, 4, 2]
    for weights in actor.context.parameters():  # which alone tell the seats apart
        torch.nn.init.zeros_(weights)
    inputs = torch.rand(1, observation_size(5) + 4)
    general, seats, pairs, role = inputs[0].split([size_of(GENERAL), 5 * size_of(SEAT), 50, 4])
    seats, pairs = seats.view(5, -1)[order], pairs.view(5, 5, 2)[order][:, order]
    moved = torch.cat([general, seats.flatten(), pairs.flatten(), role])[None]
    before, after = (actor(rows)[0].tolist() for rows in (inputs, moved))
    assert after[: actions.AIM] == pytest.approx(before[: actions.AIM], abs=1e-6)
    for aim in range(actions.AIMS):
        wanted = [before[actions.aimed(5, aim, steps)] for steps in order]
        assert len(set(wanted)) == 5
        assert [after[actions.aimed(5, aim, s)] for s in range(5)] == pytest.approx(
            wanted, abs=1e-6
        )
