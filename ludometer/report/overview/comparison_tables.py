"""Learners across games, as tables of text."""

from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from ludometer.measure.aggregates import FEWEST_SEEDS
from ludometer.measure.trials import Trials
from ludometer.report.html import Section
from ludometer.report.overview.comparison import Comparison, Entry, Study
from ludometer.support.arrays import Floats
from ludometer.support.text import counted, listed

SHARE = "share of the edge closed"

_SCORE = (
    f"A run's score is its {SHARE}: 0 for random play and 1 for optimal play, against optimal "
    "opponents."
)
# Rounding up to whole iterations stays well within this.
_SAME_BUDGET = 1.1


def comparison_tables(comparison: Comparison) -> list[Section]:
    """With one learner of the user's own, the first has all the pairs that matter."""
    own = [entry for entry in comparison.entries if not entry.entrant.stored]
    has_more_pairs = len(own) > 1 and len(comparison.entries) > 2
    pairs = [_improvement_table(comparison)] if has_more_pairs else []
    return [_scores_table(comparison), *pairs]


def by_game_tables(study: Study) -> list[Section]:
    """Every learner's score in every game, and its exploitability wherever that is known."""
    scores = _SCORE
    if study.unscored:
        scores += f" It needs a known optimum and an edge, which {listed(study.unscored)} lacked."
    taken = "What a best response takes from the policy, in the game's units, as a mean over roles."
    tables = [
        _by_game(study, "Scores by game", lambda trials: trials.shares, 2, scores),
        _by_game(study, "Exploitability by game", exploitability, 3, taken),
    ]
    return [table for table in tables if table.rows]


def _scores_table(comparison: Comparison) -> Section:
    """Each learner's interquartile mean and cost, and how the user's best does against it."""
    subject, games = comparison.subject, comparison.games
    rows = [
        [
            entry.entrant.label,
            str(entry.seeds),
            _with_interval(entry.score, entry),
            "" if entry is subject else _improvement(subject, entry),
            f"{entry.steps[-1]:,.0f}",
            "-"
            if entry.cpu_seconds is None
            else f"{entry.cpu_seconds[-1]:.{1 + (entry.cpu_seconds[-1] < 1)}f}",
        ]
        for entry in comparison.entries
    ]
    header = ["learner", "seeds", "IQM", f"P({subject.entrant.label} is better)", "steps", "CPU s"]
    remark = (
        f"{_SCORE} IQM is the interquartile mean of the runs on {listed(games)}. P is the "
        "probability of improvement. Brackets are 95% stratified bootstrap intervals. Steps and "
        "CPU seconds of learning are means over the runs."
    )
    remark = " ".join([remark, *_caveats(comparison)])
    return Section(f"Learners on {counted(len(games), 'game')}", header, rows, remark)


def _caveats(comparison: Comparison) -> Iterator[str]:
    entrants = [entry.entrant for entry in comparison.entries]
    if any(1 < entry.seeds < FEWEST_SEEDS for entry in comparison.entries):
        yield f"Under {FEWEST_SEEDS} seeds may all miss a rare failure, and no interval shows that."
    budgets = {game: [own.trials[game].steps[-1] for own in entrants] for game in comparison.games}
    if unequal := [game for game, own in budgets.items() if max(own) > _SAME_BUDGET * min(own)]:
        yield f"The learners' budgets of steps are not equal in {listed(unequal)}."
    for own in entrants:
        if own.lacking:
            yield f"{own.label} has {counted(own.lacking, 'run')} with no result, and not counted."
    if comparison.left_out:
        names = listed([own.label for own in comparison.left_out], most=6)
        yield f"Left out, for want of some of these games: {names}."
    if stored := [own.stored for own in entrants if own.stored]:
        versions = listed(sorted({own.versions["ludometer"] for own in stored}))
        cpus = listed(sorted({own.cpu for own in stored}))
        yield (
            f"Stored runs are of ludometer {versions} at its default settings. Their times are "
            f"from the machine that stored them ({cpus})."
        )


def _improvement_table(comparison: Comparison) -> Section:
    """Every pair of the learners that are drawn, the better first."""
    rows = [
        [better.entrant.label, worse.entrant.label, _improvement(better, worse)]
        for better, worse in combinations(comparison.drawn, 2)
    ]
    title = f"Probability of improvement on {counted(len(comparison.games), 'game')}"
    remark = "The chance that a run of X scores more than a run of Y, in a game chosen at random."
    return Section(title, ["X", "Y", "P(X is better)"], rows, f"{remark} A tie counts as half.")


def _improvement(entry: Entry, rival: Entry) -> str:
    return _with_interval(entry.improvement_on(rival), entry, rival)


def _with_interval(figure: Floats, *entries: Entry) -> str:
    """One seed shows nothing of how seeds differ."""
    value, low, high = (f"{number:z.2f}" for number in figure)
    return f"{value} [{low}, {high}]" if all(entry.seeds > 1 for entry in entries) else value


def exploitability(trials: Trials) -> Floats | None:
    return np.array(trials.exploitability) if trials.exploitability else None


def _by_game(
    study: Study,
    title: str,
    curves_of: Callable[[Trials], Floats | None],
    decimals: int,
    remark: str,
) -> Section:
    def cell(trials: Trials | None) -> str:
        if trials is None or (curves := curves_of(trials)) is None:
            return "-"
        finals = curves[:, -1]
        spread = f" ± {finals.std(ddof=1):.{decimals}f}" if len(finals) > 1 else ""
        return f"{finals.mean():z.{decimals}f}{spread}"

    rows = [[game, *(cell(own.trials.get(game)) for own in study.entrants)] for game in study.games]
    header = ["game", *(own.label for own in study.entrants)]
    remark += " Cells are the mean and standard deviation over seeds, or a dash for no such run."
    return Section(title, header, [row for row in rows if set(row[1:]) != {"-"}], remark)
