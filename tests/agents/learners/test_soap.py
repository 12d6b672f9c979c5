import pytest
import torch

from ludometer.agents.learners.base import OPTIMIZERS
from ludometer.agents.learners.soap import SOAP


def fitting_error(name, mixing, truth, steps=1500):
    weights = torch.zeros_like(truth, requires_grad=True)
    optimizer = OPTIMIZERS[name]([weights])
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = 0.2 * (1 - step / steps)
        optimizer.zero_grad()
        inputs = torch.randn(64, len(mixing)) @ mixing
        (inputs @ (weights - truth).T).square().mean().backward()
        optimizer.step()
    return ((weights - truth).norm() / truth.norm()).item()


@pytest.mark.parametrize("seed", range(2))
def test_it_finds_the_weights_that_correlated_inputs_hide_from_adam(seed):
    torch.manual_seed(seed)
    mixing = torch.logspace(0, -2, 12)[:, None] * torch.linalg.qr(torch.randn(12, 12)).Q
    truth = torch.randn(5, 12)
    assert fitting_error("soap", mixing, truth) < 0.002
    assert fitting_error("adam", mixing, truth) > 0.05


@pytest.mark.parametrize("shape", [(7,), (513, 513)])
def test_with_no_side_to_turn_it_is_adam(shape):
    torch.manual_seed(0)
    ours, theirs = (torch.zeros(shape, requires_grad=True) for _ in range(2))
    optimizers = SOAP([ours]), torch.optim.Adam([theirs], betas=(0.9, 0.99), eps=1e-12)
    for _ in range(25):
        ours.grad = theirs.grad = torch.randn(shape)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=1e-6, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_basis_takes_no_leap(seed):
    """Some inputs are never on, and some minibatches teach nothing. Adam's limit is 2.35."""
    torch.manual_seed(seed)
    weights = torch.zeros((6, 12), requires_grad=True)
    optimizer = SOAP([weights], lr=1)
    for step in range(1, 62):
        before = weights.detach().clone()
        weights.grad = (
            torch.randn(6, 1) * torch.randn(12) * (torch.arange(12) % 3) * (step % 10 > 0)
        )
        optimizer.step()
        assert (weights - before).square().mean().sqrt() <= 2.35


def test_weights_with_no_gradient_stay_as_they_are():
    weights = torch.ones((4, 3), requires_grad=True)
    optimizer = SOAP([weights])
    for _ in range(45):
        weights.grad = torch.zeros_like(weights)
        optimizer.step()
    assert (weights == 1).all()
