import zipfile
from datetime import datetime

import openpyxl
import pytest

from ludometer import InputError
from ludometer.records.tables import Form, Source, read_form, read_names, sheets
from ludometer.records.tables.cells import count

FORM = Form("name and score", {"name": "", "score": "points"}, {"nickname": ""})
CLEAN = "name,score\nJosé,1\nZoë O’Neill,2\n"  # noqa: RUF001
EXPECTED = [("José", 1), ("Zoë O’Neill", 2)]  # noqa: RUF001


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table.csv"


def read(path, **options):
    table = read_form(Source(path, **options), [FORM])
    read_names(table, ["name"])
    scores = table.codes("score", count)
    rows = zip(table.cells("name"), scores, table.settle(), strict=True)
    return [(name, score) for name, score, kept in rows if kept]


def save_workbook(path, **pages):
    book = openpyxl.Workbook()
    for title, rows in pages.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


VARIANTS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", " | "),
    "markdown": "```\n| name | score |\n|:-----|---:|\n| {} | 1 |\n| {} | 2 |\n```",
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title": f"Scores; by name, as of May\n\n{CLEAN}",
    "title with a stray quote": f'"Fridays\n{CLEAN}',
    "separator line": f"sep=,\n{CLEAN}",
    "blank rows": CLEAN.replace("\n", "\n,\n  \n"),
    "other order, case and names": "Date, POINTS ,Na me\n1 May,1,{}\n2 May,2.0,{}",
    "quoted": '"name","score"\n"{}","1"\n"{}", "2"',
    "note over two lines": 'name,score,note\n{},1,"one,\ntwo"\n{},2,',
    "unclosed quote in a note": 'name,score,note\n{},1,"wow\n{},2,',
    "ditto marks": 'name,score,note\n{},1,"\n{},2,"',
    "header repeated": "name,score\n{},1\nname,score\n{},2",
    "commas in a semicolon file": "name;score;a, b, c\n{};1,0;d, e, f\n{};2,0;g, h, i",
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_layouts(path, text):
    path.write_bytes(text.format(*dict(EXPECTED)).encode())
    assert read(path) == EXPECTED


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings(path, encoding):
    path.write_bytes(CLEAN.encode(encoding))
    assert read(path) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Søren Åsa Jürgen François Iñigo Þórður Gößl"),
        ("cp1250", "Łukasz Paweł Małgorzata Michał Błażej"),
        ("cp1252", "Hélène Inès Iñigo £5 ¿Qué? m³"),
        ("cp1251", "Владимир Наталья Сергей Ольга Дмитрий"),
        ("cp1253", "Γιώργος Μαρία Δημήτρης Ελένη Κώστας"),
        ("cp932", "たなか すずき さとう 山田 高橋"),
    ],
)
def test_windows_code_pages_are_guessed_and_the_guess_is_stated(path, encoding, names):
    path.write_bytes(("name,score\n" + "".join(f"{n},1\n" for n in names.split())).encode(encoding))
    assert [name for name, _ in read(path)] == names.split()
    assert "--encoding" in read_form(Source(path), [FORM]).notes[0]


def test_a_doubtful_code_page_is_stated_in_a_refusal_too(path):
    path.write_bytes("name,Zwycięstwa\nJózef,1".encode("cp1250"))
    columns = [("score", "Zwycięstwa")]
    with pytest.raises(InputError, match=r"(?s)Zwyciêstwa.*Read as cp1252.*--encoding"):
        read(path, columns=columns)
    assert read(path, columns=columns, encoding="cp1250") == [("Józef", 1)]


@pytest.mark.parametrize(
    "name", ["\x1b[32mAsh\x1b[0m", "🎲🤠№\u200d" * 9, "Ash🎲", "✓✗✓", "सचिन"], ids=range(5)
)
def test_odd_characters_do_not_make_utf_8_another_encoding(path, name):
    path.write_bytes(f"name,score\n{name},1\nBo,2\n".encode())
    assert read(path) == [(name, 1), ("Bo", 2)]


def test_a_file_in_two_encodings_does_not_split_a_player(path):
    path.write_bytes("name,score\nJosé,1\nZoë,2\n".encode() + b"Jos\xe9,3")
    with pytest.raises(InputError, match="Use one encoding"):
        read(path)


def test_unused_columns_are_named_unless_they_are_dates_or_the_like(path):
    path.write_text("Date,name,score,,Bonus\n1 May,a,1,,2")
    table = read_form(Source(path), [FORM])
    table.settle()
    assert table.notes == ["Columns not used: E (Bonus)."]


def test_an_encoding_can_be_named(path):
    path.write_bytes("name,score\nJiří,1".encode("cp1250"))
    assert read(path, encoding="cp1250") == [("Jiří", 1)]
    with pytest.raises(InputError, match="unknown encoding"):
        read(path, encoding="czech")


def test_a_workbook_is_known_by_its_content(path):
    rows = [["Fridays"], [], [None, "When", "Name", "Score"]]
    rows += [[None, datetime(2024, 5, 1), name, float(score)] for name, score in EXPECTED]
    assert read(save_workbook(path, notes=[["Rules"]], scores=rows)) == EXPECTED


def test_a_failed_formula_is_not_an_empty_cell(path):
    with pytest.raises(InputError, match="a formula's error"):
        read(save_workbook(path, scores=[["name", "score"], ["#REF!", 1]]))


def test_an_opendocument_workbook(path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = [("name", "score"), *EXPECTED]
    rows = "".join(f"<table:table-row>{(cell * 2).format(*r)}</table:table-row>" for r in lines)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="May">{rows}</table:table>')
    assert read(path) == EXPECTED


def test_two_fitting_sheets_need_a_choice(path):
    save_workbook(path, May=[["name", "score"], ["a", 1]], June=[["name", "score"], ["b", True]])
    with pytest.raises(InputError, match=r'"May" and "June".*--sheet'):
        read(path)
    assert read(path, sheet="may") == [("a", 1)]
    with pytest.raises(InputError, match=r'sheet "June".*\n  row 2, column B \(score\)'):
        read(path, sheet="June")
    with pytest.raises(InputError, match="unknown sheet 'July'"):
        read(path, sheet="July")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"name,score\n", "no rows under them"),
        (b"name,marks\na,1", 'no column for "score". Row 1 names "name" and "marks"'),
        (b"a,1\nb,2", "put a row of names above"),
        (b"name,score,Score\na,1,2", r"column C \(Score\): column B \(score\) has the same name"),
        (b"name,score,nicknme\na,1,b", 'is this "nickname"'),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "has a password"),
        (b"PK\x03\x04 and no more", "damaged"),
        (bytes(range(256)) * 9, "is not a table|has no column"),
        (b"name,score\n" + b"x" * 200_000, "longer than a page"),
    ],
    ids=range(10),
)
def test_unreadable_files(path, content, message):
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(path)


def test_a_missing_file_or_a_folder(tmp_path):
    for place in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="cannot read"):
            read(place)


def test_files_past_the_limits_are_refused_unread(path, monkeypatch):
    with path.open("wb") as file:
        file.truncate(sheets.MAX_FILE_MB * 10**6 + 1)
    with pytest.raises(InputError, match="limit of 100 MB"):
        read(path)
    monkeypatch.setattr(sheets, "MAX_UNPACKED_MB", 1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * 2_000_000)
    with pytest.raises(InputError, match="unpacks to more than"):
        read(path)


def test_alike_problems_share_a_line(path):
    path.write_text("name,score\n" + "a,x\n" * 200 + "a,1\na,x\n")
    with pytest.raises(InputError, match=r"201 rows to correct:\n  rows 2-201, 203, column B"):
        read(path)
    assert read(path, skip_bad_rows=True) == [("a", 1)]


def test_skipping_every_row_is_still_an_error(path):
    path.write_text("name,score\na,x\n")
    with pytest.raises(InputError, match="1 row to correct"):
        read(path, skip_bad_rows=True)
