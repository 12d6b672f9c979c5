"""Our work keeps to one thread, and the host program's own settings come back."""

import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

import ludometer
from ludometer.agents.policies.network import forward


def blas_threads():
    """A BLAS that was built without threads, such as the one that cvxpy loads, always has one."""
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return {pool["num_threads"] for pool in pools if pool.get("threading_layer") != "disabled"}


@pytest.fixture(autouse=True)
def _a_host_with_three_threads():
    usual = torch.get_num_threads()
    torch.set_num_threads(3)
    with threadpool_limits(3, "blas"):
        yield
        after = torch.get_num_threads(), blas_threads()
    torch.set_num_threads(usual)
    assert after == (3, {3})


def test_a_network_plays_on_one_thread():
    seen, network = [], torch.nn.Linear(2, 2)
    network.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))
    forward(network, torch.zeros(1, 2).numpy())
    assert seen == [1]


def test_evaluate_has_one_blas_thread():
    seen = set()

    def policy(decisions):
        seen.update(blas_threads())
        return decisions.masks.argmax(1)

    ludometer.evaluate(ludometer.make_game("blackjack", ranks=3), policy, games=100)
    assert seen == {1}


def test_training_that_fails_still_gives_the_threads_back(tmp_path):
    def stop(_):
        raise RuntimeError(torch.get_num_threads(), blas_threads())

    game = ludometer.make_game("blackjack", ranks=3)
    with pytest.raises(RuntimeError) as stopped:
        ludometer.train(game, steps=2000, threads=1, out=tmp_path, callback=stop)
    assert stopped.value.args == (1, {1})
