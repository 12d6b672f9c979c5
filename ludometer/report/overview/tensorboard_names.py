"""A folder of links that gives TensorBoard's lines the report's names.

TensorBoard names a line by its path. A run's own folder is named by the time, or by every setting
that was typed, since a sweep has to find it again.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ludometer.report.overview.groups import as_typed, group_runs
from ludometer.report.overview.runs import Run
from ludometer.storage.files import set_aside, writing
from ludometer.storage.runs import EVENTS_FOLDER
from ludometer.support.text import printable

_LONGEST_NAME = 200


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
