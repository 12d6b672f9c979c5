"""Runs of edited rules or players are neither dropped as repeats nor averaged."""

import json

from ludometer.measure.runs import find_runs
from ludometer.report.overview.groups import group_runs
from support.run_folders import solved, trained


def of_own_game(folder, digest="0123456789ab", **settings):
    result = json.loads((folder / "result.json").read_text())
    result["config"]["game"] = {"name": "custom", "path": "g.py:Cards", "rules_version": digest}
    result["config"] |= settings
    (folder / "result.json").write_text(json.dumps(result))


def grouped(folder):
    groups, runs = group_runs(find_runs([folder]))
    names = {(group.game, group.label): [run.name for run in group.runs] for group in groups}
    return names, [run.name for run in runs if run.status == "duplicate"]


def test_other_exact_values_under_one_digest_are_another_game(tmp_path):
    for name, ceiling, seed in (("a", 0.4, 0), ("b", 0.6, 0), ("c", 0.6, 1), ("d", 0.4 + 1e-12, 0)):
        of_own_game(solved(tmp_path / name, ceiling=ceiling), seed=seed)
    assert grouped(tmp_path) == (
        {
            ("Cards (rules_version=0123456789ab)", "solve"): ["a"],
            ("Cards (rules_version=0123456789ab-2)", "solve"): ["b", "c"],
        },
        ["d"],
    )


def test_an_edited_opponent_makes_another_group_which_alone_shows_its_digest(tmp_path):
    for name, file, digest in (("a", "x", "1"), ("b", "x", "2"), ("c", "y", "3")):
        trained(tmp_path / name, 0.3, opponents=file, player_versions={"opponents": digest})
    assert grouped(tmp_path) == (
        {
            ("blackjack", "ppo opponents=x player_versions.opponents=1"): ["a"],
            ("blackjack", "ppo opponents=x player_versions.opponents=2"): ["b"],
            ("blackjack", "ppo opponents=y"): ["c"],
        },
        [],
    )
