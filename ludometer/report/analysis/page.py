"""The page of one analysed game."""

import csv
import re
from dataclasses import replace
from importlib.resources import files
from itertools import starmap
from math import ceil, floor
from pathlib import Path
from typing import NamedTuple

from ludometer.figure import Figure, exact
from ludometer.measure.depth import ELO_PER_LEVEL, Depth, Rung
from ludometer.measure.play_statistics.analysis import NOT_KNOWN, Analysis
from ludometer.measure.play_statistics.records import Flaw
from ludometer.measure.play_statistics.wording import Writer, interval, number, percent, score
from ludometer.report.analysis import answers, balance, story
from ludometer.report.charts import Bars, Columns, Lines, Row, Tone, bars, extent, histogram, lines
from ludometer.report.html import write_page
from ludometer.support.text import counted

PAGE_FILE = "report.html"

_INTERVAL = re.compile(r"(\[\S{1,20} to \S{1,20}\])")
_ACTIONS_IN_VIEW, _MOST_ACTIONS = 12, 300

# The ladder's axis gains a level below random play only for a rung this far into it.
_SLACK = 0.25

_TIES = ", with ties shared"

# The section that has each finding's evidence.
_EVIDENCE: dict[Flaw, str] = {
    "dominant_option": "options",
    "dead_action": "options",
    "uneven_deal": "deals",
    "unfair_seat": "fairness",
    "decided_early": "openness",
    "many_draws": "length",
    "many_capped": "length",
}

LANDMARKS_FILE = "landmarks.csv"


def write_analysis(path: Path, analysis: Analysis) -> None:
    play, (name, settings) = analysis.play, answers.title(analysis)
    write_page(
        path,
        "analysis.html.j2",
        title=name,
        settings=settings,
        analysis=analysis,
        play=play,
        unsettled=answers.unsettled(analysis),
        all_clear=answers.all_clear(analysis),
        cleared=answers.cleared(analysis),
        undecided=answers.undecided(analysis),
        tilts=answers.tilts(analysis),
        evidence=_EVIDENCE,
        basis=answers.basis(analysis),
        tiles=tiles(analysis),
        answers=answers.answers(analysis),
        options=balance.option_charts(analysis),
        deals=balance.deal_charts(analysis),
        depths=[_ladder(analysis, found), _depths(found, name)]
        if (found := analysis.depth)
        else [],
        story=story.tell(analysis),
        story_summary=story.summary(analysis),
        scores=_scores(analysis, name),
        gains=_gains(analysis),
        seats=_seats(analysis),
        point_charts=_points(analysis),
        lengths=_lengths(analysis),
        endings=_endings(analysis),
        upsets=_upsets(analysis),
        actions=_actions(analysis),
        mistakes=[(mistake, answers.cost(mistake.cost, analysis)) for mistake in play.mistakes],
        leader=_leader(analysis),
        measures=[histogram(measure, one) for measure, one in play.numbers.items()],
        tallies=[
            bars(measure, [*starmap(Row, one.shares.items())])
            for measure, one in play.texts.items()
        ],
        notes=[note for note in analysis.notes if "elo_span" not in note],
        unnamed=any(re.fullmatch(r"move \d+", action.name) for action in play.actions),
        number=number,
        around_intervals=_INTERVAL.split,
    )


def _row(analysis: Analysis, label: str, figure: Figure, write: Writer, tone: Tone = "main") -> Row:
    return Row(
        label, figure, tone, instead="" if analysis.knows(figure) else analysis.say(figure, write)
    )


def _ladder(analysis: Analysis, depth: Depth) -> Bars:
    def row(rung: Rung, before: Rung) -> Row:
        remarks = []
        if rung.against_best:
            remarks.append(answers.against_best(analysis, percent(rung.against_best.value)))
        if rung.games_to_show:
            games = counted(round(rung.games_to_show.value), "game")
            remarks.append(f"{games} to tell it from {before.policy}")
        tone: Tone = "own" if rung.kind == "own" else "main" if rung.kind == "best" else "muted"
        named = "" if rung.label == rung.policy else rung.policy
        remark = "; ".join(remarks)
        return Row(rung.label, rung.elo, tone, "yours" * (tone == "own"), "", named, remark)

    rows = sorted(
        map(row, depth.ladder, [depth.ladder[0], *depth.ladder]), key=lambda one: -one.figure.value
    )
    low, high = extent(one.figure for one in rows)
    first, last = floor(low / ELO_PER_LEVEL + _SLACK), max(ceil(high / ELO_PER_LEVEL), 1)
    axis = first * ELO_PER_LEVEL, last * ELO_PER_LEVEL
    chart = bars("Elo above random play, with a notch at each level", rows, _elo, axis)
    return replace(chart, notches=round(100 / (last - first), 3))


def _elo(value: float) -> str:
    return number(round(value))


def _depths(depth: Depth, name: str) -> Bars:
    rows = [Row(game, exact(levels), "muted") for game, levels in landmarks("levels").items()]
    rows.append(Row(name, depth.levels, note="at least" * depth.at_least))
    rows.sort(key=lambda row: -row.figure.value)
    axis = extent(row.figure for row in rows)
    return bars("Levels, beside other games", rows, answers.levels, axis)


def _scores(analysis: Analysis, name: str) -> list[Bars]:
    """A score that is not known has no place among other games', so it gets a chart of its own."""
    alone, title = len(analysis.play.seats) == 1, f"Skill score{analysis.scale.origin}"
    own = [
        _row(analysis, name if alone else f"{name}: {seat}", skill, score)
        for seat, skill in analysis.by_seat("skill").items()
    ]
    ranges, known = (
        [row for row in own if bool(row.instead) is wanted] for wanted in (True, False)
    )
    rows = [Row(game, exact(skill), "muted") for game, skill in landmarks("skill").items()] + known
    rows.sort(key=lambda row: -row.figure.value)
    ladder = bars(f"{title}, beside solved games" if known else "Solved games' scores", rows, score)
    apart = [bars(f"{title}, of which only a range is known", ranges, score)] if ranges else []
    return [*apart, ladder]


def _axis(analysis: Analysis, rows: list[Row]) -> tuple[float, float]:
    """Points get room for a real difference, or the least of them would fill the chart."""
    if not analysis.scale.in_points:
        return (0, 1)
    low, high = extent(row.figure for row in rows)
    padding = max(analysis.play.spread - (high - low), 0)
    return (low - padding / 2, high + padding / 2) if low < 0 else (low, high + padding)


def _gains(analysis: Analysis) -> Bars:
    perfect = "perfect, forecast" if analysis.settled and not analysis.play.solved else "perfect"
    players: list[tuple[str, str, Tone]] = [
        ("optimal", perfect, "main"),
        ("best_found", "best found", "main"),
        ("random", "random", "muted"),
    ]
    several = len(analysis.play.seats) > 1
    rows = [
        _row(
            analysis, f"{analysis.seat_of(role)}: " * several + label, figure, analysis.write, tone
        )
        for role, own in analysis.roles.items()
        for name, label, tone in players
        if (figure := own.get(name))
    ]
    title = f"{analysis.results} of a perfect and a random player"
    return bars(title, rows, analysis.write, _axis(analysis, rows))


def _seats(analysis: Analysis) -> list[Bars]:
    play, write = analysis.play, analysis.write
    if not play.contested:
        return []
    best = [_row(analysis, seat.name, seat.best, write) for seat in play.seats]
    random = [Row(seat.name, seat.random, "muted") for seat in play.seats]
    axis = _axis(analysis, best + random)

    def chart(title: str, rows: list[Row]) -> Bars:
        mean = sum(row.figure.value for row in rows) / len(rows)
        return bars(title, rows, write, axis, None if any(row.instead for row in rows) else mean)

    return [chart(play.seats_level.capitalize(), best), chart("With all at random", random)]


def _points(analysis: Analysis) -> list[Columns]:
    sides = {seat.side: seat for seat in reversed(analysis.play.seats)}
    return [
        histogram(
            f"Points{f' of {seat.name}' * (len(sides) > 1)} {analysis.play.level}", seat.scores
        )
        for _, seat in sorted(sides.items())
        if seat.scores
    ]


def _lengths(analysis: Analysis) -> list[Columns]:
    moves, choices = analysis.play.moves, analysis.play.choices
    real = [] if choices == moves else [histogram("Real choices in a game", choices)]
    return [histogram("Moves in a game", moves), *real]


def _endings(analysis: Analysis) -> Bars:
    play = analysis.play
    rates = {"Drawn": play.draws, f"Unfinished after {play.longest:,} moves": play.capped}
    return bars("Games without a winner", [Row(name, rate) for name, rate in rates.items() if rate])


def _upsets(analysis: Analysis) -> Bars:
    rates = {answers.accuracy_label(upset): upset.rate for upset in analysis.play.upsets}
    if answers.random_is_upset(analysis):
        label, _ = rates.popitem()
        rates |= {f"{label}, as {seat}": rate for seat, rate in analysis.by_seat("random").items()}
    rows = [_row(analysis, label, rate, percent) for label, rate in rates.items()]
    return bars("", rows, mark=analysis.play.even.value)


def _actions(analysis: Analysis) -> list[Bars]:
    """For a result without `options`: those in view, and any others. The odd ones come first."""
    actions = [] if analysis.options else analysis.play.actions
    if len(actions) > _ACTIONS_IN_VIEW:
        actions = sorted(actions, key=lambda one: (not answers.tag(one, analysis), -one.offers))
    rows = [
        Row(action.name, action.use, "flagged" if tag else "main", tag)
        for action in actions[:_MOST_ACTIONS]
        if action.use
        for tag in [answers.tag(action, analysis)]
    ]
    title = "How often each action is chosen when it is one of several"
    return [bars(title, rows[:_ACTIONS_IN_VIEW]), bars("", rows[_ACTIONS_IN_VIEW:])]


def _leader(analysis: Analysis) -> Lines | None:
    if not (suspense := analysis.play.suspense):
        return None
    what = "the leader goes on to win" if analysis.play.contested else "the outlook proves right"
    labels = [percent(stage.played) for stage in suspense.stages]
    chances = {"": [stage.leader_wins for stage in suspense.stages]}
    return lines(
        f"How often {what}", "How much of the game has been played", labels, chances, top=1
    )


class Readout(NamedTuple):
    owner: str
    text: str
    interval: str
    known: bool = True


class Tile(NamedTuple):
    """`anchor` is that of the section that says more."""

    anchor: str
    label: str
    readouts: list[Readout]
    hint: str


def tiles(analysis: Analysis) -> list[Tile]:
    length = _readout(analysis, analysis.game_length, number)
    return [
        *_depth(analysis),
        _skill(analysis),
        *([_best_seat(analysis)] if analysis.play.contested else []),
        Tile("length", "Moves per game", [length], "by all players together"),
        _random_play(analysis),
    ]


def _depth(analysis: Analysis) -> list[Tile]:
    if not (depth := analysis.depth):
        return []
    play, levels = analysis.play, _readout(analysis, depth.levels, answers.levels)
    found = [
        Tile(
            "depth",
            "Levels of skill" + ", at least" * depth.at_least,
            [levels],
            f"steps of 75% to 25%, from random moves to {play.best}",
        )
    ]
    if depth.beginner:
        wins = play.contested and not analysis.scale.in_points
        label = "A beginner wins" if wins else "A beginner is ahead"
        hint = f"against {play.best}{_TIES * answers.has_ties(analysis)}. An equal gets 50%"
        found.append(Tile("depth", label, [_readout(analysis, depth.beginner, percent)], hint))
    return found


def _skill(analysis: Analysis) -> Tile:
    if analysis.scale.in_points:
        name, write = "edge", number
        label, hint = "Points that skill is worth", "perfect play's lead over random play"
    else:
        name, write = "skill", score
        label, hint = "Skill score", "0 is a coin toss, and at 1 luck is no help"
    readouts = _readouts(analysis, name, write) or [Readout("", answers.no_score(analysis), "")]
    return Tile("skill", label, readouts, hint)


def _best_seat(analysis: Analysis) -> Tile:
    play = analysis.play
    label = "Best seat's points" if analysis.scale.in_points else "Best seat wins"
    if not analysis.knows(*(seat.best for seat in play.seats)):
        return Tile(
            "fairness", label, [Readout("", NOT_KNOWN, "", known=False)], "with perfect play"
        )
    top = max(play.seats, key=lambda seat: seat.best.value)
    hint = f"{top.name}, {play.seats_level}" + _TIES * answers.wins_hold_draws(analysis)
    return Tile("fairness", label, [_readout(analysis, top.best, analysis.write)], hint)


def _random_play(analysis: Analysis) -> Tile:
    play, ties = analysis.play, _TIES * answers.has_ties(analysis)
    if answers.random_is_upset(analysis):
        readouts = _readouts(analysis, "random", percent)
        rivals = "perfect play" if play.perfect else "good players"
        return Tile("skill", "Random play wins", readouts, f"against {rivals}{ties}")
    # A lone player's upset rate is not their chance of winning, nor is coming first a mean score.
    does, where = ("comes first", "against") if play.contested else ("comes out ahead", "beside")
    readout = _readout(analysis, play.upsets[-1].rate, percent)
    return Tile("upsets", f"Random play {does}", [readout], f"{where} {play.best}{ties}")


def _readouts(analysis: Analysis, name: str, write: Writer) -> list[Readout]:
    several = len(analysis.play.seats) > 1
    figures = analysis.by_seat(name).items()
    return [_readout(analysis, figure, write, f"as {seat}" * several) for seat, figure in figures]


def _readout(analysis: Analysis, figure: Figure, write: Writer, owner: str = "") -> Readout:
    if not analysis.knows(figure):
        return Readout(owner, analysis.say(figure, write), "", known=False)
    return Readout(owner, write(figure.value), interval(figure, write))


def landmarks(figure: str) -> dict[str, float]:
    """Other games' `levels`, or their exact `skill` score for the first role that has one."""
    text = files("ludometer.report.analysis").joinpath(LANDMARKS_FILE).read_text("utf-8")
    rows = csv.DictReader(text.splitlines())
    return {row["title"]: float(row[figure]) for row in rows if row[figure]}
