"""What an unfinished estimate has settled so far, so that it carries on in the same way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.runs import CHECKPOINT_FILE
from ludometer.terminal import notify

JOURNAL_FORMAT = 1


class Journal:
    """It is the folder's checkpoint, so a run with other settings is refused there."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / CHECKPOINT_FILE
        self._entries: dict[str, Any] = {}
        if self._file.exists():
            notify(f"Resuming from the checkpoint in {folder}.")
            self._entries = read_arrays(self._file, JOURNAL_FORMAT)[0]["entries"]

    def once(self, name: str, work: Callable[[], Any]) -> Any:
        """The JSON that `work` returns, or returned before."""
        if name not in self._entries:
            self._entries[name] = work()
            write_arrays(self._file, {"format": JOURNAL_FORMAT, "entries": self._entries}, {})
        return self._entries[name]
