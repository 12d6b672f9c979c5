import pytest

from ludometer.records.tables.cells import CellError, count, fold, is_empty, truth
from ludometer.records.tables.table import column_letters
from ludometer.support.text import listed


@pytest.mark.parametrize(
    "text", ["1200", "1200.0", "1200,00", "1.2e3", "1.200E+03", "1\u00a0200", "\uff11200", "+1200"]
)
def test_ways_of_writing_a_count(text):
    assert count(text) == 1200


@pytest.mark.parametrize(
    "text",
    ["", "1,000", "1.000", "-1", "2.5", "nan", "inf", "1e99", "9" * 5000, "1_0", "3-4", "3 4"],
    ids=range(12),
)
def test_doubtful_counts_are_refused(text):
    with pytest.raises(CellError):
        count(text)


def test_yes_and_no():
    assert {truth(text) for text in ("Yes", "TRUE", "1", "1.0", "y", "Won", "yes.", "✔️")} == {1}
    assert {truth(text) for text in ("no", "False", "0", "0,0", "L", "lost")} == {0}
    assert {truth(text) for text in ("", "2", "0.5", "x", "draw", "-1")} == {None}


def test_empty_cells():
    assert all(map(is_empty, ["", "-", "--", "\u2014", "n/a", "N/A", "\u200b"]))
    assert not any(map(is_empty, ["Na", "0", "None", "-x"]))


def test_folding_ignores_case_spacing_and_form_but_not_accents():
    assert (
        fold("José  Strauß") == fold(" JOSE\u0301\u00a0STRAUSS\u200b") == fold("\uff2aoséstrauss")
    )
    assert fold("José") != fold("Jose")


def test_folding_straightens_what_a_phone_curls():
    assert fold("Mary\u2013Jo O\u2019Neil") == fold("Mary-Jo O'Neil") != fold("MaryJo ONeil")


def test_lists_in_words():
    assert [listed(list("abc"[:size])) for size in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert listed(list("abcde"), most=2) == "a, b and 3 more"


def test_column_letters():
    assert list(map(column_letters, (0, 25, 26, 701, 702))) == ["A", "Z", "AA", "ZZ", "AAA"]
