"""Users' text in messages, terminals and spreadsheets, where it must stay text."""

import unicodedata
from collections.abc import Sequence

_SHOWN_LENGTH = 40
_FORMULA_STARTS = ("=", "+", "-", "@")
# These reorder what follows them on screen.
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(ascii(char)[1:-1] if _is_control(char) else char for char in text)


def _is_control(char: str) -> bool:
    return unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") or char in _DIRECTION_OVERRIDES


def spreadsheet_text(text: str) -> str:
    """The text as a CSV cell that a spreadsheet shows rather than runs."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text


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
