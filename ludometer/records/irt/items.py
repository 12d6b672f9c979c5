"""Which columns of a table of answers are items, how they are marked, and who answered."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice, pairwise

import numpy as np

from ludometer.records.tables import EMPTY, Table
from ludometer.records.tables.ambiguities import Ambiguity
from ludometer.records.tables.cells import (
    CellError,
    fold,
    is_blank,
    is_bookkeeping,
    is_failed,
    is_trait,
    keyword,
    numeric,
    truth,
    words,
)
from ludometer.records.tables.table import Parser
from ludometer.support.text import quoted

RIGHT, WRONG, MISSING = 1, 0, EMPTY
# The keywords of the roles that say what passes where there is partial credit.
FULL, ANY = "fullmarks", "anymarks"

# Surveys write these for no answer, so they are an item's worth only if its name says so.
_NO_ANSWER = re.compile("9|9+[789]|88+|77+")
_WORDS = dict.fromkeys(["right", "correct", "pass"], RIGHT)
_WORDS |= dict.fromkeys(["wrong", "incorrect", "fail"], WRONG)

WHO = "(person|student|pupil|user|participant|respondent|subject|examinee|candidate|player|learner)"
SURNAME = f"{WHO}?(last|sur|family)name"

_ID = f"({WHO}|sis(user|login)?|external)?s?id(number)?|{WHO}(number|no|code)"
_LOGIN = f"{WHO}?(email(address)?|username|login)"
_NEVER_ITEMS = re.compile(
    f"(final)?(score|points|marks|result)|(n|num|number)?correct|freq(uency)?|{WHO}"
    "|id|total|sum|group|gender|sex|notes?"
)
# How quiz tools head a column of points: `Q1 [Score]`, `Points1`, `3 (2.0 pts)`, `Q. 3 /2.00`.
_POINTS = re.compile(
    r"(?i)\[score\]|^points?(?![a-z])|\d ?(pts?|points?|marks?)\)|/ ?\d+[.,]\d+$"
    r"|[ _](score|points|correct)$"
)
# With fewer, a real item may by chance be passed by just those who did best on the rest.
_PEOPLE_TO_TELL, _EACH_WAY_TO_TELL, _ITEMS_TO_TELL = 30, 5, 4


def points(text: str) -> float | None:
    """What an answer earned: 1 for a yes, NaN for no answer, and `None` if it is no mark."""
    if is_blank(text):
        return np.nan
    said = _WORDS.get(fold(text), truth(text))
    # Google Forms writes `2.00 / 2`.
    return numeric(re.sub(r" / [\d.,]+$|%$", "", text)) if said is None else said


def marker(table: Table, at: int, texts: Iterable[str]) -> Parser:
    """How to mark an item with these answers. It may be worth any points, if all or nothing."""
    earned = {value for value in map(points, texts) if value is not None and value > 0}
    rule = {FULL, ANY} & {table.word(place) for place in table.chosen}
    worth = max(earned, default=1) if rule or len(earned) == 1 else 1
    code = f"{worth:g}"
    stated = re.search(rf"[(/] ?{re.escape(code)}\b", table.header[at])
    if _NO_ANSWER.fullmatch(code) and not (rule or stated):
        worth = 1

    def mark(text: str) -> int:
        value = points(text)
        if value is None:
            advice = "Write 1 or 0, or add --column ignore=NAME if the column is not an item"
            raise CellError(f"{quoted(text)} is not an answer. {advice}.")
        if np.isnan(value):
            return MISSING
        if value not in (0, worth) and not rule:
            raise CellError(
                f"is this full or partial credit? If so, add {table.flag('full_marks', at)} to "
                f"pass only each item's best mark, or {table.flag('any_marks', at)} to pass any "
                "above 0. If it is a code for no answer, empty the cell."
            )
        return RIGHT if value == worth or (ANY in rule and value > 0) else WRONG

    return mark


def find_items(table: Table) -> tuple[list[int], list[Ambiguity]]:
    """The columns that are items for certain, and what the others may be."""
    candidates, family = _candidates(table)
    earned = {at: {*map(points, table.typed(at))} - {None} for at in candidates}
    numbered = {" ".join(words(table.header[at])) for at in candidates if "#" in _shape(table, at)}

    def is_item(at: int) -> bool:
        if at in family:
            return 0 in earned[at] or len(earned[at]) < 2
        title = words(table.header[at])
        # Beside `Q1` to `Q9`, `Female` is unlikely to be a tenth.
        if family and earned[at] and len(title) < 4 and not any(map(str.isdigit, title)):
            return False
        # `Q1 hint` is about an item.
        about = any(" ".join(pair) in numbered for pair in pairwise(title)) and len(title) > 2
        if (about and max(map(len, title[1:])) > 2) or is_trait(table.header[at]):
            return False
        others = table.marks(at, lambda text: points(text) not in (0, 1)).sum()
        mostly = {0, 1} <= earned[at] and 2 * others < table.marks(at, bool).sum()
        return earned[at] <= {0, 1} or mostly

    items = [*filter(is_item, candidates)]
    derived = set() if family else _derived(table, items)

    shapes = {_shape(table, at) for at in family if keyword(table.header[at]) == table.word(at)}

    def may_be_item(at: int) -> bool:
        if at not in candidates:
            # Among items named by topic, `Time` or `Test 1` may be one more.
            lone = not family and at > 0 and sum(map(str.isalpha, words(table.header[at]))) == 1
            topic = lone and not _NEVER_ITEMS.fullmatch(table.word(at))
            binary = topic and {*map(points, table.typed(at))} == {0, 1}
            return binary or _shape(table, at) in shapes
        if at in family:
            return True
        among = min(items, default=at) < at < max(items, default=at)
        return earned[at] == {1} or (0 in earned[at] and (among or len(earned[at]) <= 3))

    return sorted({*table.chosen.intersection(table.spare()), *items} - derived), [
        Ambiguity(
            "hold an item, though the others' total decides it", ["item"], derived.__contains__
        ),
        Ambiguity("hold an item", ["item"], may_be_item),
    ]


def _candidates(table: Table) -> tuple[list[int], list[int]]:
    """The columns of marks that are no bookkeeping, and those of them that are named alike."""
    # R and pandas write row numbers first, under no name.
    named = (at for at in table.spare() if at or table.titles[at])
    marked = [
        at for at in named if _holds_marks(table, at) and not _NEVER_ITEMS.fullmatch(table.word(at))
    ]
    plain = [at for at in marked if not is_bookkeeping(table.header[at])]
    if len(series := _series(table, marked)) > len(plain):  # `Round 1`, `Round 2`
        plain = sorted({*plain, *series})
    # Canvas heads the points with what the question is worth, after the question's own column.
    worths = [at for at in plain if at and re.fullmatch(r"[\d.]+", table.header[at])]
    if len(worths) > 1 and all(re.match(r"\d+: ", table.header[at - 1]) for at in worths):
        for at in worths:
            table.header[at] = table.header[at - 1]
        return worths, worths
    if len(scored := [at for at in plain if _POINTS.search(table.header[at])]) > 1:
        # What people answered may be a yes or a 1 too, beside the points that it earned.
        stems = {_stem(table.header[at]) for at in scored}
        rest = [at for at in plain if table.typed(at) and _stem(table.header[at]) not in stems]
        return sorted({*scored, *rest}), scored
    series = _series(table, plain)
    rivals = [at for at in plain if at not in series and {*map(points, table.typed(at))} == {0, 1}]
    return plain, series if len(series) > len(rivals) else []


def _holds_marks(table: Table, at: int) -> bool:
    tally = Counter(table.cells(at))
    filled = {text: times for text, times in tally.items() if not is_blank(text)}
    marks = sum(n for text, n in filled.items() if points(text) is not None or is_failed(text))
    return 2 * marks > sum(filled.values()) or (not filled and bool(table.word(at)))


def _stem(title: str) -> str:
    """What the columns of one question share: the number in `Stu3` and `Points3`, or its text."""
    bare = _POINTS.sub("", title)
    numbered = re.fullmatch(r"[A-Za-z _]*(\d+)[A-Za-z _]*", bare)
    return numbered[1] if numbered else fold(bare).strip("-")


def _shape(table: Table, at: int) -> str:
    return re.sub(r"\d+[a-z]?$|\d+", "#", keyword(table.header[at]))


def _series(table: Table, places: list[int]) -> list[int]:
    """The most columns whose names differ only in a number."""
    shapes = {at: _shape(table, at) for at in places}
    tally = Counter(shape for shape in shapes.values() if "#" in shape)
    commonest = [shape for shape, times in tally.most_common(1) if times > 1]
    return [at for at in places if shapes[at] in commonest]


def _derived(table: Table, items: list[int]) -> set[int]:
    """The columns that only say whether the other items add up to some pass mark."""
    if len(table) < _PEOPLE_TO_TELL or len(items) < _ITEMS_TO_TELL:
        return set()
    right = {at: table.marks(at, points) for at in items}
    total = np.sum([*right.values()], axis=0)

    def follows(at: int) -> bool:
        passed, failed = total[right[at]] - 1, total[~right[at]]
        return min(len(passed), len(failed)) >= _EACH_WAY_TO_TELL and passed.min() > failed.max()

    return set(filter(follows, items))


def name_people(table: Table) -> None:
    """Give the role `person` to what tells people apart: a name, an id, or both."""
    own, by_response = table.roles.get("person", []), "correct" in table.roles
    if table.chosen.intersection(own):
        return

    def first(pattern: str) -> list[int]:
        named = (
            at for at in sorted([*own, *table.spare()]) if re.fullmatch(pattern, table.word(at))
        )
        return [at for at in named if table.typed(at)][:1]

    def distinct(*places: int) -> int:
        return len(set(zip(*map(table.cells, places), strict=True)))

    ids, surname = first(_ID) or first(_LOGIN), first(SURNAME)
    forename = first(f"{WHO}?(first|given|fore)name") or first("name")
    name = forename + surname if surname else own or first(f"{WHO}?(full)?name|{WHO}") or forename
    labels = (
        at
        for at in table.spare()
        if not (at and (is_bookkeeping(table.header[at]) or _holds_marks(table, at)))
        and 2 * distinct(at) > len(table)
    )
    if not (name := name or ids or [*islice(labels, 1)]):
        return
    shown = [" ".join(parts).strip() for parts in zip(*map(table.cells, name), strict=True)]
    # Among responses, an id that never comes again is the response's own.
    if ids and distinct(*name) < distinct(*name, *ids) < len(table) + (not by_response):
        pairs = list(zip(shown, table.cells(ids[0]), strict=True))
        shared = Counter(text for text, _ in set(pairs))
        shown = [f"{text} ({id_})" if shared[text] > 1 else text for text, id_ in pairs]
        name = name + ids
    table.roles["person"] = name
    table.rewrite("person", shown)
