"""The report as tables of text, for the terminal and the page alike."""

from collections import Counter
from collections.abc import Sequence

from ludometer.analysis.html import Section
from ludometer.analysis.report.games import MEASURES, Reading, Standing, by_game
from ludometer.analysis.report.groups import Group, as_typed, typed_settings
from ludometer.analysis.report.learning import best_first, headline
from ludometer.analysis.report.popularity import Popularity
from ludometer.analysis.report.runs import Run
from ludometer.analysis.tables.cells import counted

_FIGURES = {
    "agent": "win rate",
    "vs_optimal": "win rate against optimal play",
    "vs_baseline": "win rate against the baseline",
    "regret": "regret",
    "agent_skill": "agent's skill score",
}
_FORMATS = {"elo_span": ".0f", "length": ".1f"}


def census(runs: Sequence[Run]) -> str:
    """How many runs there are of each status."""
    counts = Counter(run.status for run in runs)
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
    return f"{counted(len(runs), 'run')}: {statuses}."


def problems_table(runs: Sequence[Run]) -> Section:
    """The runs that no figure includes."""
    rows = [[run.name, run.status, run.problem] for run in runs if run.status != "finished"]
    return Section("Runs that are not counted", ["run", "status", "why"], rows)


def agents_tables(groups: Sequence[Group]) -> list[Section]:
    """For each role of each game, the groups that trained or evaluated it, best first."""
    return [
        _agents_table(f"{game}: {role}", role, ranked)
        for game, rivals in by_game(groups).items()
        for role in dict.fromkeys(role for group in rivals for role in group.roles)
        if (ranked := best_first(rivals, role))
    ]


def _agents_table(title: str, role: str, groups: list[Group]) -> Section:
    names = [name for name in _FIGURES if any(name in group.roles[role] for group in groups)]
    if all(group.roles[role].get("vs_optimal") == group.roles[role]["agent"] for group in groups):
        names = [name for name in names if name != "vs_optimal"]
    main = headline(groups[0], role)
    rows = []
    for group in groups:
        summary = group.roles[role].get(main)
        errors = (summary.seed_spread, summary.sampling_error) if summary else (None, None)
        rows.append(
            [
                group.label,
                _share(len(group.runs), len(group.runs) + len(group.lacking)),
                *(_summary_cell(group, role, name) for name in names),
                *("" if error is None else f"{error:.4f}" for error in errors),
            ]
        )
    header = ["group", "runs", *map(_FIGURES.__getitem__, names), "seed SD", "sampling SE"]
    return Section(title, header, rows, f"Seed SD and sampling SE are of the {_FIGURES[main]}.")


def _summary_cell(group: Group, role: str, name: str) -> str:
    if (summary := group.roles[role].get(name)) is None:
        return "undefined" if name in group.roles[role] else ""
    whole = summary.runs == len(group.runs)
    return f"{summary.iqm:.4f}" + ("" if whole else f" in {_share(summary.runs, len(group.runs))}")


def _share(part: int, whole: int) -> str:
    return str(part) if part == whole else f"{part} of {whole}"


def games_table(standings: Sequence[Standing]) -> Section:
    """Every role of every game."""
    rows = [
        [
            f"{standing.game}: {standing.role}",
            *(_reading_cell(standing.readings.get(measure), measure) for measure in MEASURES),
            standing.source,
        ]
        for standing in standings
    ]
    remark = "~ marks an estimate. A dash is undefined, or not in these runs."
    return Section("Games", ["game: role", *MEASURES.values(), "from"], rows, remark)


def _reading_cell(reading: Reading | None, measure: str) -> str:
    if reading is None:
        return "-"
    figure = reading.figure
    text = format(
        figure if figure.low < figure.high else figure.value, _FORMATS.get(measure, ".4f")
    )
    return text if reading.exact else f"~ {text}"


def popularity_table(popularity: Popularity) -> Section:
    """The points behind the correlation."""
    rows = [
        [point.game, _reading_cell(point.skill, "skill"), f"{point.figure:,.12g}"]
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
