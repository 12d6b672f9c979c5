"""A formula without a value is a faulty cell in every kind of workbook, and not an empty one."""

import zipfile

import openpyxl
import pytest
import xlwt

from ludometer import InputError
from ludometer.records.grading.reading import read_log
from ludometer.records.tables import Source

HEADER, GAME = ["Winner", "Player 1", "Player 2", "Player 3"], ["Al", "Al", "Bo"]
ODS_CELLS = {
    "failed": '<table:table-cell table:formula="of:=1/0" office:value-type="string" '
    'office:string-value="" calcext:value-type="error"><text:p>#DIV/0!</text:p></table:table-cell>',
    "unsaved": '<table:table-cell table:formula="of:=[.A1]"/>',
    "blank": '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>',
}


def ods(path, kind):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = ["".join(map(text.format, HEADER)), "".join(map(text.format, GAME)) + ODS_CELLS[kind]]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Log">{body}</table:table>')


def xls(path, kind):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Log")
    for row, cells in enumerate([HEADER, GAME]):
        for at, text in enumerate(cells):
            sheet.write(row, at, text)
    if kind == "failed":
        sheet.row(1).set_cell_error(3, "#REF!")
    else:
        sheet.write(1, 3, xlwt.Formula("A1" if kind == "unsaved" else 'IF(1>0;"";A1)'))
    book.save(path)


def xlsx(path, kind):
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    book.active.append([*GAME, "#N/A" if kind == "failed" else "=A1"])
    book.save(path)


@pytest.mark.parametrize("save", [ods, xls, xlsx])
@pytest.mark.parametrize(("kind", "fault"), [("failed", "error"), ("unsaved", "no saved value")])
def test_no_player_is_dropped(tmp_path, save, kind, fault):
    save(tmp_path / "log", kind)
    with pytest.raises(InputError, match=rf"row 2, column D \(Player 3\): .*{fault}"):
        read_log(Source(tmp_path / "log"))


@pytest.mark.parametrize("save", [ods, xls])
def test_a_formula_may_give_empty_text(tmp_path, save):
    save(tmp_path / "log", "blank")
    assert read_log(Source(tmp_path / "log")).players == ["Al", "Bo"]
