"""The sample game as the page tells it."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ludometer.figure import exact
from ludometer.measure.play_statistics.analysis import Analysis
from ludometer.measure.play_statistics.story import Story
from ludometer.measure.play_statistics.wording import number
from ludometer.report.charts import MOST_LINES, Lines, lines
from ludometer.support.text import counted, listed


class Line(NamedTuple):
    """A step in words. `swing` is a sentence at a turning point, and otherwise empty."""

    number: int
    seat: str
    colour: int
    move: str
    events: str
    outlook: str
    swing: str
    position: str


class Told(NamedTuple):
    """`owner` is the seat whose outlook each line gives."""

    chart: Lines
    owner: str
    lines: list[Line]

    @property
    def turning_points(self) -> list[Line]:
        return [line for line in self.lines if line.swing]


def summary(analysis: Analysis) -> str:
    """How the game ended, and where it turned."""
    if not (story := analysis.sample_game):
        return ""
    moves = counted(len(story.steps) - 1, "move")
    ending = f"It was still going after {moves}."
    if story.finished:
        ending = f"{_ending(analysis, story.steps[-1].outlook)} after {moves}."
    turns = [
        f"move {at}" if at else "the deal"
        for at, step in enumerate(story.steps)
        if step.turning_point
    ]
    return f"{ending} " + (
        f"It turned on {listed(turns)}." if turns else "No one moment turned it."
    )


def _ending(analysis: Analysis, outcome: Sequence[float]) -> str:
    seats = analysis.play.seats
    if analysis.scale.in_points:
        scores = [f"{number(outcome[at])} for {seats[at].name}" for at in _leaders(analysis)]
        return f"It ended with {listed(scores)}"
    if not analysis.play.contested:
        return f"It was {'lost' if not outcome[0] else 'won' if outcome[0] == 1 else 'partly won'}"
    winners = [seat for seat, own in zip(seats, outcome, strict=True) if own == max(outcome)]
    if len({seat.side for seat in winners}) > 1:
        return "It ended with no single winner"
    return f"It was won by {listed([seat.name for seat in winners])}"


def _leaders(analysis: Analysis) -> list[int]:
    """The first seat of each side."""
    sides = [seat.side for seat in analysis.play.seats]
    return sorted(sides.index(side) for side in set(sides))


def tell(analysis: Analysis) -> Told | None:
    if not (story := analysis.sample_game):
        return None
    seats, drawn = analysis.play.seats, _leaders(analysis)[:MOST_LINES]
    sides = [seats[at].side for at in drawn]
    colours = {seat.name: 1 + sides.index(seat.side) for seat in seats if seat.side in sides}
    chart = lines(
        "Expected points" if analysis.scale.in_points else "Chance of winning",
        "Moves made",
        list(map(str, range(len(story.steps)))),
        {seats[at].name: [exact(step.outlook[at]) for step in story.steps] for at in drawn},
        analysis.write,
        top=0 if analysis.scale.in_points else 1,
    )
    told = [
        Line(
            at,
            step.seat or "",
            colours.get(step.seat or "", 0),
            (step.move or "") + " (forced)" * (step.forced and at > 0),
            gathered(step.events),
            analysis.write(step.outlook[0]),
            _swing(analysis, story, at) if step.turning_point else "",
            step.position or "",
        )
        for at, step in enumerate(story.steps)
    ]
    return Told(chart, seats[0].name, told)


def _swing(analysis: Analysis, story: Story, at: int) -> str:
    """Told of the mover, or at the deal of whoever gains most."""
    seats, step = analysis.play.seats, story.steps[at]
    before = story.steps[at - 1].outlook if at else [seat.best.value for seat in seats]
    gains = np.subtract(step.outlook, before)
    who = int(np.abs(gains).round(6).argmax())
    for place, seat in enumerate(seats):
        if seat.name == step.seat and np.isclose(abs(gains[place]), abs(gains[who]), rtol=0.2):
            who = place
    old, new = (analysis.write(outlook[who]) for outlook in (before, step.outlook))
    return f"{seats[who].name} {'rises' if gains[who] > 0 else 'falls'} from {old} to {new}"


def gathered(events: Sequence[str]) -> str:
    """`first draws Copper ×3, Hut`, for events in a row that differ only in their last word."""
    parts = []
    for head, alike in groupby(events, lambda event: event.rpartition(" ")[0]):
        counts = Counter(event.rpartition(" ")[2] for event in alike)
        tails = (tail if count == 1 else f"{tail} ×{count}" for tail, count in counts.items())
        parts.append(f"{head} {', '.join(tails)}".strip())
    return "; ".join(parts)
