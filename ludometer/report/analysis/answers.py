"""A designer's questions, each answered in a sentence that the page and the terminal share."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ludometer.figure import Figure
from ludometer.measure.balance.findings import FEWEST_OPTIONS, tried_apart
from ludometer.measure.depth import Rung
from ludometer.measure.play_statistics.analysis import NOT_KNOWN, Analysis
from ludometer.measure.play_statistics.findings import peers
from ludometer.measure.play_statistics.records import Action, Flaw, Upset
from ludometer.measure.play_statistics.wording import Writer, loss, number, percent, phrase, score
from ludometer.report.analysis.balance import at_fault, strongest, widest_deals
from ludometer.report.overview.groups import as_typed, game_of
from ludometer.storage.runs import flatten
from ludometer.support.terminal import say
from ludometer.support.text import listed, printable, quoted

_HARDLY_EVER = 0.02
_TIES = " A tie counts as part of a win."
_NAMED = 3
_EFFORT_STEP = 4

FLAWS: dict[Flaw, str] = {
    "dominant_option": "an option that is too strong",
    "unfair_seat": "unfair seats",
    "uneven_deal": "an uneven deal",
    "many_capped": "many unfinished games",
    "many_draws": "many draws",
    "decided_early": "a result that is decided early",
    "dead_action": "an action never worth taking",
}


def title(analysis: Analysis) -> tuple[str, str]:
    """The game's name, and its own settings."""
    name, own = game_of({key: as_typed(value) for key, value in flatten(analysis.config).items()})
    shown = [f"{k}={v}" for k, v in own.items() if k not in ("path", "id", "rules_version")]
    return name, ", ".join(shown)


def unsettled(analysis: Analysis) -> str:
    """What to say first of a run that does not know perfect play."""
    if analysis.settled:
        return ""
    if analysis.play.solved:
        return (
            "Not settled: no one way of playing is known to be the best, so only ranges are given "
            "for perfect play. What is said of games holds for the one way that was found."
        )
    # Runs that already agree at full effort lack a check, and not more training.
    effort = analysis.config["effort"]
    may_help = analysis.settled is False or effort < 1
    advice = f" Try effort={max(_EFFORT_STEP * effort, 1):g}." * may_help
    return (
        "Not settled: perfect play is not known, so only ranges are given for it."
        f"{_training(analysis)}{_beaten(analysis)} What is said of games holds for the best "
        f"players found, and may not for better ones.{advice}"
    )


def _beaten(analysis: Analysis) -> str:
    if analysis.play.solved or not (analysis.depth and analysis.depth.better):
        return ""
    better = listed([quoted(_short(rung)) for rung in analysis.depth.better])
    return f" The best play found is beaten by {better}, so it is not perfect."


def _training(analysis: Analysis) -> str:
    """What to say if the best play found is no better than random play."""
    names = ("optimal", "best_found", "random")
    roles = [[own.get(name) for name in names] for own in analysis.roles.values()]
    known = [(top, best, random) for top, best, random in roles if top and best and random]
    if any(random.low > best.high for _, best, random in known):
        return " Training failed: random play does better than the best play found."
    if not known or any(best.low > random.value for _, best, random in known):
        return ""
    if any(top.low > random.high for top, _, random in known):
        return " Training failed: it found nothing better than random play."
    return " Either training failed or the game is luck: it found nothing better than random play."


def basis(analysis: Analysis) -> str:
    """How far the scores can be trusted."""
    if analysis.play.perfect:
        exact = all(figure.method == "exact" for figure in analysis.figures("optimal").values())
        return "Solved exactly." if exact else "Solved approximately."
    if analysis.play.solved:
        return "Solved for one way of playing well."
    several = len({seat.side for seat in analysis.play.seats}) > 2
    forecast = " An estimate is a forecast whose record is on the calibration page."
    return (
        "Estimated by training players, without solving the game."
        + forecast * bool(analysis.settled)
        + " With three or more players, other ways to play well may differ." * several
    )


def _each(analysis: Analysis, figures: Mapping[str, Figure], write: Writer) -> str:
    if len(analysis.play.seats) == 1:
        return "".join(analysis.say(figure, write) for figure in figures.values())
    # A seat's number must not run into its figure.
    return ", ".join(
        f"{quoted(name) if name[-1:].isdigit() else name} {analysis.say(figure, write)}"
        for name, figure in figures.items()
    )


def scores(analysis: Analysis) -> str:
    """Each role's score. In points the edge comes first, as it does not move with the bounds."""
    skills = _each(analysis, analysis.by_seat("skill"), score) or no_score(analysis)
    said = f"Skill score{analysis.scale.origin}: {skills}."
    if not analysis.scale.in_points:
        return said
    return (
        f"Points that skill is worth: {_each(analysis, analysis.by_seat('edge'), number)}. {said}"
    )


def no_score(analysis: Analysis) -> str:
    return "none" if analysis.knows(*analysis.figures("optimal").values()) else NOT_KNOWN


def skill(analysis: Analysis) -> str:
    if not (scored := analysis.figures("skill")):
        if analysis.play.perfect:
            return "There is no skill score, as even a perfect player gets the lowest outcome."
        return "There is no skill score, as the best play found gets the lowest outcome."
    role, alone = next(iter(scored)), len(analysis.play.seats) == 1
    optimal, random = (analysis.figures(name)[role] for name in ("optimal", "random"))
    seat, ties = quoted(analysis.seat_of(role)), _TIES * wins_hold_draws(analysis)
    verb, unit = ("average", "points") if analysis.scale.in_points else ("win", "of games")
    most, least = (analysis.say(figure, analysis.write) for figure in (optimal, random))
    if analysis.knows(optimal):
        who = "A player" if alone else f"Among perfect players, {seat}"
        does = f"{verb}s" if analysis.play.solved else f"is forecast to {verb}"
        return (
            f"{who} {does} {most} {unit} by playing perfectly, and {least} by picking moves at "
            f"random.{ties}"
        )
    who = "a player" if alone else seat
    said = [
        "Perfect play is not known."
        if not analysis.play.solved
        else "Ways to play well may differ."
    ]
    if most != NOT_KNOWN:
        said.append(f"With perfect play, {who} would {verb} {most} {unit}.")
    if found := analysis.figures("best_found").get(role):
        said.append(
            f"With the best play found, {who} {verb}s {phrase(found, analysis.write)} {unit}."
        )
    if least != NOT_KNOWN:
        said.append(
            f"Picking moves at random{'' if alone else ' against good players'} gets {least}."
        )
    return " ".join(said) + ties


def fairness(analysis: Analysis) -> str:
    play, write = analysis.play, analysis.write
    if not play.contested:
        return ""
    best = _each(analysis, {seat.name: seat.best for seat in play.seats}, write)
    random = _each(analysis, {seat.name: seat.random for seat in play.seats}, write)
    said = f"{analysis.results} {play.seats_level}: {best}. With all at random: {random}."
    known = analysis.knows(*(seat.best for seat in play.seats))
    partners = len({seat.side for seat in play.seats}) < len(play.seats)
    return (
        "Only ranges are known. " * (not known)
        + said
        + _TIES * wins_hold_draws(analysis)
        + " Partners each count their side's result." * partners
        + " The roles are unequal by design." * (len(peers(play.seats)) > 1)
    )


def length(analysis: Analysis) -> str:
    play, turns = analysis.play, analysis.game_turns
    low, high = map(number, play.moves.usual)
    usual = "" if low == high else f", and usually {low} to {high}"
    choices = phrase(play.choices.mean, number)
    real = f"Of those, {choices} {'is a real choice' if choices == '1' else 'are real choices'}"
    endings = [
        f" {ending}: {phrase(rate)} of games."
        for ending, rate in (("Drawn", play.draws), ("Unfinished", play.capped))
        if rate and rate.value
    ]
    return (
        f"A game lasts {_amount(analysis.game_length, 'move')} on average{usual}. "
        f"{'Every move is a real choice' if play.choices == play.moves else real}."
        + (f" A game has {_amount(turns, 'turn')}." if turns else "")
        + "".join(endings)
    )


def _amount(figure: Figure, noun: str) -> str:
    said = phrase(figure, number)
    return f"{said} {noun}{'s' * (said != '1')}"


def upsets(analysis: Analysis) -> str:
    play, upset = analysis.play, analysis.play.upsets[1]
    does = "wins {} of games against" if play.contested else "comes out ahead in {} of games beside"
    return (
        f"A player who makes {percent(1 - upset.accuracy)} of their moves at random "
        f"{does.format(analysis.say(upset.rate, percent))} {play.best}, where an equal would in "
        f"{phrase(play.even)}.{_TIES * has_ties(analysis)}"
    )


def random_is_upset(analysis: Analysis) -> bool:
    """Whether the roles' `random` figures already give a random player's upset rate."""
    return analysis.play.contested and not analysis.scale.in_points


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


def options(analysis: Analysis) -> str:
    if not (ranked := strongest(analysis)):
        return ""
    top = next((one for one in ranked if one.action in at_fault(analysis, "dominant_option")), None)
    top = top or ranked[0]
    said = f"A player who may not take {quoted(top.option)} loses {cost(top.ban_cost, analysis)}."
    rivals = [one for one in ranked if one.choice == top.choice and one is not top]
    for rival in rivals[:1]:
        said += f" A ban on {quoted(rival.option)} costs {cost(rival.ban_cost, analysis)}."
        said += tried_apart(top, rival, analysis.scale)
    state = next((one.state for one in analysis.checks if one.kind == "dominant_option"), None)
    verdicts: dict[str | None, str] = {
        None: "Every choice has too few options for one to be called so. ",
        "clear": "No option is too strong. "
        if len(rivals) + 1 >= FEWEST_OPTIONS
        else f"No option is too strong, in choices of {FEWEST_OPTIONS} or more. ",
        "unknown": "That could not be told. ",
    }
    return verdicts.get(state, "") + said


def deals(analysis: Analysis) -> str:
    if not (events := widest_deals(analysis)):
        return ""
    best, worst = (
        f"{analysis.say(deal.result, analysis.write)} with {quoted(deal.outcome)}"
        for deal in (events[0][0], events[0][-1])
    )
    deal, verb = events[0][0], "averages" if analysis.scale.in_points else "wins"
    return f"{quoted(deal.seat)} {verb} {best}, and {worst}."


def levels(value: float) -> str:
    return f"{value:.1f}"


def depth(analysis: Analysis) -> str:
    if not (found := analysis.depth):
        return ""
    best = analysis.play.best
    said = [
        f"From random moves to {best} there are {'at least ' * found.at_least}"
        f"{phrase(found.levels, levels)} levels."
    ]
    if found.beginner:
        said.append(f"A beginner {against_best(analysis, phrase(found.beginner))}.")
    if games := found.games_for_skill:
        said.append(
            f"After {_amount(games, 'game')}, {best} is ahead of a beginner 19 times in 20."
        )
    for rung in found.ladder:
        if rung.kind == "own" and rung.against_best:
            said.append(
                f"{quoted(_short(rung))} {against_best(analysis, phrase(rung.against_best))}."
            )
    return " ".join(said) + _beaten(analysis)


def _short(rung: Rung) -> str:
    """A bot goes by its function."""
    return rung.label.rpartition(".py:")[2]


def against_best(analysis: Analysis, share: str) -> str:
    """`wins 12% against perfect play`. An equal gets 50%, however many play."""
    best = analysis.play.best
    if analysis.scale.in_points or not analysis.play.contested:
        return f"is ahead of {best} in {share} of games"
    if len({seat.side for seat in analysis.play.seats}) > 2:
        return f"takes {share} of the wins, seat for seat, against {best}"
    return f"wins {share} against {best}"


def tag(action: Action, analysis: Analysis) -> str:
    """Games that were watched prove no never."""
    if action.dead and any(one.kind == "dead_action" for one in analysis.findings):
        return "never worth taking"
    return "hardly ever chosen" if action.use and action.use.high < _HARDLY_EVER else ""


def moves(analysis: Analysis) -> str:
    if not any(action.use for action in analysis.play.actions):
        return f"With {analysis.play.best}, nobody had a choice to make."
    habits: dict[str, list[str]] = {}
    for action in analysis.play.actions:
        habits.setdefault(tag(action, analysis), []).append(quoted(action.name))
    said = []
    for mistake in analysis.play.mistakes[:1]:
        # An oracle averages over what the mover cannot see, and a replay does not.
        hindsight = ", in hindsight" * (analysis.play.hidden and not analysis.play.solved)
        said.append(f"One mistake can cost {cost(mistake.cost, analysis)}{hindsight}.")
    said = said or ["No one mistake was shown to cost anything."]
    said += [
        f"{how.capitalize()}: {listed(names, _NAMED)}." for how, names in habits.items() if how
    ]
    return " ".join(said)


def cost(figure: Figure, analysis: Analysis) -> str:
    said = loss(figure, analysis.scale, analysis.say)
    return "an amount that is not known" if said.startswith(NOT_KNOWN) else said


def openness(analysis: Analysis) -> str:
    if not (suspense := analysis.play.suspense):
        return "No game that was watched finished."
    halfway = phrase(suspense.halfway)
    changes, comebacks = phrase(suspense.lead_changes, number), phrase(suspense.comebacks)
    if not analysis.play.solved:
        # The network's own errors are not in these intervals.
        changes = f"roughly {number(round(suspense.lead_changes.value, 1))}"
        comebacks = f"roughly {percent(round(suspense.comebacks.value, 2))}"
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
    stats = analysis.play.numbers.items()
    means = "; ".join(f"{name} {phrase(found.mean, number)}" for name, found in stats)
    said = [f"On average in the games watched: {means}."] if means else []
    for name, tally in analysis.play.texts.items():
        commonest = list(tally.shares.items())[:_NAMED]
        shares = ", ".join(f"{quoted(text)} {phrase(share)}" for text, share in commonest)
        said.append(f"The commonest for {quoted(name)}: {shares}.")
    return " ".join(said)


# By their anchors on the page, most important first.
QUESTIONS: dict[str, tuple[str, Callable[[Analysis], str]]] = {
    "options": ("What is too strong?", options),
    "deals": ("Is the deal even?", deals),
    "fairness": ("Is it fair?", fairness),
    "depth": ("How deep is it?", depth),
    "skill": ("How much is skill?", skill),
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


def all_clear(analysis: Analysis) -> bool:
    return not analysis.findings and all(check.state == "clear" for check in analysis.checks)


def cleared(analysis: Analysis) -> str:
    """The flaws that were looked for and ruled out."""
    return listed([FLAWS[check.kind] for check in analysis.checks if check.state == "clear"])


def tilts(analysis: Analysis) -> list[str]:
    """What was measured to lean toward a flaw, without being found one."""
    return [check.tilt for check in analysis.checks if check.tilt]


def undecided(analysis: Analysis) -> list[str]:
    """A sentence for each reason why a check could not tell."""
    by_reason: dict[str, list[str]] = {}
    for check in analysis.checks:
        if check.state == "unknown":
            by_reason.setdefault(check.reason, []).append(FLAWS[check.kind])
    return [f"About {listed(flaws)}: {reason}." for reason, flaws in by_reason.items()]


def show_analysis(analysis: Analysis, page: Path) -> None:
    """Print what the page says, a line to a question."""
    name, settings = title(analysis)
    game = f"{name} ({settings})." if settings else f"{name}."
    verdicts = [f"FINDING: {one.headline}. {one.advice}".strip() for one in analysis.findings]
    if reasons := undecided(analysis):
        verdicts.append(" ".join(["COULD NOT TELL.", *reasons]))
    lines = [
        " ".join(filter(None, [game, scores(analysis), basis(analysis), unsettled(analysis)])),
        *(verdicts or ["No flaw found."]),
        *(f"WORTH WATCHING: {tilt}" for tilt in tilts(analysis)),
        *map(" ".join, answers(analysis).values()),
        f"The page is {page}",
    ]
    say(*map(printable, lines))
