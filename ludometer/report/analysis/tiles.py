"""The few large figures at the top of the page."""

from typing import NamedTuple

from ludometer.figure import Figure
from ludometer.measure.play_statistics.wording import Writer, interval, number, percent, score
from ludometer.report.analysis.answers import has_ties, no_score, random_is_upset, wins_hold_draws
from ludometer.report.analysis.contents import NOT_KNOWN, Analysis

_TIES = ", with ties shared"


class Reading(NamedTuple):
    owner: str
    text: str
    interval: str
    known: bool = True


class Tile(NamedTuple):
    """`anchor` is that of the section that says more."""

    anchor: str
    label: str
    readings: list[Reading]
    hint: str


def tiles(analysis: Analysis) -> list[Tile]:
    length = _reading(analysis, analysis.game_length, number)
    return [
        _skill(analysis),
        *([_best_seat(analysis)] if analysis.play.contested else []),
        Tile("length", "Moves per game", [length], "by all players together"),
        _random_play(analysis),
    ]


def _skill(analysis: Analysis) -> Tile:
    if analysis.scale.in_points:
        name, write = "edge", number
        label, hint = "Points that skill is worth", "perfect play's lead over random play"
    else:
        name, write = "skill", score
        label, hint = "Skill score", "0 is a coin toss, and at 1 luck is no help"
    readings = _readings(analysis, name, write) or [Reading("", no_score(analysis), "")]
    return Tile("skill", label, readings, hint)


def _best_seat(analysis: Analysis) -> Tile:
    play = analysis.play
    label = "Best seat's points" if analysis.scale.in_points else "Best seat wins"
    if not analysis.knows(*(seat.best for seat in play.seats)):
        return Tile(
            "fairness", label, [Reading("", NOT_KNOWN, "", known=False)], "with perfect play"
        )
    top = max(play.seats, key=lambda seat: seat.best.value)
    hint = f"{top.name}, {play.seats_level}" + _TIES * wins_hold_draws(analysis)
    return Tile("fairness", label, [_reading(analysis, top.best, analysis.write)], hint)


def _random_play(analysis: Analysis) -> Tile:
    play, ties = analysis.play, _TIES * has_ties(analysis)
    if random_is_upset(analysis):
        readings = _readings(analysis, "random", percent)
        rivals = "perfect play" if play.perfect else "good players"
        return Tile("skill", "Random play wins", readings, f"against {rivals}{ties}")
    # A lone player's upset rate is not their chance of winning, nor is coming first a mean score.
    does, where = ("comes first", "against") if play.contested else ("comes out ahead", "beside")
    reading = _reading(analysis, play.upsets[-1].rate, percent)
    return Tile("upsets", f"Random play {does}", [reading], f"{where} {play.best}{ties}")


def _readings(analysis: Analysis, name: str, write: Writer) -> list[Reading]:
    several = len(analysis.play.seats) > 1
    figures = analysis.by_seat(name).items()
    return [_reading(analysis, figure, write, f"as {seat}" * several) for seat, figure in figures]


def _reading(analysis: Analysis, figure: Figure, write: Writer, owner: str = "") -> Reading:
    if not analysis.knows(figure):
        return Reading(owner, analysis.say(figure, write), "", known=False)
    return Reading(owner, write(figure.value), interval(figure, write))
