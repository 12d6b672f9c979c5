"""From what a cell says of an answer to right or wrong."""

import re
from collections.abc import Iterable

import numpy as np

from ludometer.records.tables import EMPTY, Table
from ludometer.records.tables.cells import CellError, fold, is_blank, numeric, truth
from ludometer.records.tables.table import Parser
from ludometer.support.text import quoted

RIGHT, WRONG, MISSING = 1, 0, EMPTY
# The keywords of the roles that say what passes where there is partial credit.
FULL, ANY = "fullmarks", "anymarks"

# Surveys write these for no answer, so they are an item's worth only if its name says so.
_NO_ANSWER = re.compile("9|9+[789]|88+|77+")
_WORDS = dict.fromkeys(["right", "correct", "pass"], RIGHT)
_WORDS |= dict.fromkeys(["wrong", "incorrect", "fail"], WRONG)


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
