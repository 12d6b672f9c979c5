import pytest

from ludometer import InputError
from ludometer.analysis.irt.answers import MAX_ITEMS, read_answers
from ludometer.analysis.tables import Source

MARKS = [[1, 0, 1], [0, -1, 1], [1, 1, 0]]


def read(folder, text, **options):
    (folder / "answers.csv").write_text(text)
    return read_answers(Source(folder / "answers.csv", **options))


@pytest.mark.parametrize(
    "text",
    [
        "a,b,c\n1,0,1\n0,,1\n1,1,0",
        "a;b;c\nyes;no;TRUE\nfalse;n/a;Y\n1,0;right;wrong",
        "Quiz,1\nSet by,Me\n\na,b,c,\n1.0,0.0,1.0,\n0,NA,1,\n,,,\n1,1,0,",
        "Part one,,Part two\na,b,c\n1,0,1\n0,-,1\n1,1,0",
        "id,a,b,c,total\n1,1,0,1,2\n0,0,,1,1\n2,1,1,0,2",
        ",a,b,c\n0,1,0,1\n1,0,,1\n2,1,1,0",
    ],
)
def test_ways_of_writing_answers(tmp_path, text):
    answers = read(tmp_path, text)
    assert (answers.items, answers.marks.tolist()) == (["a", "b", "c"], MARKS)
    assert answers.counts.tolist() == [1, 1, 1]


def test_items_may_be_named_by_number(tmp_path):
    assert read(tmp_path, "1,2,3\n1,0,1\n0,,1\n1,1,0").items == ["1", "2", "3"]


def test_names_counts_and_other_columns(tmp_path):
    answers = read(tmp_path, "Date,a,Name,b,Count\n1 May,1,Ann,0,3\n2 May,0,Bob,1,0")
    assert (answers.items, answers.people) == (["a", "b"], ["Ann", "Bob"])
    assert answers.counts.tolist() == [3, 0]
    assert answers.notes == ["Ignored, as not being items marked 0 or 1: A (Date)."]


def test_every_bad_answer_is_reported(tmp_path):
    text = "a,b,count\n1,2,1\n0,1,1\n1,0,1\nx,1,-1"
    with pytest.raises(InputError, match=r"(?s)row 2, column B.*row 5, column A.*row 5, column C"):
        read(tmp_path, text)
    assert read(tmp_path, text, skip_bad_rows=True).marks.tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,0,1\n0,1,1\n1,1,0", "a row that names the items"),
        ("Ann,1,0,1\nBob,0,1,1", "a row that names the items"),
        ("a,b\n4,5\n3,2", "no table of answers"),
        ("a,A\n1,0\n0,1", "same name"),
        pytest.param(
            ",".join(f"q{n}" for n in range(MAX_ITEMS + 1)) + "\n1" + ",1" * MAX_ITEMS,
            "limit",
            id="wide",
        ),
    ],
)
def test_unusable_tables(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
