import json
from pathlib import Path

import pytest

from ludometer import InputError
from ludometer.storage.documents import read_result

STORED = Path(__file__).parents[1] / "release/stored/2210310/finished/greedy/result.json"
BACKWARDS = {"value": 0.5, "low": 0.9, "high": 0.1, "method": "sampled"}


@pytest.mark.parametrize(
    "damage",
    [
        {"roles": {}},
        {"roles": {"player": {"agent": {"value": 0.5}}}},
        {"roles": {"player": {"agent": BACKWARDS}}},
        {"game_length": BACKWARDS},
        {"game": "blackjack"},
        {"notes": None},
    ],
)
def test_valid_json_may_still_be_a_damaged_result(tmp_path, damage):
    (tmp_path / "result.json").write_text(json.dumps(json.loads(STORED.read_text()) | damage))
    with pytest.raises(InputError, match=r"result\.json is damaged"):
        read_result(tmp_path)
