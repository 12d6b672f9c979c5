"""Self-contained web pages. Whatever a template prints is escaped unless it says `| safe`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ludometer.storage.files import write_text
from ludometer.support.text import printable


@dataclass(frozen=True)
class Section:
    """A table of text whose first column names its rows, and a remark to go under it."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    remark: str = ""


def write_page(path: Path, template: str, **context: object) -> None:
    """Render a file of `templates/` atomically. Pages extend `base.html.j2` and have a `title`."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("ludometer.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_without_controls,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    write_text(path, environment.get_template(template).render(context))


def _without_controls(value: object) -> object:
    # Markup is a subclass of str, and is left as it is.
    return "\n".join(map(printable, value.split("\n"))) if type(value) is str else value
