"""The page of one analysed game."""

import re
from pathlib import Path

from ludometer.figure import Figure, exact
from ludometer.measure.play_statistics.wording import Writer, number, percent, score
from ludometer.report.analysis import answers, verdicts
from ludometer.report.analysis.charts import Bars, Columns, Row, Tone, bars, extent, histogram
from ludometer.report.analysis.contents import Analysis
from ludometer.report.analysis.landmarks import landmarks
from ludometer.report.analysis.lines import Lines, lines
from ludometer.report.analysis.tiles import tiles
from ludometer.report.html import write_page

PAGE_FILE = "report.html"

_INTERVAL = re.compile(r"(\[\S{1,20} to \S{1,20}\])")
_ACTIONS_IN_VIEW, _MOST_ACTIONS = 12, 300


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
        all_clear=verdicts.all_clear(analysis),
        cleared=verdicts.cleared(analysis),
        undecided=verdicts.undecided(analysis),
        basis=answers.basis(analysis),
        tiles=tiles(analysis),
        answers=answers.answers(analysis),
        ladders=_ladders(analysis, name),
        gains=_gains(analysis),
        seats=_seats(analysis),
        point_charts=_points(analysis),
        lengths=_lengths(analysis),
        endings=_endings(analysis),
        upsets=_upsets(analysis),
        actions=_actions(analysis),
        mistakes=[(mistake, answers.cost(mistake.cost, analysis)) for mistake in play.mistakes],
        leader=_leader(analysis),
        measures=[histogram(measure, found) for measure, found in play.stats.items()],
        notes=[note for note in analysis.notes if "elo_span" not in note],
        unnamed=any(re.fullmatch(r"move \d+", action.name) for action in play.actions),
        number=number,
        around_intervals=_INTERVAL.split,
    )


def _row(analysis: Analysis, label: str, figure: Figure, write: Writer, tone: Tone = "main") -> Row:
    return Row(
        label, figure, tone, instead="" if analysis.knows(figure) else analysis.say(figure, write)
    )


def _ladders(analysis: Analysis, name: str) -> list[Bars]:
    """A score that is not known has no place among other games', so it gets a chart of its own."""
    alone, title = len(analysis.play.seats) == 1, f"Skill score{analysis.scale.origin}"
    own = [
        _row(analysis, name if alone else f"{name}: {seat}", skill, score)
        for seat, skill in analysis.by_seat("skill").items()
    ]
    ranges, known = (
        [row for row in own if bool(row.instead) is wanted] for wanted in (True, False)
    )
    rows = [Row(game, exact(skill), "muted") for game, skill in landmarks().items()] + known
    rows.sort(key=lambda row: -row.figure.value)
    ladder = bars(f"{title}, beside solved games" if known else "Solved games' scores", rows, score)
    apart = [bars(f"{title}, of which only a range is known", ranges, score)] if ranges else []
    return [*apart, ladder]


def _axis(analysis: Analysis, rows: list[Row]) -> tuple[float, float]:
    """Points get room for a real difference, or the least of them would fill the chart."""
    if not analysis.scale.in_points:
        return (0, 1)
    low, high = extent(row.figure for row in rows)
    room = max(analysis.play.spread - (high - low), 0)
    return (low - room / 2, high + room / 2) if low < 0 else (low, high + room)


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
    """Those in view, and any others. Of many, the odd ones come first and then the commonest."""
    actions = analysis.play.actions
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
        f"How often {what}", "How much of the game has been played", labels, chances, reach=1
    )
