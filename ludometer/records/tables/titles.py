"""What the name of a column says about it."""

import re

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
