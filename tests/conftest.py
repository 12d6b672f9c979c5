import gc
import os
import sys

# Tests run side by side, and threads would only fight over the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")

import absl.logging
import pytest
from hypothesis import HealthCheck, settings

from support.kernels import keep_kernels

keep_kernels()

# Hydra closes every log handler, and the one that TensorBoard loads would close pytest's capture.
absl.logging.get_absl_handler().python_handler.stream = sys.__stderr__

# No test may fail for a slow or busy machine.
settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LUDOMETER_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _no_training_plot(request, monkeypatch):
    """Drawing a run's curves takes longer than most quick tests' training."""
    if not any(map(request.node.get_closest_marker, ("plots", "slow"))):
        monkeypatch.setattr("ludometer.report.plots.curve.plot_curves", lambda *_: None)


def pytest_collection_finish():
    # Each full collection would otherwise walk through every library that the tests import.
    gc.freeze()
