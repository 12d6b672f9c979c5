"""What an estimate keeps in its folder, so that it resumes: networks, and the steps it has done."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter

from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.files import set_aside
from ludometer.storage.runs import CHECKPOINT_FILE, POLICY_FILES
from ludometer.support.terminal import notify

JOURNAL_FORMAT = 4

Record = TypeVar("Record")


class Earlier(NamedTuple):
    """A lower effort that was spent in the same folder, and where its networks are."""

    effort: float
    networks: Path


def is_begun(folder: Path, effort: float) -> bool:
    """Whether an estimate at this effort was interrupted in the folder."""
    held = _held_in(folder)
    return held is not None and held["effort"] == effort


def _held_in(folder: Path) -> dict[str, Any] | None:
    """An interrupted estimate's journal. That of an earlier release is set aside."""
    if not (file := folder / CHECKPOINT_FILE).exists():
        return None
    if (held := read_arrays(file, JOURNAL_FORMAT)[0])["format"] == JOURNAL_FORMAT:
        return held
    notify(f"An earlier release began the estimate in {folder}, so it starts again.")
    set_aside(file)
    return None


class Journal:
    """It is the folder's checkpoint, so a run with other settings is refused there.

    The networks beside it count only while it is there, or if the folder is known to have been
    analysed at a `lower` effort. Otherwise they are set aside.
    """

    def __init__(self, folder: Path, effort: float, lower: float | None = None) -> None:
        self.folder, self._file, self._effort = folder, folder / CHECKPOINT_FILE, effort
        self._entries: dict[str, Any] = {}
        self.networks = self._networks_at(effort)
        held = _held_in(folder)
        if held and held["effort"] == effort:
            notify(f"Resuming from the checkpoint in {folder}.")
            self._entries = held["entries"]
        elif held:  # it was interrupted, perhaps before its runs had finished
            ended = self._networks_at(held["effort"]).glob(f"[AB]/{POLICY_FILES[None]}")
            lower = held["effort"] if any(ended) else held["entries"]["lower effort"]
        elif not lower and self.networks.parent.exists():
            set_aside(self.networks.parent)
        lower = self.once("lower effort", float, lambda: lower or 0.0)
        self.earlier = Earlier(lower, self._networks_at(lower)) if lower else None

    def once(self, step: str, kind: type[Record], work: Callable[[], Record]) -> Record:
        """What `work` returns, or returned before."""
        adapter = TypeAdapter(kind)
        if step not in self._entries:
            self._entries[step] = adapter.dump_python(work())
            header = {"format": JOURNAL_FORMAT, "effort": self._effort, "entries": self._entries}
            write_arrays(self._file, header, {})
        return adapter.validate_python(self._entries[step])

    def _networks_at(self, effort: float) -> Path:
        return self.folder / "networks" / f"effort={effort:g}"
