"""Answers drawn from known items."""

import numpy as np

from ludometer.records.irt.answers import Answers
from ludometer.records.irt.items import MISSING


def true_items(count, model, rng):
    return {
        "slope": np.full(count, 1.3) if model == "1pl" else rng.uniform(1.2, 2.4, count),
        "difficulty": np.linspace(-1, 1, count),
        "lower": rng.uniform(0.1, 0.25, count) if model in ("3pl", "4pl") else np.zeros(count),
        "upper": rng.uniform(0.85, 0.95, count) if model == "4pl" else np.ones(count),
    }


def draw_answers(items, people, rng, missing=0.0):
    """The answers, and the abilities that gave them."""
    abilities = rng.standard_normal(people)
    rising = 1 / (1 + np.exp(-items["slope"] * (abilities[:, None] - items["difficulty"])))
    chances = items["lower"] + (items["upper"] - items["lower"]) * rising
    marks = (rng.random(chances.shape) < chances).astype(np.int8)
    marks[rng.random(marks.shape) < missing] = MISSING
    return as_answers(marks), abilities


def as_answers(marks):
    marks = np.asarray(marks, np.int8)
    names = [f"q{number + 1}" for number in range(marks.shape[1])]
    return Answers(names, marks, np.ones(len(marks), np.int64))
