"""The one reader of users' tables: CSV and its relatives, and xlsx workbooks."""

from ludometer.analysis.tables.forms import Form, read_form
from ludometer.analysis.tables.names import Names
from ludometer.analysis.tables.sheets import Source
from ludometer.analysis.tables.table import BAD, EMPTY, Table, read_table

__all__ = ["BAD", "EMPTY", "Form", "Names", "Source", "Table", "read_form", "read_table"]
