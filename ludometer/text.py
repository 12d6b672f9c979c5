"""Keeping users' text as text, in a terminal and in a spreadsheet."""

import unicodedata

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
