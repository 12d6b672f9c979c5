"""What an unfinished estimate has settled so far, so that it carries on in the same way."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ludometer.storage.array_files import read_arrays, write_arrays
from ludometer.storage.files import set_aside
from ludometer.storage.runs import CHECKPOINT_FILE
from ludometer.support.terminal import notify

JOURNAL_FORMAT = 2


class Journal:
    """It is the folder's checkpoint, so a run with other settings is refused there.

    The networks beside it count only while it is there. Otherwise they are set aside.
    """

    def __init__(self, folder: Path) -> None:
        self.networks, self._file = folder / "networks", folder / CHECKPOINT_FILE
        held = read_arrays(self._file, JOURNAL_FORMAT)[0] if self._file.exists() else {}
        self._entries: dict[str, Any] = {}
        if held.get("format") == JOURNAL_FORMAT:
            notify(f"Resuming from the checkpoint in {folder}.")
            self._entries = held["entries"]
        elif self.networks.exists():
            set_aside(self.networks)

    def once(self, name: str, work: Callable[[], Any]) -> Any:
        """The JSON that `work` returns, or returned before."""
        if name not in self._entries:
            self._entries[name] = work()
            write_arrays(self._file, {"format": JOURNAL_FORMAT, "entries": self._entries}, {})
        return self._entries[name]
