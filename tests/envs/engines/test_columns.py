import numpy as np
import pytest

from ludometer.envs.engines.columns import Coder, Growing, narrowed


@pytest.mark.parametrize("shape", [(), (3,)])
@pytest.mark.parametrize("distinct", [1, 256, 257])
def test_entries_come_back_whether_or_not_they_fit_in_codes(distinct, shape):
    rng = np.random.default_rng(0)
    picks = np.concatenate([rng.integers(min(distinct, 9), size=500), np.arange(distinct)])
    entries, coder = rng.random((distinct, *shape))[picks], Coder(*shape)
    for part in np.array_split(entries, 7):
        coder.extend(part)
    coded = coder.coded()
    assert len(coded.codes) == (len(entries) if distinct <= 256 else 0)
    assert np.array_equal(coded.expanded(), entries)
    assert np.array_equal(coded.take([-1, 3]), entries[[-1, 3]])


@pytest.mark.parametrize(
    ("number", "size"), [(127, 1), (128, 2), (-128, 1), (-129, 2), (2**31 - 1, 4), (2**31, 8)]
)
def test_whole_numbers_take_the_fewest_bytes_that_hold_them(number, size):
    narrow = narrowed(np.array([0, number]))
    assert (narrow.tolist(), narrow.itemsize) == ([0, number], size)


def test_offsets_widen_past_32_bits():
    offsets = Growing(np.int32)
    for number in (5, 2**31 - 1, 2**31):
        offsets.widen(number)
        offsets.extend(np.array([number]))
    assert offsets.filled.tolist() == [5, 2**31 - 1, 2**31]
