"""Probabilities, logits and Elo."""

from math import log

import numpy as np

from ludometer.support.arrays import Floats

ELO_PER_LOGIT = 400 / log(10)


def expit(logits: Floats) -> Floats:
    """The logistic function, unchecked. SciPy's is slow to import."""
    with np.errstate(under="ignore"):
        return np.exp(-np.logaddexp(0, -logits))


def logit(probability: Floats) -> Floats:
    """The inverse of `expit`, unchecked."""
    return np.log(probability) - np.log1p(-probability)
