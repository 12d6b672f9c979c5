"""The networks of a learner whose critic sees the whole game. A game may bring its own."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from ludometer.agents.policies.network import input_size, mlp
from ludometer.agents.policies.precision import run
from ludometer.engine import Engine
from ludometer.envs.registry import registration
from ludometer.support.arrays import Codes, Observations


class Architecture:
    """Plain stacks of layers, which suit any game."""

    # The kinds of layer in `actor` that torch lacks. A policy file may name these.
    layers: ClassVar[tuple[type[nn.Module], ...]] = ()

    def __init__(self, engine: Engine) -> None:
        self.engine, self.players = engine, len(engine.game.roles)

    def actor(self, hidden: Sequence[int]) -> nn.Sequential:
        """From a player's own inputs to a score for each action."""
        return mlp([input_size(self.engine), *hidden, self.engine.game.num_actions])

    def critic(self, hidden: Sequence[int]) -> nn.Module:
        """From an `overview` to a score for each player's result."""
        width = self.overview(self.engine.start(0)).shape[1]
        layers = mlp([width, *hidden, self.players])
        return _FromTheMover(layers, self.players) if self._one_view_is_all else layers

    def overview(self, codes: Codes) -> Observations:
        """All that any player knows. No network that acts may be given it."""
        if not self._one_view_is_all:
            return every_view(self.engine, codes)
        movers = self.engine.movers(codes).clip(min=0)
        flags = np.eye(self.players, dtype=np.float32)[movers]
        return np.hstack([self.engine.observe(codes, movers), flags])

    @property
    def _one_view_is_all(self) -> bool:
        return self.engine.game.perfect_information


def architecture_for(engine: Engine) -> Architecture:
    architecture: Architecture = resolve_name(registration(engine.game).architecture)(engine)
    return architecture


def every_view(engine: Engine, codes: Codes) -> Observations:
    """Each player's observation, and then a flag for who is to move."""
    players = range(len(engine.game.roles))
    views = [engine.observe(codes, np.full(len(codes), player)) for player in players]
    return np.hstack([*views, engine.movers(codes)[:, None] == np.array(players)])


class _FromTheMover(nn.Module):
    """Its layers count players from the mover, as the view does, so that all seats learn as one."""

    def __init__(self, layers: nn.Module, players: int) -> None:
        super().__init__()
        self.layers, self._players = layers, players

    def forward(self, overviews: Tensor) -> Tensor:
        players = torch.arange(self._players, device=overviews.device)
        movers = (overviews[:, -self._players :] * players).sum(1, keepdim=True).long()
        return run(self.layers, overviews).gather(1, (players - movers) % self._players)
