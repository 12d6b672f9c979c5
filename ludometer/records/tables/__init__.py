"""The one reader of users' tables: CSV and its relatives, and workbooks."""

from ludometer.analysis.tables.cells import BAD, EMPTY
from ludometer.analysis.tables.fields import Field, read_names
from ludometer.analysis.tables.forms import Form, read_form
from ludometer.analysis.tables.names import Names
from ludometer.analysis.tables.sheets import Source
from ludometer.analysis.tables.table import Table

__all__ = ["BAD", "EMPTY", "Field", "Form", "Names", "Source", "Table", "read_form", "read_names"]
