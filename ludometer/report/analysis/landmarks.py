"""Solved games to set a score among. A test holds their file to docs/results.md."""

import csv
from importlib.resources import files

LANDMARKS_FILE = "landmarks.csv"


def landmarks() -> dict[str, float]:
    """Each game's exact skill score, for the first of its roles that has one."""
    text = files("ludometer.report.analysis").joinpath(LANDMARKS_FILE).read_text("utf-8")
    return {row["title"]: float(row["skill"]) for row in csv.DictReader(text.splitlines())}
