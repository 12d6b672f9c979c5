"""What commands show. Results go to standard output; progress and notices to standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from ludometer.text import printable

_LOG_INTERVAL_SECONDS = 15
_UNLIMITED_WIDTH = 10_000

_errors = Console(stderr=True)


def say(message: str) -> None:
    """Print a result. Line breaks are kept; other control characters are spelled out."""
    print(_lines(message))


def notify(message: str) -> None:
    """Print a notice beside the results."""
    print(_lines(message), file=sys.stderr, flush=True)


def _lines(message: str) -> str:
    return "\n".join(map(printable, message.split("\n")))


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table whose first column names its rows. No cell is read as markup or cut short."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, name in enumerate(header):
        table.add_column(_plain(name), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    console.print(Text(printable(title), style="bold"), table, "")


def _plain(text: str) -> Text:
    return Text(printable(text))


@contextmanager
def progress(task: str, total: float, done: float = 0) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`: a bar on a terminal, and an occasional plain line in a log."""
    if sys.stderr.isatty():
        with Progress(console=_errors, transient=True, redirect_stdout=False) as bar:
            label = printable(task).replace("[", r"\[")
            handle = bar.add_task(label, total=total)
            bar.advance(handle, done)
            yield lambda amount: bar.advance(handle, amount)
        return

    last_line = time.monotonic()

    def advance(amount: float) -> None:
        nonlocal done, last_line
        done += amount
        if time.monotonic() - last_line >= _LOG_INTERVAL_SECONDS:
            last_line = time.monotonic()
            notify(f"{task}: {min(done / total, 1):.0%}")

    yield advance
