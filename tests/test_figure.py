import math

import pytest

from ludometer import Figure
from ludometer.figure import exact, normal
from ludometer.storage.documents import to_json


@pytest.mark.parametrize("numbers", [(math.nan, 0, 1), (0.5, 0, math.inf), (0.5, 0.6, 0.7)])
def test_a_figure_is_finite_and_inside_its_interval(numbers):
    with pytest.raises(ValueError, match="finite value inside"):
        Figure(*numbers, "sampled")


def test_an_estimate_is_never_shown_bare():
    assert f"{exact(0.25):.0%}" == "25%"
    assert f"{normal(0.5, 0.1, 'sampled'):.3f}" == "0.500 [0.304, 0.696]"


def test_json_refuses_nan():
    with pytest.raises(ValueError, match="JSON"):
        to_json({"value": math.nan})
