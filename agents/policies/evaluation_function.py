"""The network that search learns: what a position is worth to the player who sees it."""

from collections.abc import Sequence
from copy import deepcopy
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, mse_loss

from ludometer.agents.policies.network import mlp
from ludometer.support.arrays import Floats

_NEAREST_BOUND = 1e-7


class EvaluationFunction(nn.Module):
    """Layers beside a linear term, which give the logit of a result from 0 to 1.

    Points that are already scored add to those to come, which layers learn badly and the linear
    term learns exactly. So `in_points`, the sum is the result itself, in `unit`s from `centre`.
    Otherwise it is the logit. Several `members`, trained apart, are averaged.
    """

    __constants__: ClassVar[list[str]] = ["sizes", "in_points", "members"]
    # Search takes those from the rules, so it never learns them.
    values_endings: ClassVar[bool] = False

    def __init__(
        self,
        sizes: Sequence[int],
        in_points: bool,
        members: int = 1,
        centre: float = 0.5,
        unit: float = 1,
    ) -> None:
        super().__init__()
        self.sizes, self.in_points, self.members = list(sizes), in_points, members
        self.layers = nn.ModuleList(mlp([*sizes, 1]) for _ in range(members))
        self.linear = nn.Parameter(torch.zeros(members, sizes[0]))
        # The weights mean nothing without these, so they are stored and loaded together.
        self.centre, self.unit = (nn.Buffer(torch.tensor([float(own)])) for own in (centre, unit))

    @classmethod
    def mean_of(cls, networks: Sequence[nn.Module]) -> nn.Sequential:
        """One network of these, each of which holds such a function."""
        functions = [own for each in networks for own in each.modules() if isinstance(own, cls)]
        joined = deepcopy(functions[0])
        joined.layers = nn.ModuleList(deepcopy(own) for each in functions for own in each.layers)
        joined.linear = nn.Parameter(torch.cat([each.linear.detach() for each in functions]))
        joined.members = len(joined.layers)
        return nn.Sequential(joined)

    def forward(self, inputs: Tensor) -> Tensor:
        scores = self._scores(inputs)
        if not self.in_points:
            return scores
        return torch.logit(self.centre + self.unit * scores, _NEAREST_BOUND)

    def loss(self, inputs: Tensor, results: Tensor) -> Tensor:
        scores = self._scores(inputs)[:, 0]
        if not self.in_points:
            return binary_cross_entropy_with_logits(scores, results)
        return mse_loss(scores, (results - self.centre) / self.unit)

    def pass_through(self, weights: Floats) -> None:
        """Start the linear term at these shares of the result, for the first inputs.

        Left to learn a score's worth, it spreads that over the score's binary digits too. A digit
        that play has never set then looks like a cliff, which play keeps away from for good.
        """
        with torch.no_grad():
            self.linear[:, : len(weights)] = torch.from_numpy(weights) / self.unit

    def shrink(self, factor: float) -> None:
        """Weight decay. It spares the linear term, which so takes on all that it can."""
        with torch.no_grad():
            for weights in self.layers.parameters():
                weights.mul_(factor)

    def _scores(self, inputs: Tensor) -> Tensor:
        total: Tensor = inputs @ self.linear.sum(0, keepdim=True).T
        for layers in self.layers:
            total = total + layers(inputs)
        return total / self.members
