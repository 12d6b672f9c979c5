import pytest

from ludometer import CHANCE, OVER, analyse
from ludometer.report.analysis.story import gathered
from support.race import BruteForce, Race

pytestmark = pytest.mark.medium


@pytest.mark.parametrize("seed", range(3))
def test_the_story_can_be_replayed_by_the_rules_with_true_chances(seed, tmp_path):
    game = Race()
    story = analyse(game, effort=0.01, seed=seed, out=tmp_path)["sample_game"]
    truth, state = BruteForce(game), game.start()
    swings, value = [], truth.value(state)
    for step in story["steps"]:
        if step["move"]:
            assert step["seat"] == game.roles[game.mover(state)]
            state = game.step(state, game.words.index(step["move"]))
        for event in step["events"]:
            assert game.mover(state) == CHANCE
            state = game.step(state, int(event.split()[1]))
        assert step["outlook"][0] == pytest.approx(float(truth.value(state)), abs=1e-8)
        swings.append(abs(step["outlook"][0] - value))
        value = step["outlook"][0]
    assert (story["finished"], game.mover(state)) == (True, OVER)
    turned = [
        swing for swing, step in zip(swings, story["steps"], strict=True) if step["turning_point"]
    ]
    assert sorted(turned) == pytest.approx([swing for swing in sorted(swings)[-3:] if swing > 0.1])


def test_a_describe_that_knows_only_actions_still_gives_a_story(tmp_path):
    class Terse(Race):
        def describe(self, state, move):
            return {None: self.words}[state[3]][move]

    steps = analyse(Terse(goal=3), effort=0.01, out=tmp_path)["sample_game"]["steps"]
    assert steps[0]["events"][0].startswith("chance move")


def test_events_in_a_row_are_gathered():
    events = ["red draws Hut", "red draws Gold", "red draws Hut", "blue rolls 4", "snow"]
    assert gathered(events) == "red draws Hut ×2, Gold; blue rolls 4; snow"
