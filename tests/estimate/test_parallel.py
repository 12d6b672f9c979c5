import multiprocessing
import time
from functools import partial

import pytest

from ludometer.estimate.parallel import run_all
from ludometer.support.errors import RulesError


def square(number, advance):
    advance(1)
    return number**2


def test_answers_come_in_the_order_of_the_tasks():
    assert run_all("test", [partial(square, n) for n in range(5)], 5) == [0, 1, 4, 9, 16]


def test_one_failure_ends_every_worker():
    def fail(_):
        raise RulesError("a broken rule")

    before = multiprocessing.active_children()
    with pytest.raises(RulesError, match="a broken rule"):
        run_all("test", [fail, lambda _: time.sleep(3600)], 2)
    assert multiprocessing.active_children() == before
