import pytest

from ludometer.records.tables import Form, Names, Source, read_form
from ludometer.records.tables.names import near_misses


def test_spellings_merge_and_near_misses_do_not(tmp_path):
    typed = ["mary ann", "Mary Ann", "Mary  Ann", "John", "Jon", "Zoe\u0308", "Zoë"]
    (tmp_path / "names.csv").write_text("\n".join(["name", *typed]), encoding="utf-8")
    table = read_form(Source(tmp_path / "names.csv"), [Form("", {"name": ""})])
    names = Names(table.cells("name"))
    codes = table.codes(0, names.required)
    shown, places = names.renumber(codes)
    assert shown == ["John", "Jon", "Mary Ann", "Zoë"]
    assert places.tolist() == [2, 2, 2, 0, 1, 3, 3]
    merged, alike = names.notes(codes)
    assert merged == 'Read as the same name: "Mary Ann" = "mary ann".'
    assert '"John" / "Jon"' in alike


@pytest.mark.parametrize(
    "pair",
    [
        ("Jon", "John"),
        ("Sara", "Sarah"),
        ("Brian", "Brain"),
        ("Eric", "Erik"),
        ("Renée", "Renee"),
        ("Al", "Al."),
    ],
)
def test_one_slip_apart(pair):
    assert near_misses(pair) == [pair]


def test_names_that_are_meant_to_differ():
    assert (
        near_misses(["Ann", "Dan", "A", "B", "Al", "Ed", "Player 1", "Player 2", "🎲", "🤠"]) == []
    )
