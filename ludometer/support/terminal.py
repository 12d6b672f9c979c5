"""What commands show. Results go to standard output; progress and notices to standard error."""

import io
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from rich import box
from rich.console import Console
from rich.live import Live
from rich.progress import Progress
from rich.table import Table
from rich.text import Text

from ludometer.support.text import printable

_LOG_INTERVAL_SECONDS = 15
_QUIET_SECONDS = 3
_UNLIMITED_WIDTH = 10_000

OnStep = Callable[[], None]

_errors = Console(stderr=True)


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Fail as `print` does. Rich would exit the program."""
        raise BrokenPipeError


def tolerate_any_encoding() -> None:
    """From now on, spell out a character that standard output's encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def say(*lines: str) -> None:
    """Print a result, a line for each argument. Control characters are spelled out."""
    print("\n".join(map(_line, lines)))


def notify(*lines: str) -> None:
    """Print a notice beside the results, as `say` does."""
    print("\n".join(map(_line, lines)), file=sys.stderr, flush=True)


def _line(text: str) -> str:
    """Breaks at either end make blank lines. One inside may be a user's, and would forge a line."""
    inner = text.strip("\n")
    return text.replace(inner, printable(inner), 1)


def show_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print a table whose first column names its rows. No cell is read as markup or cut short."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for index, name in enumerate(header):
        table.add_column(_plain(name), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    console = _Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    console.print(Text(printable(title), style="bold"), table, "")


def _plain(text: str) -> Text:
    return Text(printable(text))


@contextmanager
def activity() -> Iterator[Callable[[str], None]]:
    """`progress` for work of unknown length. Yields `show(text)`. Quick work shows nothing."""
    due = time.monotonic() + _QUIET_SECONDS
    live = Live(console=_errors, auto_refresh=False, transient=True, redirect_stdout=False)

    def show(text: str) -> None:
        nonlocal due
        if time.monotonic() < due:
            return
        if sys.stderr.isatty():
            live.start()
            live.update(_plain(text), refresh=True)
        else:
            due = time.monotonic() + _LOG_INTERVAL_SECONDS
            notify(text)

    try:
        yield show
    finally:
        live.stop()


@contextmanager
def counting_steps(task: str) -> Iterator[OnStep]:
    """`activity` for a search that takes an unknown number of steps."""
    steps = count(1)
    with activity() as show:
        yield lambda: show(f"{task}: step {next(steps):,}")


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
