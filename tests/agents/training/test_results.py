"""Which policy a run keeps, and what it may say of having settled."""

import pytest
import torch
from safetensors.numpy import load_file
from torch import nn

from ludometer import CHANCE, OVER, InputError, evaluate, train
from ludometer.agents.training.results import Shortfall, settled
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.learning import races
from support.games import DUEL_ENDS, Drawn, shootout
from support.running import read_curve, read_events

BRIEF = {"steps": 8, "agent.envs": 8, "curve": {"points": 1, "games": 600}, "games": 600}


class Scripted(nn.Module):
    """Prefers the action `first` in its first stage, and `later` in any that follows."""

    reading = "greedy"

    def __init__(self, arena, first, later=0):
        super().__init__()
        self.arena, self.action = arena, first if arena.lr_scale == 1 else later
        self.network = nn.Sequential(nn.Linear(arena.input_size, arena.num_actions))

    def learn(self, progress):
        self.arena.play(lambda _, masks: masks.int().argmax(1))
        with torch.no_grad():
            self.network[0].weight.zero_()
            self.network[0].bias.copy_(torch.arange(self.arena.num_actions) == self.action)
        return {}


class Unlisted(Drawn):
    """Draws its chance moves, so it has no oracle."""

    chances = property()

    def draw(self, state, rng):
        return int(rng.choice(len(options := self.graph[state][1]), p=[p for _, p in options]))


def gambit():
    """Action 0 draws. Action 1 wins against a second player who answers 0, and else loses."""
    return Drawn(
        {
            "open": (0, ["quiet", "gambit"]),
            "quiet": (1, ["drawn", "drawn"]),
            "gambit": (1, ["first wins", "second wins"]),
            "drawn": (OVER, (0.5, 0.5)),
            **DUEL_ENDS,
        }
    )


def lottery(kind, chance):
    """Action 0 wins with this chance, and action 1 never does."""
    graph = {
        "pick": (0, ["ticket", "lost"]),
        "ticket": (CHANCE, [("won", chance), ("lost", 1 - chance)]),
        "won": (OVER, [1]),
        "lost": (OVER, [0]),
    }
    return kind(graph, ("player",))


def test_a_response_that_wins_more_and_is_easier_to_beat_is_not_kept(tmp_path):
    result = train(gambit(), Scripted, args={"first": 0, "later": 1}, out=tmp_path, **BRIEF)
    kept, response = (evaluate(gambit(), f"{tmp_path}{s}").roles for s in ("", ":response"))
    assert (result.roles["first"]["agent"].value, result["kept_stage"]) == (1, "selfplay")
    assert response["first"]["exploitability"].value == 0.5
    for name in ("regret", "exploitability"):
        assert result.roles["first"][name].value == kept["first"][name].value == 0
    assert result["objective"] == 0

    events = read_events(tmp_path)
    assert [events[line, "first/regret"][-1][1] for line in ("agent", "response")] == [0, 0.5]
    (first, _), _ = races(compile_report([tmp_path]).groups)
    assert first.bands[0].series["regret"][0, -1] == 0


def test_the_responses_can_be_kept_instead(tmp_path):
    args, protocol = {"first": 0, "later": 1}, {"keep_selfplay": False}
    result = train(gambit(), Scripted, args=args, protocol=protocol, out=tmp_path, **BRIEF)
    assert result.roles["first"]["regret"].value == 0.5
    assert evaluate(gambit(), tmp_path).roles["first"]["regret"].value == 0.5


def test_self_play_alone_is_measured_as_itself_and_has_no_response(tmp_path):
    alone = BRIEF | {"args": {"first": 1}, "protocol": {"response_scale": 0}}
    result = train(gambit(), Scripted, out=tmp_path, **alone)
    assert {row["stage"] for row in read_curve(tmp_path)} == {"selfplay"}
    # The gambit is refuted: the first player loses, where the quiet move would draw.
    first = result.roles["first"]
    assert (first["agent"].value, first["best_response_gain"].value) == (0, 0.5)
    assert result["settled"] is False
    with pytest.raises(InputError, match=r"has no response\.safetensors"):
        evaluate(gambit(), f"{tmp_path}:response")

    unsolved = train(Unlisted(shootout().graph), Scripted, out=tmp_path / "unsolved", **alone)
    assert "best_response_gain" not in unsolved.roles["first"]
    assert unsolved["settled"] is not True
    solo = train(lottery(Drawn, 0.5), Scripted, out=tmp_path / "solo", **alone)
    assert solo["kept_stage"] == "response"


@pytest.mark.parametrize("other", [{"exploit": True}, {"protocol.keep_selfplay": False}])
def test_what_needs_a_response_is_refused_without_one(other, tmp_path):
    with pytest.raises(InputError, match="needs the stages after self-play"):
        train(gambit(), out=tmp_path, **{"protocol.response_scale": 0}, **other)


def test_a_response_that_only_does_harm_is_discarded(tmp_path):
    result = train(shootout(), Scripted, args={"first": 0, "later": 1}, out=tmp_path, **BRIEF)
    assert result.roles["first"]["agent"].value == pytest.approx(2 / 3)
    assert evaluate(shootout(), f"{tmp_path}:response").roles["first"]["regret"].value == 0
    assert any(note.startswith("response_first ended worse") for note in result.notes)


@pytest.mark.medium
@pytest.mark.parametrize("opponents", [None, "random"])
@pytest.mark.parametrize(("before", "after"), [(0, 1), (1, 0)])
def test_training_on_from_a_run_keeps_the_better_policy(before, after, opponents, tmp_path):
    """Action 0 is the better shot, and the game has no oracle to say so."""
    game, start, more = Unlisted(shootout().graph), tmp_path / "start", tmp_path / "more"
    settings = BRIEF | {"opponents": opponents}
    train(game, Scripted, args={"first": before, "later": before}, out=start, **settings)
    args = {"first": after, "later": after}
    result = train(game, Scripted, args=args, start_from=start, out=more, **settings)
    for name in ("policy.safetensors", "weights.safetensors"):
        biases = [b for key, b in load_file(more / name).items() if key.endswith("bias")]
        assert biases[0].argmax() == 0
    assert any(f"the policy from {start}" in note for note in result.notes) == bool(after)


@pytest.mark.medium
@pytest.mark.parametrize(("reward", "kept"), [(1, 1), (0.2, 0)])
def test_partners_keep_a_new_convention_only_if_it_pays(reward, kept, tmp_path):
    """They score only by choosing alike: 0.6 for action 0, and `reward` for action 1."""
    ends = {"old": (OVER, (0.6, 0.6)), "new": (OVER, (reward, reward)), "miss": (OVER, (0, 0))}
    choices = {"call": (0, ["0", "1"]), "0": (1, ["old", "miss"]), "1": (1, ["miss", "new"])}
    game, start = Unlisted(choices | ends), tmp_path / "start"
    train(game, Scripted, args={"first": 0}, out=start, **BRIEF)
    train(game, Scripted, args={"first": 1}, start_from=start, out=tmp_path / "more", **BRIEF)
    assert load_file(tmp_path / "more" / "policy.safetensors")["0/0.bias"].argmax() == kept


def test_with_no_oracle_the_objective_is_of_the_kept_policy_and_no_gain_proves_nothing(tmp_path):
    game = Unlisted(shootout().graph)
    result = train(game, Scripted, args={"first": 0, "later": 1}, out=tmp_path, **BRIEF)
    # A random rival hits 3 in 8. Firing well wins 8/11 as the first, and 5/11 as the second.
    assert result["objective"] == pytest.approx(-13 / 22, abs=0.04)
    assert float(read_curve(tmp_path)[-1]["agent"]) < 0.36
    assert result["settled"] is None
    assert not any("To settle" in note for note in result.notes)


def test_with_no_oracle_a_gain_that_is_found_unsettles_the_run(tmp_path):
    game = Unlisted(shootout().graph)
    result = train(game, Scripted, args={"first": 1, "later": 0}, out=tmp_path, **BRIEF)
    assert result["settled"] is False


@pytest.mark.parametrize(
    ("kind", "chance", "action", "verdict"),
    [
        (Drawn, 0.5, 0, True),
        (Drawn, 0.5, 1, False),
        (Drawn, 0.01, 1, False),
        (Unlisted, 0.5, 0, None),
        (Unlisted, 0.5, 1, False),
    ],
)
def test_a_solo_game_settles_only_on_evidence(kind, chance, action, verdict, tmp_path):
    result = train(lottery(kind, chance), Scripted, args={"first": action}, out=tmp_path, **BRIEF)
    assert result["settled"] is verdict
    assert compile_report([tmp_path]).runs[0].settled is verdict


def test_an_interval_across_the_tolerance_decides_nothing():
    assert settled([Shortfall(0, 0, 0.03), Shortfall(0.01, 0.05, 0.03)]) is None
