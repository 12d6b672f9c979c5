"""What people type in a cell, and what they mean by it."""

import re
import unicodedata
from collections.abc import Sequence

MAX_COUNT = 10**9

_SHOWN_LENGTH = 40
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2212"
# Phones and word processors curl apostrophes and lengthen hyphens as one types.
_AS_TYPED = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc", "'") | dict.fromkeys(_DASHES, "-"))
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|NAME\?|VALUE!|DIV/0!|NUM!|NULL!|SPILL!)")
_YES = ("yes", "y", "true", "t", "won", "win", "wins", "winner", "w", "✓", "✔", "✅")
_NO = ("no", "n", "false", "f", "lost", "loss", "lose", "loser", "l", "✗", "✘", "❌")
_TRUTH = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
_NUMBER = re.compile(r"\+?\d{1,20}([.,]\d{0,20})?(e[+-]?\d{1,2})?")
# 1,000 and 1.000 are each a thousand in some countries and one in others.
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,]\d{3})+")
_SPACED = re.compile(r"\+?\d{1,3}( \d{3})+([.,]\d*)?")


class CellError(ValueError):
    """A cell that cannot be read. The table adds its row and column to the message."""


def tidy(text: str) -> str:
    """The text with single spaces, composed accents and no invisible padding."""
    visible = re.sub("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def fold(text: str) -> str:
    """What is left of the text without its case, spacing and Unicode form."""
    caseless = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return "".join(unicodedata.normalize("NFKC", caseless).split()).translate(_AS_TYPED)


def keyword(text: str) -> str:
    """Folded, and without punctuation: `Winning_Team:` is `winningteam`."""
    return "".join(filter(str.isalnum, fold(text)))


def is_empty(text: str) -> bool:
    """Whether the cell is blank, or says that it is."""
    return fold(text).strip("-") in ("", "n/a", "n.a.")


def is_spreadsheet_error(text: str) -> bool:
    """Whether a formula failed here."""
    return _SPREADSHEET_ERROR.fullmatch(text) is not None


def count(text: str) -> int:
    """A whole number from 0."""
    digits = fold(text)
    if not digits:
        raise CellError("it is empty. Write a whole number.")
    spaced = tidy(text)
    if _GROUPED.fullmatch(digits) or (
        re.search(r"\d \d", spaced) and not _SPACED.fullmatch(spaced)
    ):
        raise CellError(f"{quoted(text)} could be read two ways. Write the digits alone.")
    value = _number(digits)
    if value is None or not value.is_integer():
        raise CellError(f"{quoted(text)} is not a whole number of 0 or more.")
    if value > MAX_COUNT:
        raise CellError(f"{quoted(text)} is above the limit of {MAX_COUNT:,}.")
    return int(value)


def truth(text: str) -> int | None:
    """1 for a yes, 0 for a no, and `None` for anything else."""
    word = fold(text).rstrip(".!\ufe0f")
    value = _number(word)
    return int(value) if value is not None and value in (0, 1) else _TRUTH.get(word)


def yes_or_no(text: str) -> int:
    """1 for a yes and 0 for a no."""
    answer = truth(text)
    if answer is None:
        found = f"{quoted(text)} is not a yes or a no" if text else "it is empty"
        raise CellError(f"{found}. Write yes or no, true or false, or 1 or 0.")
    return answer


def _number(folded: str) -> float | None:
    return float(folded.replace(",", ".")) if _NUMBER.fullmatch(folded) else None


def quoted(text: str) -> str:
    """A user's text as a message shows it."""
    return f'"{text}"' if len(text) <= _SHOWN_LENGTH else f'"{text[:_SHOWN_LENGTH]}..."'


def listed(words: Sequence[str], most: int = 20) -> str:
    """`a, b and c`, with a long list cut short."""
    shown = [*words[:most], f"{len(words) - most:,} more"] if len(words) > most else list(words)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: int, noun: str) -> str:
    """`1 game`, `2 games`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
