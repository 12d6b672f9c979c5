"""What the commands with ordinary flags share."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from ludometer.cli.shell import Command, usage_error
from ludometer.support.errors import InputError
from ludometer.support.resources import one_blas_thread
from ludometer.support.terminal import notify, say

if TYPE_CHECKING:
    from ludometer.records.tables import Source

# Under one of these endings, a file in another format would not open.
_FORMATS = (".csv", ".html", ".jpeg", ".jpg", ".ods", ".pdf", ".png", ".svg", ".xls", ".xlsx")

Json = Annotated[bool, Option("--json", help="print JSON instead of tables")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="the sheet, if several have a table")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="such as cp1251, if names look wrong")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="a column's role, or ignore; may be repeated"),
]
SkipBadRows = Annotated[
    bool, Option("--skip-bad-rows", help="list faulty rows and go on without them")
]


def command(
    program: str, about: str | None, **parsing: Any
) -> Callable[[Callable[..., None]], Command]:
    """Make a command of a function whose parameters declare its flags, as Typer reads them."""
    # Each paragraph keeps its lines, since some are examples and tables.
    paragraphs = "\n\n".join(f"\b\n{each}" for each in (about or "").strip().split("\n\n"))
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100, **parsing}

    def declare(function: Callable[..., None]) -> Command:
        app = typer.Typer(add_completion=False, rich_markup_mode=None)
        app.command(help=paragraphs, context_settings=settings)(function)

        # Calling `app` would take errors, Ctrl-C and a closed pipe away from `shell.run`.
        def main(arguments: list[str]) -> None:
            parser = typer.main.get_command(app)
            try:
                with parser.make_context(program, list(arguments)) as context, one_blas_thread():
                    parser.invoke(context)
            except typer.Exit:
                return
            except typer.TyperException as error:
                raise usage_error(program, error.format_message()) from error

        return main

    return declare


def table_file(what: str) -> Any:
    """The argument that names a table to read."""
    return typer.Argument(metavar="FILE", readable=False, help=f"{what}, as CSV, TSV or a workbook")


def output_file(suffix: str, what: str) -> Any:
    """A flag that names a file to write in this format."""

    def parse(text: str) -> Path:
        if text.startswith("--"):
            raise typer.BadParameter(f"a file's name should come before {text}")
        ending = Path(text).suffix.lower()
        if ending != suffix and ending in _FORMATS:
            raise typer.BadParameter(
                f"this is written as {suffix[1:].upper()}, so end {text!r} with {suffix} instead"
            )
        return Path(text)

    return Option(parser=parse, metavar=f"FILE{suffix}", help=f"write {what}")


def source(
    file: Path,
    sheet: str | None,
    encoding: str | None,
    skip_bad_rows: bool,
    columns: list[str] | None,
    *outputs: Path | None,
) -> "Source":
    """The table to read, once it is clear that no output would overwrite it or another output."""
    from ludometer.records.tables import Source

    taken = {file.resolve(): "is the file being read"}
    for path in filter(None, outputs):
        if clash := taken.get(path.resolve()):
            raise InputError(f"{path} {clash}. Choose another name for the output.")
        taken[path.resolve()] = "is named for two outputs"
    roles = [(role, name) for role, _, name in (each.partition("=") for each in columns or ())]
    if not all(role.strip() and name.strip() for role, name in roles):
        raise InputError('--column needs ROLE=NAME, as in --column "winner=Won by".')
    if len({name.casefold() for _, name in roles}) < len(roles):
        raise InputError("--column names one column twice. Give each column one role.")
    return Source(file, sheet, encoding, skip_bad_rows, roles)


def conclude(
    command: str, body: Mapping[str, Any], notes: Iterable[str], show: Callable[[], None] | None
) -> None:
    """Show the tables and then the notes, or without `show` print everything as JSON."""
    if show is None:
        from ludometer.storage.documents import result_document, to_json

        document = to_json(result_document(command, {"notes": list(notes), **body}))
        say(*document.rstrip().split("\n"))
        return
    if "read_as" in body:
        notify(body["read_as"].replace("\n", " "))
    show()
    for note in notes:
        notify(*f"note: {note}".split("\n"))
