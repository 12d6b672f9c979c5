"""The few large figures at the top of the page."""

from typing import NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.wording import Writer, interval, number, percent, score
from ludometer.report.analysis.answers import has_ties, wins_hold_draws
from ludometer.report.analysis.contents import Analysis

_TIES = ", with ties shared"


class Reading(NamedTuple):
    owner: str
    text: str
    interval: str


class Tile(NamedTuple):
    """`anchor` is that of the section that says more."""

    anchor: str
    label: str
    readings: list[Reading]
    hint: str


def tiles(analysis: Analysis) -> list[Tile]:
    play, found = analysis.play, [_skill(analysis)]
    if play.contested:
        top = max(play.seats, key=lambda seat: seat.best.value)
        label = "Best seat's points" if analysis.scale.in_points else "Best seat wins"
        reading = _reading(top.best, analysis.write)
        hint = f"{top.name}, {play.level}" + _TIES * wins_hold_draws(analysis)
        found.append(Tile("fairness", label, [reading], hint))
    length, upset = _reading(analysis.game_length, number), _reading(play.upsets[-1].rate, percent)
    # A lone player's upset rate is not their chance of winning.
    does, where = ("wins", "against") if play.contested else ("comes out ahead", "beside")
    against = f"{where} {analysis.best}" + _TIES * has_ties(analysis)
    return [
        *found,
        Tile("length", "Moves per game", [length], "by all players together"),
        Tile("upsets", f"Random play {does}", [upset], against),
    ]


def _skill(analysis: Analysis) -> Tile:
    if analysis.scale.in_points:
        name, write = "edge", number
        label, hint = "Points that skill is worth", "perfect play's lead over random play"
    else:
        name, write = "skill", score
        label, hint = "Skill score", "0 is a coin toss, and at 1 luck is no help"
    figures, several = analysis.figures(name).items(), len(analysis.roles) > 1
    readings = [_reading(figure, write, f"as {role}" * several) for role, figure in figures]
    return Tile("skill", label, readings or [Reading("", "none", "")], hint)


def _reading(figure: Figure, write: Writer, owner: str = "") -> Reading:
    return Reading(owner, write(figure.value), interval(figure, write))
