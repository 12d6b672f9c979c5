"""The one reader of users' tables: CSV and its relatives, and workbooks."""

from ludometer.records.tables.cells import BAD, EMPTY
from ludometer.records.tables.forms import Form, read_form
from ludometer.records.tables.names import Field, Names, read_names
from ludometer.records.tables.sheets import Source
from ludometer.records.tables.table import Table

__all__ = ["BAD", "EMPTY", "Field", "Form", "Names", "Source", "Table", "read_form", "read_names"]
