import threading

import numpy as np
import pytest

from ludometer import make_game, prepare
from ludometer.batch import Batch
from ludometer.game import OVER
from ludometer.policy import choose, random_policy
from ludometer.rules.engine import RulesEngine
from ludometer.support import threads
from ludometer.support.threads import by_rows, row_threads
from support.games import ROOT

ROWS = np.arange(10)


@pytest.fixture(autouse=True)
def _any_work_is_shared(monkeypatch):
    monkeypatch.setattr(threads, "_LEAST_BYTES", 1)


def test_each_thread_takes_a_share_and_rows_keep_their_order():
    everyone = threading.Barrier(3, timeout=60)

    def products(one, other):
        if len(one):
            everyone.wait()
        return np.column_stack([one, one * other]).astype(np.float32)

    with row_threads(3):
        found = by_rows(products, ROWS, ROWS + 1)
        assert by_rows(products, ROWS[:0], ROWS[:0]).shape == (0, 2)
    assert found.dtype == np.float32
    assert found.tolist() == [[row, row * (row + 1)] for row in range(10)]


def test_the_error_is_that_of_the_earliest_row():
    def refuse(rows):
        for row in rows[rows >= 4]:
            raise ValueError(f"row {row}")
        return rows

    with row_threads(4), pytest.raises(ValueError, match="row 4"):
        by_rows(refuse, ROWS)


def test_rules_in_python_stay_on_the_callers_thread():
    def thread_of(rows):
        return np.full(len(rows), threading.get_ident())

    with row_threads(3):
        assert set(prepare("blackjack").engine.by_rows(thread_of, ROWS)) == {threading.get_ident()}


@pytest.mark.medium
def test_compiled_rules_play_the_same_games_on_any_number_of_threads():
    engine = RulesEngine(make_game("custom", path=f"{ROOT}/examples/pig.py:Pig"))

    def seen_on(count):
        rng = np.random.default_rng(0)
        batch, seen = Batch(engine, 50, rng), []
        with row_threads(count):
            for _ in range(20):
                decisions = batch.decisions(rows := np.flatnonzero(batch.movers != OVER))
                seen.append(decisions.observations)
                batch.step(rows, choose(random_policy, decisions, rng))
        return np.vstack(seen)

    assert np.array_equal(seen_on(1), seen_on(3))
