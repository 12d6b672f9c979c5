"""The rule for the columns that a reader has not understood.

A reader says what a column would have to look like to change its result. One that does stops the
command with a question, which gives the flags that settle it. The others pass.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ludometer.records.tables.cells import fold, is_void, keyword, numeric, truth
from ludometer.records.tables.table import Table
from ludometer.support.arrays import Bools
from ludometer.support.errors import InputError

_REPEATS = re.compile(
    "n|counts?|freq(uency)?|times(played)?|quantity|repeats|(n|num|number)(of)?games"
)
_SUMMARY = re.compile(
    "(grand|overall|class|group)?(totals?|sum|average|avg|mean|median)(score|points)?"
    "|(points|marks)possible|max(imum)?(score|points|marks)|(answer)?key"
)


class Ambiguity(NamedTuple):
    """What a column may be, the roles that would say so, and whether the one at a place may."""

    what: str
    roles: Sequence[str]
    applies: Callable[[int], object]


def ask(table: Table, counted: Bools, *ambiguities: Ambiguity) -> None:
    """Stop at every ambiguous spare column. `counted` are the rows that have a result."""

    def voids(at: int) -> bool:
        return bool((table.marks(at, lambda text: is_void(table.word(at), text)) & counted).any())

    def repeats(at: int) -> bool:
        if not _REPEATS.fullmatch(table.word(at)):
            return False
        numbers = set(map(numeric, table.typed(at)))
        return bool(numbers - {1, None}) and numbers != set(range(1, len(table) + 1))

    times = ["count"] if re.fullmatch(table.others, "count") else []
    ambiguities += (
        Ambiguity("mark rows that should not count", ["void"], voids),
        Ambiguity("say how many times each row happened", times, repeats),
    )
    questions = []
    for at in table.spare():
        if found := next((each for each in ambiguities if each.applies(at)), None):
            questions.append(table.question(at, found.what, *found.roles))
    if questions:
        raise InputError(*map(str, questions), table.read_as)


def ticks(table: Table, at: int) -> Bools:
    """The rows with a yes or a cross, in a column that holds nothing else but no."""
    plain = all(fold(text) == "x" or truth(text) is not None for text in table.typed(at))
    return table.marks(at, lambda text: plain and truth(text) != 0)


def refuse_summaries(table: Table, numbers: Sequence[int]) -> None:
    """Where a row is just these columns of numbers, only its label tells a row of totals."""
    for at in range(min(numbers)):
        labelled = table.marks(at, lambda text: _SUMMARY.fullmatch(keyword(text)))
        rows = np.flatnonzero(labelled & ~table.faulty())
        table.complain(rows, at, "this row sums up the others. Delete it.")
