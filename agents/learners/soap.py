"""SOAP (Vyas and others, 2024): Adam, run in the eigenbasis of each weight matrix's gradients.

A game's inputs, and so a network's features, are strongly correlated. Adam scales each weight on
its own, and crawls along the directions that the correlations flatten.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

_EPSILON = 1e-12
# Finding the bases costs several steps, and they turn slowly.
_STEPS_BETWEEN_BASES = 20
# A longer side would cost more than the network, and is left unturned.
_LONGEST_SIDE = 512


class SOAP(torch.optim.Optimizer):
    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.99),
    ) -> None:
        super().__init__(parameters, {"lr": lr, "betas": betas})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    direction = _direction(weights.grad, self.state[weights], *group["betas"])
                    weights.sub_(direction, alpha=group["lr"])


def _direction(
    gradient: Tensor, state: dict[str, Tensor], momentum: float, memory: float
) -> Tensor:
    sides = [s for s, n in enumerate(gradient.shape) if gradient.ndim == 2 and n <= _LONGEST_SIDE]
    if not state:
        state.update(step=torch.zeros(()), mean=0 * gradient, square=0 * gradient)
        for side in sides:
            identity = torch.eye(gradient.shape[side], device=gradient.device)
            state.update({f"basis{side}": identity, f"covariance{side}": 0 * identity})
    step = int(state["step"].add_(1))
    for side in sides:
        rows = gradient.T if side else gradient
        state[f"covariance{side}"].addmm_(rows, rows.T, beta=memory, alpha=1 - memory)
        if step % _STEPS_BETWEEN_BASES == 0:
            _follow_covariance(state, side)
    if sides and step % _STEPS_BETWEEN_BASES == 0:
        # The mean has turned, and the squares cannot. Where it now meets a square near 0 it would
        # take a huge step, so restore the bound that Adam's own averages always keep.
        least = (1 - memory) * (1 - momentum**2 / memory) / (1 - momentum) ** 2
        state["square"].clamp_(min=least * state["mean"].square())

    turned = _turn(gradient, state, sides)
    mean = state["mean"].lerp_(turned, 1 - momentum)
    square = state["square"].lerp_(turned.square(), 1 - memory)
    unbiasing = (1 - memory**step) ** 0.5 / (1 - momentum**step)
    return _turn(unbiasing * mean / (square.sqrt() + _EPSILON), state, sides, back=True)


def _turn(matrix: Tensor, state: dict[str, Tensor], sides: list[int], back: bool = False) -> Tensor:
    for side in sides:
        basis = state[f"basis{side}"].T if back else state[f"basis{side}"]
        matrix = matrix @ basis if side else basis.T @ matrix
    return matrix


def _follow_covariance(state: dict[str, Tensor], side: int) -> None:
    """One round of power iteration, with the directions kept in order of their variance."""
    basis = state[f"basis{side}"]
    stretched = state[f"covariance{side}"] @ basis
    order = (basis * stretched).sum(0).argsort(descending=True, stable=True)
    mean = _turn(state["mean"], state, [side], back=True)
    basis.copy_(torch.linalg.qr(stretched[:, order]).Q)
    state["mean"] = _turn(mean, state, [side])
    state["square"] = state["square"].index_select(side, order)
