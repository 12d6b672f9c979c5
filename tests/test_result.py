import copy
import json
import pickle

import pytest

from ludometer import Figure, InputError, Result, evaluate, solve, tournament
from ludometer.glossary import FIGURES
from support.games import ROOT, shootout


def test_a_result_turns_into_json_and_back():
    result = evaluate("blackjack", "oracle@0.5")
    plain = json.loads(json.dumps(result))
    assert plain["roles"]["player"]["optimal"]["value"] == pytest.approx(89 / 210)
    again = Result.from_document(plain)
    assert again == result == copy.deepcopy(result) == pickle.loads(pickle.dumps(result))
    assert float(again.roles["player"]["random"]) == pytest.approx(127 / 672)


def test_a_figure_cannot_drift_from_its_mapping():
    with pytest.raises(TypeError):
        Figure(0.5, 0.4, 0.6, "sampled")["value"] = 1


def test_there_is_a_flat_row_for_each_figure():
    result = solve("blackjack2")
    rows = {(row["role"], row["figure"]): row for row in result.rows()}
    assert len(rows) == sum(map(len, result.roles.values())) + len(["game_length", "game_turns"])
    assert rows["dealer", "optimal"]["value"] == pytest.approx(881 / 1260)
    assert rows[None, "game_length"]["method"] == "exact"
    assert len({tuple(row) for row in rows.values()}) == 1


def test_a_tournament_takes_names_and_functions():
    def badly(decisions):
        return [1] * len(decisions)

    result = tournament(shootout(), ["oracle", "random"], against=badly, games=4000)
    assert list(result["ratings"]) == ["oracle", "random", "badly"]
    # Firing well first wins 4/5 against firing badly, and 3/5 when second.
    match = next(r for r in result.rows() if (r["player"], r["opponent"]) == ("oracle", "badly"))
    assert match["low"] < 0.7 < match["high"]
    with pytest.raises(InputError, match="entered twice"):
        tournament(shootout(), ["random", "random"])


def test_the_docs_give_the_glossarys_meanings():
    page = (ROOT / "docs" / "reference" / "figures.md").read_text("utf-8")
    documented = [line for line in page.splitlines() if line.startswith("| `")]
    assert documented == [
        f"| `{n}` | {term.label} | {term.meaning} |" for n, term in FIGURES.items()
    ]
