"""Networks for Bang! that read every seat with the same weights, and so learn each lesson once."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ludometer.agents.bang.overview import COMMON_SIZE, PLAYER_SIZE, overview
from ludometer.agents.policies.architecture import Architecture
from ludometer.agents.policies.network import mlp
from ludometer.envs.bang.actions import AIM, AIMS
from ludometer.envs.bang.cards import ROLES
from ludometer.envs.bang.observation import GENERAL, PAIR, SEAT, columns, size_of
from ludometer.support.arrays import Codes, Observations

_GENERAL_SIZE, _SEAT_SIZE, _PAIR_SIZE = map(size_of, (GENERAL, SEAT, PAIR))
# What tells which side a seat is on.
_ALLEGIANCE = columns(SEAT, "role")[1:] + columns(SEAT, "harmed_sheriff", "avenged", "spared")
_LIVING, _IS_TARGET = columns(GENERAL, "living"), columns(SEAT, "is_target")[0]
# The width of each seat's summary, as a share of the first hidden layer's.
_SEATS_PER_LAYER = 4


class SeatActor(nn.Module):
    """Sums up each seat, forms a plan from them all, and scores an aim by its seat and the plan.

    It works on a column for each decision: joining and summing short rows would cost more than
    all its products. Policy files hold its weights, so a change to it needs a new class.
    """

    __constants__ = ("players", "roles", "hidden")

    def __init__(self, players: int, roles: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.players, self.roles, self.hidden = players, roles, list(hidden)
        self._width = width = _seat_width(hidden)
        self.seat = nn.Linear(_SEAT_SIZE + 2 * _PAIR_SIZE + 2 * len(_ALLEGIANCE), width, bias=False)
        self.context = nn.Linear(roles + ROLES, width * players)
        self.plan = mlp([_GENERAL_SIZE + _SEAT_SIZE + roles + 2 * width, *hidden, AIM + width])
        self.target = nn.Linear(width, width, bias=False)
        self.aim = nn.Linear(width, AIMS)

    def forward(self, inputs: Tensor) -> Tensor:
        players, width, count = self.players, self._width, len(inputs)
        sizes = [_GENERAL_SIZE, players * _SEAT_SIZE, players**2 * _PAIR_SIZE, self.roles]
        general, seats, pairs, role = torch.split(inputs.T.contiguous(), sizes)
        # From here on the axes are (feature, seat, decision).
        seats = seats.view(players, _SEAT_SIZE, count).transpose(0, 1)
        features = _with_dealings(seats, pairs.view(players, players, _PAIR_SIZE, count))
        context = _apply(self.context, torch.cat([role, general[_LIVING]]))
        summaries = _apply(self.seat, features).add_(context.view(width, players, count)).relu_()

        attacked = (summaries * seats[_IS_TARGET]).sum(1)
        plan = torch.cat([general, seats[:, 0], role, summaries.sum(1), attacked])
        for layer in self.plan:
            plan = _apply(layer, plan) if isinstance(layer, nn.Linear) else layer(plan)
        unaimed, intent = torch.split(plan, [AIM, width])
        aimed = _apply(self.aim, (_apply(self.target, summaries) + intent[:, None]).relu_())
        return torch.cat([unaimed, aimed.flatten(0, 1)]).T


class _TableCritic(nn.Module):
    def __init__(self, players: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.player = nn.Linear(PLAYER_SIZE, width := _seat_width(hidden))
        self.table = mlp([COMMON_SIZE + players * width, *hidden, players])

    def forward(self, overviews: Tensor) -> Tensor:
        players = torch.unflatten(overviews[:, COMMON_SIZE:], 1, (-1, PLAYER_SIZE)).contiguous()
        summaries = self.player(players).relu().flatten(1)
        scores: Tensor = self.table(torch.cat([overviews[:, :COMMON_SIZE], summaries], dim=1))
        return scores


class BangArchitecture(Architecture):
    layers = (SeatActor,)

    def actor(self, hidden: Sequence[int]) -> nn.Sequential:
        return nn.Sequential(SeatActor(self.players, len(set(self.engine.game.roles)), hidden))

    def critic(self, hidden: Sequence[int]) -> nn.Module:
        return _TableCritic(self.players, hidden)

    def overview(self, codes: Codes) -> Observations:
        return overview(codes, self.players)


def _seat_width(hidden: Sequence[int]) -> int:
    return max(hidden[0] // _SEATS_PER_LAYER, 1)


def _with_dealings(seats: Tensor, pairs: Tensor) -> Tensor:
    """Add each seat's dealings with the mover, and the sides of its victims and its attackers."""
    harmed, sides = pairs[:, :, 0], seats[_ALLEGIANCE]
    from_mover, to_mover = pairs[0].transpose(0, 1), pairs[:, 0].transpose(0, 1)
    victims, attackers = (harmed * sides[:, None]).sum(2), (harmed * sides[:, :, None]).sum(1)
    return torch.cat([seats, from_mover, to_mover, victims, attackers])


def _apply(layer: nn.Linear, features: Tensor) -> Tensor:
    """A linear layer along the first axis."""
    flat, weight = features.flatten(1), layer.weight
    outputs = (
        weight @ flat if layer.bias is None else torch.addmm(layer.bias[:, None], weight, flat)
    )
    return outputs.view(len(weight), *features.shape[1:])
