import pytest
import torch

from ludometer.agents.policies import precision
from ludometer.agents.policies.network import forward, mlp

CPU = torch.device("cpu")


@pytest.fixture
def network():
    torch.manual_seed(0)
    return mlp([20, 64, 64, 1])


@pytest.mark.parametrize("rows", [0, 1, 128, 200])
def test_half_precision_is_close_and_leaves_the_weights_alone(network, rows, monkeypatch):
    monkeypatch.setattr(precision, "_has_bfloat16", lambda _: True)
    inputs = torch.rand(rows, 20).numpy()
    with precision.half_precision(True, CPU):
        rough = forward(network, inputs)
    exact = forward(network, inputs)
    assert (rough.shape, rough.dtype) == (exact.shape, exact.dtype)
    assert rough == pytest.approx(exact, abs=0.003)
    assert (rough != exact).any() == bool(rows)
    assert {weights.dtype for weights in network.parameters()} == {torch.float32}


def test_a_users_own_torch_code_is_left_in_float32(network, monkeypatch):
    monkeypatch.setattr(precision, "_has_bfloat16", lambda _: True)
    with precision.half_precision(True, CPU):
        assert network(torch.rand(3, 20)).dtype == torch.float32


def test_a_device_without_bfloat16_keeps_to_float32(network, monkeypatch):
    monkeypatch.setattr(precision, "_has_bfloat16", lambda _: False)
    inputs = torch.rand(9, 20).numpy()
    with precision.half_precision(True, CPU):
        outputs = forward(network, inputs)
    assert (outputs == forward(network, inputs)).all()
