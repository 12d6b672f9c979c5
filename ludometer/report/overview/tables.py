"""The report as tables of text, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence

from ludometer.glossary import FIGURES, label
from ludometer.measure.aggregates import FEWEST_SEEDS
from ludometer.measure.curves import SHORTFALLS
from ludometer.measure.runs import Run
from ludometer.report.html import Section
from ludometer.report.overview.comparison_tables import by_game_tables, comparison_tables
from ludometer.report.overview.contents import Report
from ludometer.report.overview.games import BY_ORACLE, MEASURES, Measurement, Standing, by_game
from ludometer.report.overview.groups import Group, as_typed, typed_settings
from ludometer.report.overview.learning import best_first, headline, knows_optimum, responds
from ludometer.report.overview.popularity import Popularity
from ludometer.report.overview.variants import variants_table
from ludometer.report.skill_curve import fits_table
from ludometer.support.terminal import notify, say, show_table
from ludometer.support.text import counted

_MOST_ROWS = 30
_MOST_TABLES = 16

_COMPARED = ("agent", "vs_optimal", "vs_baseline", "regret", "agent_skill")
_OWN = "own self-play"
_MARKS = {"estimate": "~ ", "agents": "* "}
_KEYS = {
    "agents": "* is of the players that were found, and may be far from the game's own figure.",
    "range": "Where only a range is given, the figure is not known.",
}


def census(runs: Sequence[Run]) -> str:
    """How many runs there are of each status."""
    counts = Counter(run.status for run in runs)
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    return f"{counted(len(runs), 'run')}: {statuses}."


def problems_table(runs: Sequence[Run]) -> Section:
    """The runs that no figure includes."""
    rows = [[run.name, run.status, run.problem] for run in runs if run.status != "finished"]
    return Section("Runs that are not counted", ["run", "status", "why"], rows)


def unsettled_table(runs: Sequence[Run]) -> Section:
    """The runs that are counted, though they say that they have not settled."""
    rows = [
        [run.name, run.record.command, as_typed(run.settings.get("seed"))]
        for run in runs
        if run.status == "finished" and run.settled is False
    ]
    remark = "They are counted, but their players could still do better."
    return Section("Runs that have not settled", ["run", "command", "seed"], rows, remark)


def agents_tables(groups: Sequence[Group]) -> list[Section]:
    """For each role of each game, the groups that trained or evaluated it, best first."""
    return [
        _agents_table(f"{game}: {role}", role, ranked)
        for game, rivals in by_game(groups).items()
        for role in dict.fromkeys(role for group in rivals for role in group.roles)
        if (ranked := best_first(rivals, role))
    ]


def _agents_table(title: str, role: str, groups: list[Group]) -> Section:
    names = [name for name in _COMPARED if any(name in group.roles[role] for group in groups)]
    if all(group.roles[role].get("vs_optimal") == group.roles[role]["agent"] for group in groups):
        names = [name for name in names if name != "vs_optimal"]
    main, scale = headline(groups[0], role), groups[0].scale
    if scale.in_points:
        names.insert(0, "agent_edge")
    if main not in names:
        names.insert(0, main)
    rivals = any(len(group.roles) > 1 for group in groups)
    several = any(len(group.runs) > 1 for group in groups)
    trained = any(group.command == "train" for group in groups)
    rows = []
    for group in groups:
        summary = group.roles[role].get(main)
        errors = (
            (summary.seed_spread, summary.sampling_error)
            if summary and summary.known
            else (None, None)
        )
        rows.append(
            [
                group.label,
                _share(len(group.runs), len(group.runs) + len(group.lacking)),
                *([_opponents(group)] if rivals else []),
                *([_settled(group)] if trained else []),
                *(_summary_cell(group, role, name) for name in names),
                *("" if error is None else f"{error:.4f}" for error in errors),
                *([_worst_seed(group, role, main)] if several else []),
            ]
        )
    header = ["group", "runs", *["opponents"] * rivals, *["settled"] * trained]
    header += [*(label(name, scale) for name in names), "seed SD", "sampling SE"]
    header += ["worst seed"] * several
    about = "Seed SD, sampling SE and worst seed" if several else "Seed SD and sampling SE"
    remark = f"{about} are of the {label(main, scale)}."
    if any(1 < len(group.runs) < FEWEST_SEEDS for group in groups):
        remark += (
            f" Under {FEWEST_SEEDS} seeds, an interval is only a guide: it holds every seed, but "
            "cannot allow for a failure that none of them met."
        )
    if not all(map(knows_optimum, groups)):
        remark += " The optimum is known only as a range, and the solver plays one equilibrium."
    if rivals and any(_opponents(group) != "oracle" for group in groups):
        remark += (
            f" The {label('agent', scale)} is against the opponents named, so it can stand above "
            "the ceiling, and compares only where they are the same."
        )
        if any(_opponents(group) == _OWN and responds(group) for group in groups):
            remark += (
                " After self-play, it and the skill score are of the response stage. The other "
                "figures are of the policy that the run keeps."
            )
    return Section(title, header, rows, remark)


def _worst_seed(group: Group, role: str, name: str) -> str:
    summary = group.roles[role].get(name)
    if not (summary and summary.known):
        return ""
    values = [f.value for run in group.runs if (f := run.record.roles.get(role, {}).get(name))]
    return f"{max(values) if name in SHORTFALLS else min(values):.4f}"


def _settled(group: Group) -> str:
    if group.command != "train":
        return ""
    words = {True: "yes", False: "no", None: "not known"}
    counts = Counter(words[run.settled] for run in group.runs)
    return ", ".join(f"{n} " * (len(counts) > 1) + word for word, n in sorted(counts.items()))


def _opponents(group: Group) -> str:
    """Whom the group's own win rate is against."""
    return as_typed(group.settings.get("opponents") or _OWN)


def _summary_cell(group: Group, role: str, name: str) -> str:
    if (summary := group.roles[role].get(name)) is None:
        return "undefined" if name in group.roles[role] else ""
    whole = summary.runs == len(group.runs)
    text = f"{summary.iqm:.4f}" if summary.known else FIGURES[name].show(summary.iqm, known=False)
    return text + ("" if whole else f" in {_share(summary.runs, len(group.runs))}")


def _share(part: int, whole: int) -> str:
    return str(part) if part == whole else f"{part} of {whole}"


def games_table(standings: Sequence[Standing]) -> Section:
    """Every role of every game. If any is in points, each also has its edge."""
    in_points = any(standing.scale.in_points for standing in standings)
    measures = {"edge": "edge"} | MEASURES if in_points else MEASURES
    if any("best_found" in standing.measurements for standing in standings):
        measures = measures | {"best_found": "best found"}
    rows = [
        [
            f"{standing.game}: {standing.role}",
            *(_standing_cell(standing, measure) for measure in measures),
            standing.source,
        ]
        for standing in standings
    ]
    remark = "~ marks an estimate. A dash is undefined, or not in these runs."
    kinds = {
        measurement.kind for standing in standings for measurement in standing.measurements.values()
    }
    remark += "".join(f" {key}" for kind, key in _KEYS.items() if kind in kinds)
    if in_points:
        remark += (
            " A game in points has its edge, floor and ceiling in its own units, which no chart "
            "shares. Its skill score is measured from its lowest outcome, low, and moves with it."
        )
    return Section("Games", ["game: role", *measures.values(), "from"], rows, remark)


def _standing_cell(standing: Standing, measure: str) -> str:
    cell, scale = _measurement_cell(standing.measurements.get(measure), measure), standing.scale
    return cell + scale.origin if measure == "skill" else cell


def _measurement_cell(measurement: Measurement | None, measure: str) -> str:
    if measurement is None:
        return "-"
    figure, term = measurement.figure, FIGURES[BY_ORACLE.get(measure, "game_length")]
    if measurement.kind == "range":
        return term.show(figure, known=False)
    text = format(figure if figure.low < figure.high else figure.value, f".{term.decimals}f")
    return _MARKS.get(measurement.kind, "") + text


def popularity_table(popularity: Popularity) -> Section:
    """The points behind the correlation."""
    rows = [
        [point.game, _measurement_cell(point.skill, "skill"), f"{point.figure:,.12g}"]
        for point in popularity.points
    ]
    header = ["game", "skill score", popularity.name]
    return Section(f"Skill and {popularity.name}", header, rows, str(popularity))


def groups_table(groups: Sequence[Group]) -> Section:
    """What each group is made of."""
    rows = [
        [
            f"{group.game}: {group.label}",
            ", ".join(
                f"{run.name} (seed {as_typed(run.settings.get('seed'))})" for run in group.runs
            ),
            " ".join(f"{key}={value}" for key, value in typed_settings(group.runs[0]).items()),
        ]
        for rivals in by_game(groups).values()
        for group in rivals
    ]
    return Section("Groups", ["group", "runs", "settings"], rows)


def figures_tables(report: Report, most: int | None = None) -> list[Section]:
    """The tables of figures that have rows, with `most` of each kind. Any summary comes last."""
    sections = [games_table(report.standings), fits_table(report.role_curves)]
    sections += map(variants_table, report.sweeps[:most])
    sections += (ranking.table() for ranking in report.rankings[:most])
    sections += agents_tables(report.groups)[:most]
    sections += [popularity_table(report.popularity)] if report.popularity else []
    if study := report.study:
        sections += by_game_tables(study)
        sections += (own for each in study.comparisons for own in comparison_tables(each))
    return [section for section in sections if section.rows]


def show_report(report: Report) -> None:
    """The tables that have rows, and a count of the runs."""
    for section in (
        *figures_tables(report, _MOST_TABLES),
        unsettled_table(report.runs),
        problems_table(report.runs),
    ):
        if section.rows:
            show_table(section.title, section.header, section.rows[:_MOST_ROWS])
        if len(section.rows) > _MOST_ROWS:
            say(f"The page has all {len(section.rows):,} rows.\n")
        if section.rows and section.remark:
            say(f"{section.remark}\n")
    if len(agents := agents_tables(report.groups)) > _MOST_TABLES:
        say(f"The page has the agents of all {len(agents):,} roles.")
    if report.popularity:
        notify(report.popularity.read_as)
        for note in report.popularity.notes:
            notify(f"note: {note}")
    say(census(report.runs))
