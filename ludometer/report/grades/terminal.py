"""The grades in the terminal."""

import textwrap

from ludometer.records.grading.grades import Grades
from ludometer.report.grades.sections import sections
from ludometer.support.terminal import say, show_table

_REMARK_WIDTH = 80


def show_grades(grades: Grades) -> None:
    """Each table, and its remark."""
    for section in sections(grades):
        show_table(section.title, section.header, section.rows)
        if section.remark:
            say(*textwrap.wrap(section.remark, _REMARK_WIDTH), "")
