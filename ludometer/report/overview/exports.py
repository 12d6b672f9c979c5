"""The report for other programs: CSV files of runs and groups, and names for TensorBoard.

TensorBoard names a line by its path, so it gets a folder of links. A run's own folder is named by
the time, or by every setting that was typed, since a sweep has to find it again.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ludometer.figure import Figure
from ludometer.measure.runs import Run
from ludometer.report.overview.groups import Group, as_typed, gather, group_runs
from ludometer.storage.files import set_aside, write_csv, writing
from ludometer.storage.runs import EVENTS_FOLDER
from ludometer.support.errors import InputError
from ludometer.support.text import printable

_OF_THE_GAME = ("game_length", "game_turns")
_RUN_COLUMNS = ["run", "status", "problem", "command", "game", "group", "seed", "role"]
_GROUP_COLUMNS = [
    *("game", "group", "command", "role", "figure", "runs", "not_finished"),
    *("iqm", "low", "high", "seed_sd", "sampling_se", "not_settled"),
]
_PARTS = {"": "value", "_low": "low", "_high": "high", "_method": "method"}

_LONGEST_NAME = 200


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


def link_lines(folder: Path, runs: Sequence[Run]) -> None:
    """Make `GAME/GROUP/seed N` for each training run, finished or not, and its group's levels."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        for link in folder.glob("*/*/*"):
            if link.is_symlink() and link.readlink().parent.name == EVENTS_FOLDER:
                link.unlink()
        for name, events in _lines(runs):
            (parent := folder / name.parent).mkdir(parents=True, exist_ok=True)
            if os.path.lexists(link := parent / name.name):
                set_aside(link)
            target = os.path.relpath(events.resolve(), parent.resolve())
            link.symlink_to(target, target_is_directory=True)


def _lines(runs: Sequence[Run]) -> Iterator[tuple[Path, Path]]:
    with_events = [run for run in runs if (run.folder / EVENTS_FOLDER / "agent").is_dir()]
    counted = [run for run in with_events if run.record.command and run.status != "duplicate"]
    groups, _ = group_runs([replace(run, status="finished") for run in counted])
    taken: set[Path] = set()
    for number, group in enumerate(groups, 1):
        place = Path(_as_name(group.game), _as_name(group.label))
        place = place.with_name(f"{place.name} ({number})") if place in taken else place
        taken.add(place)
        for run in group.runs:
            seed = _as_name(f"seed {as_typed(run.settings.get('seed'))}")
            yield place / seed, run.folder / EVENTS_FOLDER / "agent"
        for line in sorted((group.runs[0].folder / EVENTS_FOLDER).glob("*/")):
            if line.name not in ("agent", "response") and "_sampled" not in line.name:
                yield place / line.name, line


def _as_name(text: str) -> str:
    name = re.sub(r"[/\\]|^\.|^$", "_", printable(text))
    return name.encode()[:_LONGEST_NAME].decode(errors="ignore")
