import pytest

from ludometer import InputError
from ludometer.records.irt.answers import MAX_ITEMS, read_answers
from ludometer.records.tables import Source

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
    assert answers.notes == []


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
        ("a,b\n4,5\n3,2", "1 or 0 under each"),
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


def test_a_response_a_row(tmp_path):
    rows = [f"{p},{'abc'[i]},B,{m}" for p, marks in enumerate(MARKS) for i, m in enumerate(marks)]
    text = "\n".join(["user_id,question,answer,correct", *(r for r in rows if "-1" not in r)])
    answers = read(tmp_path, text)
    assert (answers.items, answers.marks.tolist()) == (["a", "b", "c"], MARKS)
    with pytest.raises(InputError, match='answered "a" twice'):
        read(tmp_path, f"{text}\n0,a,C,0")


def test_a_benchmarks_results_are_responses(tmp_path):
    answers = read(tmp_path, "model,task,passed,slow\nA,x,1,0\nA,y,0,1\nB,x,1,0\nB,y,1,0")
    assert (answers.items, answers.marks.tolist()) == (["x", "y"], [[1, 0], [1, 1]])


def test_answers_beside_a_key_are_not_marks(tmp_path):
    with pytest.raises(InputError, match="yet to be marked"):
        read(tmp_path, "student,question,answer,key\nA,x,T,F\nA,y,F,F")


def test_rows_that_look_like_items_get_a_note(tmp_path):
    assert "transpose" in read(tmp_path, "Question,Al,Bo\nx,1,0\ny,0,1").notes[0]


def test_an_item_called_task_is_not_a_column_of_items(tmp_path):
    assert read(tmp_path, "name,task,b,score\nAl,1,0,1\nBo,0,0,0").items == ["task", "b"]


@pytest.mark.parametrize("codes", [("1", "2"), ("1.0", "2.0")])
def test_a_column_of_groups_is_not_an_item(tmp_path, codes):
    text = "name,wave,a,b\nAl,{0},1,0\nBo,{0},0,1\nCy,{1},1,1".format(*codes)
    assert read(tmp_path, text).items == ["a", "b"]
    assert read(tmp_path, text).counts.sum() == 3
