"""From the names of a table's columns to their roles, however they are spelled and ordered."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from ludometer.records.tables.cells import fold, is_failed, keyword
from ludometer.records.tables.sheets import Row, Source, open_sheets
from ludometer.records.tables.table import IGNORED, Table, handles
from ludometer.support.errors import InputError
from ludometer.support.text import listed, quoted

_PREVIEW_LINES = 200
# How alike two column names must be for one to be taken as a slip for the other.
_SLIP_LIKENESS = 0.88


@dataclass(frozen=True, eq=False)
class Form:
    """A layout. Each role has its other names, best first, as patterns for a header's keyword."""

    layout: str
    required: Mapping[str, str]
    optional: Mapping[str, str] = field(default_factory=dict)
    # A pattern for further roles that --column may give, which the form's reader deals with.
    others: str = ""
    # Whether its reader goes through the other columns, whose names are then no slips for a role.
    reads_rest: bool = False
    # For a form that requires no role: the header among a sheet's first rows.
    find_header: Callable[[list[Row]], list[Row]] = list

    @cached_property
    def patterns(self) -> dict[str, re.Pattern[str]]:
        return {
            role: re.compile("|".join(f"({name})" for name in (keyword(role), *names.split())))
            for role, names in {**self.required, **self.optional}.items()
        }

    def rank(self, role: str, word: str) -> int | None:
        """How far down the role's names this one is, if it is among them."""
        match = self.patterns[role].fullmatch(word)
        return match.lastindex if match else None

    def locate(self, titles: list[str], chosen: set[int]) -> dict[str, list[int]]:
        """Each role's place. The columns that the user chose come first."""
        free, roles = dict(enumerate(_numbered(titles))), {}
        for role in self.patterns:
            ranks = [(at not in chosen, self.rank(role, word), at) for at, word in free.items()]
            if best := min((each for each in ranks if each[1]), default=None):
                roles[role] = [best[2]]
                del free[best[2]]
        return roles


def _numbered(titles: list[str]) -> list[str]:
    """Keywords, with repeats numbered: `Outlaw, Outlaw` is `outlaw, outlaw2`."""
    seen: Counter[str] = Counter()
    words = []
    for word in map(keyword, titles):
        seen[word] += 1
        words.append(word if seen[word] == 1 or not word else f"{word}{seen[word]}")
    return words


def read_form(source: Source, forms: Sequence[Form]) -> Table:
    """Read a table in the first of these forms that fits it, in whichever sheet that is."""
    previews = [(sheet, sheet.rows(_PREVIEW_LINES)) for sheet in open_sheets(source)]
    for form in forms:
        headers = {
            sheet: row
            for sheet, rows in previews
            for row in reversed(form.find_header(rows))
            if _fits(form, row, source)
        }
        if len(sheets := [quoted(sheet.title) for sheet in headers if sheet.title]) > 1:
            found = f"has such a table on the sheets {listed(sheets)}"
            raise InputError(f"{source.path} {found}. Choose one with --sheet.")
        if headers:
            sheet, header = max(headers.items(), key=lambda each: len(each[1][1]))
            if _is_a_record(header, dict(previews)[sheet], forms, source):
                continue
            table = Table(source, sheet, header)
            table.titles, table.chosen = titles, chosen = _renamed(header, source, form)
            table.layout, table.roles = form.layout.partition(":")[0], form.locate(titles, chosen)
            for at in (at for at in table.spare() if is_failed(table.header[at])):
                advice = f"Correct it, or add {table.flag('ignore', at)}"
                raise table.column_error(at, f"its name is a formula with no value. {advice}.")
            table.others = form.others
            if not form.reads_rest:
                _refuse_ambiguous_columns(table, form)
            return table
    refusal = _explain([row for _, rows in previews for row in rows], forms, source)
    raise InputError(*refusal, *previews[0][0].notes)


def _is_a_record(header: Row, rows: list[Row], forms: Sequence[Form], source: Source) -> bool:
    """A row such as `1st, 2nd` is no header if one as wide stands above it."""
    filled = sum(map(bool, header[1]))
    wide = [row for row in rows if row[0] < header[0] and sum(map(bool, row[1])) >= filled]
    return bool(wide) and any(
        row in wide and _fits(form, row, source) for form in forms for row in form.find_header(rows)
    )


def _renamed(header: Row, source: Source, form: Form) -> tuple[list[str], set[int]]:
    """The names after --column, and the places that it chose. A column that it displaces is out."""
    roles = {fold(name): role for role, name in source.columns}
    displaced = set(map(keyword, roles.values())) & set(map(keyword, form.patterns))
    titles, chosen = list(header[1]), set[int]()
    for at, name in enumerate(handles(header[1]) if roles else ()):
        role = roles.get(name)
        if role and keyword(role) not in ("ignore", "void"):
            titles[at], chosen = role, chosen | {at}
        elif role or keyword(titles[at]) in displaced:
            titles[at] = IGNORED
    return titles, chosen


def _lacking(form: Form, header: Row, source: Source) -> list[str]:
    """The names in --column that the header lacks, or else the required roles that it does."""
    absent = [name for _, name in source.columns if fold(name) not in handles(header[1])]
    words = _numbered(_renamed(header, source, form)[0])
    return absent or [role for role in form.required if not any(form.rank(role, w) for w in words)]


def _fits(form: Form, header: Row, source: Source) -> bool:
    if _lacking(form, header, source):
        return False
    titles, chosen = _renamed(header, source, form)
    unplaced = chosen.difference(*form.locate(titles, chosen).values())
    return all(re.fullmatch(form.others, keyword(titles[at])) for at in unplaced)


def _refuse_ambiguous_columns(table: Table, form: Form) -> None:
    """Ignoring a rival or misspelt column would give a wrong result without a word."""
    absent = {keyword(role): role for role in form.optional if role not in table.roles}
    for at in table.spare():
        word, ignore = table.word(at), table.flag("ignore", at)
        for role in table.roles:
            if (rank := form.rank(role, word)) and rank == form.rank(role, table.word(role)):
                rival = f"column {table.label(role)} has the same name or meaning, {role}"
                raise table.column_error(at, f"{rival}. Rename one, or add {ignore}.")
        # `Score` is no slip for `Score 3`.
        alike = [other for other in absent if other[-1].isdigit() == word[-1:].isdigit()]
        for slip in get_close_matches(word, alike, n=1, cutoff=_SLIP_LIKENESS):
            advice = f"Spell it that way, or add {ignore}"
            raise table.column_error(at, f"is this {quoted(absent[slip])}? {advice}.")


def _explain(rows: list[Row], forms: Sequence[Form], source: Source) -> list[str]:
    def nearness(candidate: tuple[Row, Form]) -> tuple[int, ...]:
        row, form = candidate
        named = sum(fold(name) in map(fold, row[1]) for _, name in source.columns)
        lacking = len(_lacking(form, row, source))
        return named, len(form.required) - lacking, len(row[1]), -lacking

    if not rows:
        return [f"{source.path} is empty. Save or export the table again."]
    row, form = max(((row, form) for row in rows for form in forms), key=nearness)
    lacking = listed([*map(quoted, _lacking(form, row, source))])
    cause = f"has no column for {lacking}" if lacking else "fits no layout"
    return [
        f"{source.path} {cause}. Row {row[0]} names "
        f"{listed([quoted(cell) for cell in row[1] if cell], most=60)}. Say which column has which "
        "role with --column ROLE=NAME, or put a row of names above the table. The layouts are:",
        *dict.fromkeys(f"  {form.layout}" for form in forms),
    ]
