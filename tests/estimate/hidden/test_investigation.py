import pickle

import numpy as np
import pytest

from ludometer import OVER, make_game, prepare
from ludometer.agents.policies.files import load_policies
from ludometer.estimate.hidden import investigation
from ludometer.estimate.hidden.budget import HiddenSettings
from ludometer.estimate.journal import Journal
from ludometer.estimate.recipe import Allowance
from ludometer.estimate.runs import Run
from ludometer.policy import decisions_at, probabilities
from ludometer.storage.runs import POLICY_FILES
from ludometer.support.pool import Pool
from support.games import DUEL_ENDS, Drawn, example
from support.hidden_traps import Recall, corridor

EFFORT = 0.002


@pytest.fixture(scope="module", autouse=True)
def _no_clock():
    """A busy machine would cut the counts."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Allowance, "affordable", lambda allowance, _: allowance.count)
        yield


def investigate(game, folder, effort=EFFORT, lower=None):
    journal = Journal(folder, effort, lower)
    return investigation.investigate(
        prepare(game).without_oracle(), effort, 0, journal, Pool(size=1)
    )


def holds(figure, truth):
    return figure.method == "estimated" and figure.low <= truth <= figure.high


def opening(policy, engine):
    return probabilities(policy, decisions_at(engine, engine.start(1)))[0]


def doors(prize):
    """The first player wins by the door with this number."""
    ends = ["first wins" if door == prize else "second wins" for door in range(2)]
    return Drawn({"start": (0, ends), **DUEL_ENDS}, perfect_information=False)


@pytest.mark.parametrize(
    ("ends", "has_allies"), [([[1, 0], [0, 1]], False), ([[1, 1], [0, 0]], True)]
)
def test_among_allies_the_second_run_has_no_magnet(ends, has_allies):
    tree = {"start": (0, ["one", "other"]), "one": (OVER, ends[0]), "other": (OVER, ends[1])}
    prepared = prepare(Drawn(tree, perfect_information=False))
    second = HiddenSettings.of(prepared).of_second_run(prepared.engine)
    assert (second.agent["magnet"] is None) == has_allies


@pytest.fixture(scope="module")
def door(tmp_path_factory):
    folder = tmp_path_factory.mktemp("door")
    return investigate(doors(0), folder), folder


@pytest.mark.medium
def test_a_duel_in_which_one_role_never_has_a_choice(door):
    first, second = door[0].roles.values()
    assert holds(first["optimal"], 1)
    assert holds(first["random"], 0.5)
    assert first["optimal"].low > 0.8
    assert second["optimal"].high < 0.2


@pytest.mark.medium
def test_the_best_player_is_kept_in_the_folder(door):
    (found, folder), prepared = door, prepare(doors(0))
    kept = load_policies(folder / POLICY_FILES[None], prepared, "cpu", None)
    assert np.array_equal(opening(kept, prepared.engine), opening(found.best, prepared.engine))


@pytest.mark.medium
def test_the_best_player_adapts_to_other_rules_in_another_process(door):
    adapt, engine = pickle.loads(pickle.dumps(door[0].adapt)), prepare(doors(1)).engine
    assert opening(adapt(engine, 0.01, 0), engine)[0] > 0.9
    assert opening(adapt(engine, 4, 0), engine)[1] > 0.5
    assert opening(door[0].best, engine)[0] > 0.9


@pytest.mark.medium
def test_a_way_to_win_that_every_run_misses_is_in_the_range(tmp_path):
    found = investigate(corridor(12), tmp_path)
    assert found.roles["first"]["best_found"].high < 0.6
    assert holds(found.roles["first"]["optimal"], 1)
    assert found.settled is False


@pytest.mark.medium
def test_a_game_whose_observation_forgets_is_left_open(tmp_path):
    found = investigate(Recall(remembers=False), tmp_path, EFFORT / 4)
    optimal = found.roles["first"]["optimal"]
    assert (optimal.low, optimal.high) == (0, 1)
    assert not found.settled
    assert any("forgets" in note for note in found.notes)


@pytest.mark.medium
def test_it_resumes_to_the_same_figures_and_more_effort_carries_on(door, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(investigation, "_search", interrupt)
        with pytest.raises(KeyboardInterrupt):
            investigate(doors(0), tmp_path)
    assert investigate(doors(0), tmp_path).roles == door[0].roles

    started = []
    monkeypatch.setattr(Run, "train", lambda run, *_: interrupt(started.append(run)))
    with pytest.raises(KeyboardInterrupt):
        investigate(doors(0), tmp_path, 1.5 * EFFORT, lower=EFFORT)
    assert started[0].parent == tmp_path / "networks" / f"effort={EFFORT}" / "A"
    assert started[0].stage.asked_steps == pytest.approx(door[0].evidence["steps"] / 2, abs=1)


@pytest.mark.slow
def test_too_little_effort_is_wide_but_not_wrong(tmp_path):
    found = investigate(example("liars_dice.py:LiarsDice", faces=4), tmp_path, 0.01)
    assert not found.settled
    assert holds(found.roles["first"]["optimal"], 0.53125)
    assert holds(found.roles["first"]["random"], 0.206073289)


@pytest.mark.slow
def test_a_convention_that_allies_miss_is_in_the_range(tmp_path):
    found = investigate(make_game("openspiel", id="tiny_hanabi"), tmp_path, 0.03)
    assert all(holds(figures["optimal"], 1) for figures in found.roles.values())
