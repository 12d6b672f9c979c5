import os
import signal
import sys

import pytest

from ludometer import InputError
from ludometer.estimate import parallel


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
@pytest.mark.parametrize(
    ("end", "message"),
    [
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), "was killed"),
        (lambda _: os._exit(0), "was killed"),
        (lambda _: sys.exit(0), "cut short"),
    ],
)
def test_a_worker_that_ends_early_is_an_error_of_one_line(end, message, monkeypatch):
    monkeypatch.setattr(parallel, "worker_count", lambda: 2)
    with pytest.raises(InputError, match=message) as caught:
        parallel.run_all("Working", [end, lambda _: 1], 1)
    assert len(caught.value.lines) == 1
