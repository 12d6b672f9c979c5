"""A designer's questions, each answered in a sentence that the page and the terminal share."""

from collections.abc import Callable, Mapping

from ludometer.figure import Figure
from ludometer.measure.play_statistics.findings import is_dead, peers
from ludometer.measure.play_statistics.records import Action, Upset
from ludometer.measure.play_statistics.wording import Writer, number, percent, phrase, score
from ludometer.report.analysis.contents import Analysis
from ludometer.report.overview.groups import as_typed, game_of
from ludometer.storage.runs import flatten
from ludometer.text import listed, quoted

_HARDLY_EVER = 0.02
_TIES = " A tie counts as part of a win."
_NAMED = 3
_EFFORT_STEP = 4


def title(analysis: Analysis) -> tuple[str, str]:
    """The game's name, and its own settings."""
    name, own = game_of({key: as_typed(value) for key, value in flatten(analysis.config).items()})
    shown = [f"{k}={v}" for k, v in own.items() if k not in ("path", "id", "rules_version")]
    return name, ", ".join(shown)


def unsettled(analysis: Analysis) -> str:
    """What to say first of a run whose players had more to learn."""
    if analysis.settled:
        return ""
    if analysis.play.solved:
        return "Not settled: the solver found no way of playing on which no player could improve."
    return (
        "Not settled: the players were still improving, so the intervals are wide, and what is "
        "said of their games may not hold for better ones. "
        f"Try effort={max(_EFFORT_STEP * analysis.config['effort'], 1):g}."
    )


def no_flaw(analysis: Analysis) -> str:
    """Wide intervals can hide a flaw."""
    return "No flaw found" if analysis.settled else "No flaw found yet"


def basis(analysis: Analysis) -> str:
    """How far the scores can be trusted."""
    several = len({seat.side for seat in analysis.play.seats}) > 2
    if analysis.play.solved:
        exact = all(figure.method == "exact" for figure in analysis.figures("optimal").values())
        said = "Solved exactly." if exact else "Solved approximately."
        return said + " With three or more players, other ways to play well may differ." * several
    return "Estimated by training players, without solving the game." + several * (
        " With three or more players there is no one value: an interval is the range over the "
        "equilibria that were found."
    )


def _each(figures: Mapping[str, Figure], write: Writer) -> str:
    if len(figures) == 1:
        return phrase(next(iter(figures.values())), write)
    return ", ".join(f"{name} {phrase(figure, write)}" for name, figure in figures.items())


def scores(analysis: Analysis) -> str:
    """Each role's score. In points the edge comes first, as it does not move with the bounds."""
    said = (
        f"Skill score{analysis.scale.origin}: {_each(analysis.figures('skill'), score) or 'none'}."
    )
    if not analysis.scale.in_points:
        return said
    return f"Points that skill is worth: {_each(analysis.figures('edge'), number)}. {said}"


def skill(analysis: Analysis) -> str:
    if not (scored := analysis.figures("skill")):
        return "There is no skill score, as even a perfect player gets the lowest outcome."
    role = next(iter(scored))
    optimal, random = (
        phrase(analysis.figures(name)[role], analysis.write) for name in ("optimal", "random")
    )
    alone = len(analysis.play.seats) == 1
    who = "A player" if alone else f"Among perfect players, {quoted(role)}"
    gets = f"averages {optimal} points" if analysis.scale.in_points else f"wins {optimal} of games"
    ties = _TIES * wins_hold_draws(analysis)
    return f"{who} {gets} by playing perfectly, and {random} by picking moves at random.{ties}"


def fairness(analysis: Analysis) -> str:
    seats, write = analysis.play.seats, analysis.write
    if not analysis.play.contested:
        return ""
    best = _each({seat.name: seat.best for seat in seats}, write)
    random = _each({seat.name: seat.random for seat in seats}, write)
    by_design = " The roles are unequal by design." * (len(peers(seats)) > 1)
    said = f"{analysis.results} {analysis.play.level}: {best}. At random: {random}."
    return said + _TIES * wins_hold_draws(analysis) + by_design


def length(analysis: Analysis) -> str:
    play, turns = analysis.play, analysis.game_turns
    low, high = map(number, play.moves.usual)
    usual = "" if low == high else f", and usually {low} to {high}"
    real = f"Of those, {phrase(play.choices.mean, number)} are real choices"
    endings = [
        f" {ending}: {phrase(rate)} of games."
        for ending, rate in (("Drawn", play.draws), ("Unfinished", play.capped))
        if rate and rate.value
    ]
    return (
        f"A game lasts {phrase(analysis.game_length, number)} moves on average{usual}. "
        f"{'Every move is a real choice' if play.choices == play.moves else real}."
        + (f" A game has {phrase(turns, number)} turns." if turns else "")
        + "".join(endings)
    )


def upsets(analysis: Analysis) -> str:
    play, upset = analysis.play, analysis.play.upsets[1]
    does = "wins {} of games against" if play.contested else "comes out ahead in {} of games beside"
    return (
        f"A player who makes {percent(1 - upset.accuracy)} of their moves at random "
        f"{does.format(phrase(upset.rate))} {analysis.best}, where an equal would in "
        f"{phrase(play.even)}.{_TIES * has_ties(analysis)}"
    )


def has_ties(analysis: Analysis) -> bool:
    """Whether shared first places add visibly to the upset rates."""
    return _has_draws(analysis) or not analysis.play.contested


def wins_hold_draws(analysis: Analysis) -> bool:
    """Whether draws add visibly to what is shown as a seat's wins."""
    return _has_draws(analysis) and not analysis.scale.in_points


def _has_draws(analysis: Analysis) -> bool:
    return analysis.play.draws is not None and analysis.play.draws.value >= _HARDLY_EVER


def accuracy_label(upset: Upset) -> str:
    return f"{percent(upset.accuracy)} accurate" if upset.accuracy else "Random"


def habit(action: Action, analysis: Analysis) -> str:
    """What stands out about an action's use, if its interval leaves no doubt."""
    if analysis.settled and is_dead(action, analysis.play.solved):
        return "never worth taking"
    if action.use.high < _HARDLY_EVER:
        return "hardly ever chosen" if action.use.value else "never chosen"
    if action.use.low > 1 - _HARDLY_EVER:
        return "always chosen" if action.use.value == 1 else "nearly always chosen"
    return ""


def moves(analysis: Analysis) -> str:
    if not (actions := analysis.play.actions):
        return f"With {analysis.best}, nobody had a choice to make."
    habits: dict[str, list[str]] = {}
    for action in actions:
        habits.setdefault(habit(action, analysis), []).append(quoted(action.name))
    said = [f"{how.capitalize()}: {listed(names, _NAMED)}." for how, names in habits.items() if how]
    said = said or ["No action stands out as always or never chosen."]
    for mistake in analysis.play.mistakes[:1]:
        # An oracle averages over what the mover cannot see, and a replay does not.
        hindsight = ", in hindsight" * (analysis.play.hidden and not analysis.play.solved)
        said.append(f"One mistake can cost {cost(mistake.cost, analysis)}{hindsight}.")
    return " ".join(said)


def cost(figure: Figure, analysis: Analysis) -> str:
    if analysis.scale.in_points:
        return f"{phrase(figure, number)} points"
    return f"{phrase(figure, lambda share: number(round(100 * share, 1)))} wins in 100"


def openness(analysis: Analysis) -> str:
    if not (suspense := analysis.play.suspense):
        return "No game finished."
    halfway = phrase(suspense.halfway)
    changes, comebacks = phrase(suspense.lead_changes, number), phrase(suspense.comebacks)
    if analysis.play.contested:
        return (
            f"Whoever leads halfway wins {halfway} of games. The lead changes {changes} times a "
            f"game, and {comebacks} of games are won from far behind.{_TIES * has_ties(analysis)}"
        )
    result = "beat par" if analysis.scale.in_points else "be won"
    return (
        f"Halfway, you can tell in {halfway} of games whether it will {result}. The outlook turns "
        f"{changes} times a game, and {comebacks} of games end in a way that had looked remote."
    )


def own_measures(analysis: Analysis) -> str:
    stats = analysis.play.stats.items()
    means = "; ".join(f"{name} {phrase(found.mean, number)}" for name, found in stats)
    return means and f"On average: {means}."


# By their anchors on the page, most important first.
QUESTIONS: dict[str, tuple[str, Callable[[Analysis], str]]] = {
    "skill": ("How much is skill?", skill),
    "fairness": ("Is it fair?", fairness),
    "length": ("How long is it?", length),
    "upsets": ("How often does the weaker player win?", upsets),
    "moves": ("Which moves matter?", moves),
    "openness": ("Does it stay open?", openness),
    "measures": ("What do your own measures show?", own_measures),
}


def answers(analysis: Analysis) -> dict[str, tuple[str, str]]:
    """Each question that has an answer for this game, with that answer."""
    found = {key: (question, answer(analysis)) for key, (question, answer) in QUESTIONS.items()}
    return {key: pair for key, pair in found.items() if pair[1]}
