import numpy as np
import pytest
from scipy.optimize import rosen, rosen_der, rosen_hess

from ludometer.measure.newton import maximise


def climb(start, **options):
    return maximise(
        lambda x: -rosen(x), lambda x: (-rosen_der(x), rosen_hess(x)), np.array(start), **options
    )


def test_it_climbs_from_where_the_surface_curves_the_wrong_way():
    best = climb([0.0, 2.0])
    assert best.converged
    assert best.point == pytest.approx([1, 1], abs=1e-4)


def test_it_rests_on_a_bound():
    best = climb([-1.0, 1.0], bounds=(-2, np.array([0.5, 2])))
    assert best.converged
    assert best.point == pytest.approx([0.5, 0.25], abs=1e-5)


def test_it_says_when_it_ran_out_of_steps():
    assert not climb([-1.2, 1.0], max_steps=2).converged
