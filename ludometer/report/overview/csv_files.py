"""The report's two CSV files: every run, and every group."""

import os
from collections.abc import Sequence
from pathlib import Path

from ludometer.figure import Figure
from ludometer.report.overview.groups import Group, as_typed, gather
from ludometer.report.overview.runs import Run
from ludometer.storage.files import write_csv
from ludometer.support.errors import InputError

_OF_THE_GAME = ("game_length", "game_turns")
_RUN_COLUMNS = ["run", "status", "problem", "command", "game", "group", "seed", "role"]
_GROUP_COLUMNS = [
    *("game", "group", "command", "role", "figure", "runs", "not_finished"),
    *("iqm", "low", "high", "seed_sd", "sampling_se", "not_settled"),
]
_PARTS = {"": "value", "_low": "low", "_high": "high", "_method": "method"}


def csv_paths(page: Path) -> tuple[Path, Path]:
    """Where the tables go beside a page. The user named neither, so only a report's is replaced."""
    paths = page.with_suffix(".csv"), page.with_suffix(".groups.csv")
    for path, columns in zip(paths, (_RUN_COLUMNS, _GROUP_COLUMNS), strict=True):
        if os.path.lexists(path) and not _starts_with(path, ",".join(columns[:3]).encode()):
            raise InputError(f"{path} is in the way, and is not a report's. Give another --out.")
    return paths


def _starts_with(path: Path, start: bytes) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(len(start)) == start
    except OSError:
        return False


def write_runs(path: Path, runs: Sequence[Run], groups: Sequence[Group]) -> None:
    """A row for each role of each run, with the settings that are not the same in all."""
    homes = {run.name: group for group in groups for run in (*group.runs, *group.lacking)}
    values = gather((pair for run in runs for pair in run.settings.items()), lambda pair: pair[0])
    keys = [k for k, pairs in values.items() if k != "seed" and any(p != pairs[0] for p in pairs)]
    names = dict.fromkeys(n for run in runs for own in run.record.roles.values() for n in own)
    names["game_length"] = None
    if any(run.record.game_turns for run in runs):
        names["game_turns"] = None

    rows = []
    for run in runs:
        group = homes.get(run.name)
        start = [run.name, run.status, run.problem, run.record.command]
        start += [group.game, group.label] if group else ["", ""]
        seed, *settings = (_setting(run.settings.get(key, "")) for key in ("seed", *keys))
        for role, own in (run.record.roles or {"": {}}).items():
            figures = own | {name: getattr(run.record, name) for name in _OF_THE_GAME}
            cells = [
                cell
                for name in names
                for cell in _cells(figures.get(name), run.result.knows(figures.get(name)))
            ]
            settled = None if run.settled is None else as_typed(run.settled)
            rows.append([*start, seed, role, *settings, *cells, settled])
    # The prefix keeps a setting such as `agent.name` apart from the figure `agent`.
    header = [*_RUN_COLUMNS, *(f"config.{key}" for key in keys)]
    header += [*(name + part for name in names for part in _PARTS), "settled"]
    write_csv(path, header, rows)


def _setting(value: object) -> object:
    return value if type(value) in (int, float) else as_typed(value)


def _cells(figure: Figure | None, known: bool) -> list[object]:
    """A figure that is not known has its ends, and no value."""
    value, *rest = (getattr(figure, part) if figure else None for part in _PARTS.values())
    return [value if known else None, *rest]


def write_groups(path: Path, groups: Sequence[Group]) -> None:
    """A row for each figure of each role of each group."""
    rows = []
    for group in groups:
        for role, summaries in group.roles.items():
            for name, summary in summaries.items():
                row = [group.game, group.label, group.command, role, name]
                numbers: list[object] = [0, len(group.lacking), *[None] * 5]
                if summary:
                    numbers = [
                        summary.runs,
                        len(group.lacking),
                        *_cells(summary.iqm, summary.known)[:3],
                    ]
                    errors = [summary.seed_spread, summary.sampling_error]
                    numbers += errors if summary.known else [None, None]
                rows.append([*row, *numbers, sum(run.settled is False for run in group.runs)])
    write_csv(path, _GROUP_COLUMNS, rows)
