import pytest

from support.running import TINY, ludometer, read_events


@pytest.mark.medium
def test_the_plan_gives_the_steps_that_are_then_taken(tmp_path, capsys):
    settings = ["game=blackjack2", "steps=1000", "protocol.selfplay_scale=3", "exploit=true"]
    ludometer("train", tmp_path, *TINY, *settings)
    plan = capsys.readouterr().err.partition("Plan: ")[2].splitlines()[:6]
    assert plan[0] == "7,168 steps in 5 stages."
    planned = {line.split()[0]: int(line.split()[1].replace(",", "")) for line in plan[1:]}
    events = read_events(tmp_path)
    # Every later stage starts from self-play's weights, and so from its steps.
    ends = {stage: events["agent", f"train_{stage}/loss"][-1][0] for stage in planned}
    assert ends == {stage: n + 3072 * (stage != "selfplay") for stage, n in planned.items()}
    assert planned["selfplay"] == 3072
