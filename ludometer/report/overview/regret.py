"""The report's section on where evaluated policies lose their points."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import NamedTuple

from PIL import Image
from pydantic import TypeAdapter

from ludometer.envs.adapters.canvas import picture
from ludometer.envs.registry import GAMES, game_from
from ludometer.game import render
from ludometer.measure.regret.records import Breakdown, Slip
from ludometer.measure.runs import Run
from ludometer.report.charts import Bars, Row, bars, extent
from ludometer.report.overview.groups import Group
from ludometer.report.regret import ENDLESS, price, sortings, source
from ludometer.support.errors import InputError

MOST_GROUPS = 12

_COLOURS = 64
# From a state that is damaged, or of other rules. It still has its text.
_UNREADABLE = (InputError, LookupError, OverflowError, TypeError, ValueError)


class Board(NamedTuple):
    """A slip under its heading. `png` is in base 64, and empty if the game has only its text."""

    heading: str
    slip: Slip
    price: str
    png: str


@dataclass(frozen=True)
class Losses:
    """One role of one run."""

    title: str
    summary: str
    charts: list[Bars]
    boards: list[Board]


def losses(groups: Sequence[Group]) -> tuple[list[Losses], str]:
    """Each role of the first run of each group that has parts, and a remark on any left out."""
    firsts = [
        (group, run)
        for group in groups
        if (run := next((run for run in group.runs if run.record.regret_parts), None))
    ]
    shown = [
        _of_role(f"{group.game}: {group.label} as {role}", run, breakdown)
        for group, run in firsts[:MOST_GROUPS]
        for role, breakdown in run.record.regret_parts.items()
    ]
    remark = f"These are the first {MOST_GROUPS} of {len(firsts)} groups."
    return shown, remark if len(firsts) > MOST_GROUPS else ""


def _of_role(title: str, run: Run, breakdown: Breakdown) -> Losses:
    endless = [Row(ENDLESS, breakdown.endless, "flagged")] if breakdown.endless else []
    rows = {
        heading: [*(Row(part.name, part.regret) for part in parts), *endless]
        for heading, parts in sortings(breakdown, run.record.outcome_bounds)
    }
    axis = extent(row.figure for some in rows.values() for row in some)
    slips = [(f"Costliest position {n}", slip) for n, slip in enumerate(breakdown.costliest, 1)]
    slips += [("Worst single move", breakdown.blunder)] if breakdown.blunder else []
    return Losses(
        title,
        f"The parts add up to {breakdown.total:.4f} ({source(breakdown)}). The run is {run.name}.",
        [bars(heading, some, "{:.4f}".format, axis) for heading, some in rows.items()],
        [Board(heading, slip, price(slip), _png(run, slip)) for heading, slip in slips],
    )


def _png(run: Run, slip: Slip) -> str:
    """Only built-in games are drawn, since a report never loads a user's code."""
    try:
        config = run.record.config["game"]
        if GAMES[config["name"]].external:
            return ""
        game = game_from(config)
        state = TypeAdapter(type(game.start())).validate_python(slip.state)
        player = game.mover(state)
        if render(game, state, player) != slip.position:
            return ""
    except _UNREADABLE:
        return ""
    file = BytesIO()
    Image.fromarray(picture(game, state, player)).quantize(_COLOURS).save(file, "png")
    return b64encode(file.getvalue()).decode()
