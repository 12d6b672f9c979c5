"""What people type in a cell or as a column's name, and what they mean by it."""

import re
import unicodedata
from functools import lru_cache

from ludometer.support.text import quoted

MAX_COUNT = 10**9
# Codes beside a parser's own, which start at 0.
EMPTY, BAD = -1, -2

# What a workbook's cell is read as if its formula has never been worked out.
UNSAVED = "#UNSAVED!"

_FORMULA_ERROR = re.compile(r"#(N/A|NAME\?|[A-Z/0]{3,9}!)|Err:\d{3}")
_DASHES = "-\u2010\u2011\u2012\u2013\u2014\u2212"
# Phones and word processors curl apostrophes and lengthen hyphens as one types.
_AS_TYPED = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc", "'") | dict.fromkeys(_DASHES, "-"))
_YES = ("yes", "y", "true", "t", "won", "win", "wins", "winner", "w", "✓", "✔", "✅")
_NO = ("no", "n", "false", "f", "lost", "loss", "lose", "loser", "l", "✗", "✘", "❌")
_YES_ABROAD = ("ja", "oui", "sí", "sim", "да", "是", "wahr", "vrai", "verdadero")
_NO_ABROAD = ("nein", "nee", "nej", "non", "não", "нет", "否", "falsch", "faux", "falso")
_TRUTH = dict.fromkeys(_YES + _YES_ABROAD, 1) | dict.fromkeys(_NO + _NO_ABROAD, 0)
# What R, pandas and databases write for a missing value. Each might also be a name.
_MISSING = ("na", "nan", "null", "none", ".", "?")
UNPLAYED = re.compile(
    r"\*|noresult|abandoned|postponed|cancell?ed|void(ed)?|annulled|unfinished|scheduled|notplayed"
    "|nocontest"
)
_VOID_IF_YES = re.compile(
    "(is)?(incomplete|unfinished|void(ed)?|abandoned|cancell?ed|postponed|deleted|excluded?"
    "|ignored?(for|in)?(stats|statistics)?|nowinstats)"
)
_VOID_IF_NO = re.compile("(is)?(played|finished|completed?)")
# A decimal mark, and the marks that may group thousands beside it.
_CONVENTIONS = ((".", ", '"), (",", ". '"))

SCORE = "(scores?|goals|points|pts|runs|vp)"

# Words for when, where and how a record was kept, and for what was worked out from it.
_BOOKKEEPING = re.compile(
    "(date|day|week|month|year|season|time|timestamp|start(ed)?|end(ed)?|duration|length|min"
    "|minute|second|sec|hour|spent|taken|played|created|modified|updated|note|comment|remark"
    "|feedback|description|link|url|source|event|tournament|league|div|division|competition|site"
    "|stadium|ground|arena|town|region|club|organi[sz]er|dealer|scorer|scorekeeper|witness"
    "|venue|location|city|country|host|referee|umpire|judge|moderator|owner|recorded|entered"
    "|logged|game|match|play|round|turn|table|session|title|edition|version|expansion|rating"
    "|weight|complexity|id|sid|no|num|number|index|row|name|first|last|surname|email|address"
    "|user|username|player|student|class|section|group|cohort|gender|sex|age|quiz|test|exam"
    "|status|state|count|view|attempt|submission|submitted|late|lateness|completed?|finished"
    "|graded|consent|progress|flag(ged)?|total|sum|max|maximum|average|avg|mean|percent(age)?"
    "|pct|rank|grade|overall|possible|earned|margin|pass(ed)?|fail(ed)?|incorrect|unanswered)s?"
)
# These may stand beside such a word, as in `Total score` or `Q1 time`.
_BESIDE = re.compile(rf"{SCORE}|\d+|[hmnqs]|of|by|at|on|in|is|per|item|question|part|correct|final")
# One of these makes a column a part of a game or a forecast of it, and not its result.
_PART = re.compile(r"ht\w*|half\w*|period|quarter|toss|pred\w*|odds|prev\w*|last|form|opening")
_CIRCUMSTANCE = re.compile(
    f"[wl]?({SCORE}|sets)|(un)?rated|ranked|neutral|(in|out)doors?|online|ot|overtime|extra|dl"
    "|playoffs?|title|friendly|upset|expansions?|variant|weekend|first|start(er|ing)?|serve[dr]?"
    "|mvp|elo|ratings?|seed|pen(alty|alties|s)?|shootout|tiebreak"
)
_TRAIT = re.compile("gender|sex|(fe)?male|age|country|nationality|colou?r|new|treat(ed|ment)")


class CellError(ValueError):
    """A cell that cannot be read. The table adds its row and column to the message."""


def tidy(text: str) -> str:
    """The text with single spaces, composed accents and no invisible padding."""
    visible = re.sub("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


@lru_cache(maxsize=2**16)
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


def is_blank(text: str) -> bool:
    """Whether a cell that holds no name is empty, or says that its value is missing."""
    return is_empty(text) or fold(text) in _MISSING


def is_void(title: str, text: str) -> bool:
    """Whether a cell under this keyword says that its row does not count."""
    if _VOID_IF_YES.fullmatch(title):
        return not is_blank(text) and truth(text) != 0
    if _VOID_IF_NO.fullmatch(title):
        return truth(text) == 0
    if title in ("status", "state") and keyword(text) in ("missing", "absent", "inprogress"):
        return True
    return text != "*" and UNPLAYED.fullmatch(fold(text)) is not None


def is_failed(text: str) -> bool:
    """Whether the cell is what a spreadsheet shows for a formula that has no value."""
    return _FORMULA_ERROR.fullmatch(text) is not None


def refuse_failed(text: str) -> None:
    """Such a cell is neither a value nor empty."""
    if text == UNSAVED:
        raise CellError("its formula has no saved value. Save it in a spreadsheet, or clear it.")
    if is_failed(text):
        raise CellError(f"{quoted(text)} is a formula's error, not a value.")


def readings(text: str) -> list[float | None]:
    """A number's value with a decimal point, and with a decimal comma. `1,200` has both."""
    plain = unicodedata.normalize("NFKC", tidy(text)).lower().translate(_AS_TYPED)
    values = []
    for decimal, grouping in _CONVENTIONS:
        whole = rf"[1-9]\d{{0,2}}([{grouping}]\d{{3}}){{1,9}}(?!.*e)|\d{{0,30}}"
        pattern = rf"[+-]?(?=[{decimal}]?\d)({whole})([{decimal}]\d*)?(e[+-]?\d\d?)?"
        digits = re.sub(f"[{grouping}]", "", plain).replace(decimal, ".")
        values.append(float(digits) if re.fullmatch(pattern, plain) else None)
    return values


def number(text: str) -> float:
    """A number that means the same in every country."""
    values = {value for value in readings(text) if value is not None}
    if len(values) > 1:
        raise CellError(f"{quoted(text)} could be read two ways. Group no thousands.")
    if not values:
        raise CellError(f"{quoted(text)} is not a number." if text else "it has no number.")
    return values.pop()


@lru_cache(maxsize=2**16)
def numeric(text: str) -> float | None:
    """The cell's number, if it has just one reading."""
    try:
        return number(text)
    except CellError:
        return None


def count(text: str) -> int:
    """A whole number from 0."""
    value = number(text)
    if not (value.is_integer() and 0 <= value <= MAX_COUNT):
        raise CellError(f"{quoted(text)} is not a whole number from 0 to {MAX_COUNT:,}.")
    return int(value)


@lru_cache(maxsize=2**16)
def truth(text: str) -> int | None:
    """1 for a yes, 0 for a no, and `None` for anything else."""
    word = fold(text).rstrip(".!\ufe0f")
    return next((int(value == 1) for value in readings(word) if value in (0, 1)), _TRUTH.get(word))


def yes_or_no(text: str) -> int:
    """1 for a yes and 0 for a no."""
    answer = truth(text)
    if answer is None:
        found = f"{quoted(text)} is not a yes or a no" if text else "it is empty"
        raise CellError(f"{found}. Write yes or no, true or false, or 1 or 0.")
    return answer


def words(title: str) -> list[str]:
    """`homeTeam_2` is `home`, `team` and `2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", title)
    return re.findall(r"\d+|[^\W\d_]+", spaced.casefold())


def is_bookkeeping(title: str) -> bool:
    """Whether this names a date, a note, a total or the like, and so no player and no item."""
    telling = [word for word in words(title) if not _BESIDE.fullmatch(word)]
    return bool(telling) and all(map(_BOOKKEEPING.fullmatch, telling))


def is_partial(title: str) -> bool:
    """Whether this names a result that is not the game's, such as the one at half time."""
    return any(map(_PART.fullmatch, words(title)))


def is_trait(title: str) -> bool:
    """Whether this names something about a person."""
    return _TRAIT.fullmatch(" ".join(words(title))) is not None


def is_unknown(title: str) -> bool:
    """Whether only what the column holds can show that it is harmless."""
    aside = any(map(_CIRCUMSTANCE.fullmatch, words(title)))
    return not (aside or is_bookkeeping(title) or is_partial(title) or is_trait(title))
