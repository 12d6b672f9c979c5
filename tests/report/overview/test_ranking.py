import json
import re
from urllib.parse import unquote

import pytest

from ludometer import InputError
from ludometer.cli.main import main
from ludometer.report.overview.aims import Aim
from ludometer.report.overview.contents import compile_report
from ludometer.report.overview.variants import variant_charts
from support.flag_commands import run_command
from support.race import RACE, BruteForce, Race
from support.running import ludometer

pytestmark = pytest.mark.medium


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    game = ["game=custom", f"game.path={RACE}", "+game.args={goal:3}"]
    return json.dumps(ludometer("analyse", tmp_path_factory.mktemp("race"), *game, "effort=0.02"))


def around(value, error=0.0):
    return {"value": value, "low": value - error, "high": value + error, "method": "sampled"}


@pytest.fixture
def store(result, tmp_path):
    """The result again for another `cost`, with made-up figures."""

    def store(cost, length=10, error=0, first=0.5, flaws=(), unknown=(), winners=None, bans=None):
        made = json.loads(result) | {"game_length": around(length, error)}
        made["config"]["game"]["args"] |= {} if cost is None else {"dragon_cost": cost}
        made["findings"] = [{"kind": kind, "headline": kind, "detail": ""} for kind in flaws]
        made["checks"] = [{"kind": kind, "state": "unknown"} for kind in unknown] + made["checks"]
        for seat, share in zip(made["play"]["seats"], (first, 1 - first), strict=True):
            seat["best"] = around(share)
        if winners:
            shares = {text: around(share) for text, share in winners.items()}
            made["play"]["stats"]["winner"] = {"games": 1000, "shares": shares}
        option = {"choice": "buy", "offered": 1, "chosen": None}
        made["options"] = [
            option | {"option": name, "action": f"buy: {name}", "ban_cost": around(ban)}
            for name, ban in (bans or {}).items()
        ]
        (home := tmp_path / f"cost {cost}#").mkdir()
        (home / "result.json").write_text(json.dumps(made))

    return store


def ranked(folder, *aims):
    (ranking,) = compile_report([folder], aims=[*map(Aim.parse, aims)]).rankings
    return [(place.variant.value, ranking.standing(place)) for place in ranking.places]


def test_a_real_sweep_is_ranked_by_the_true_seats_and_links_to_each_page(tmp_path, capsys):
    game = ["game=custom", f"game.path={RACE}", "+game.args.goal=5", "+game.args.head_start=0,1,2"]
    assert main(["analyse", "-m", *game, "effort=0.01", f"out={tmp_path / 'my runs'}"]) == 0
    truth = BruteForce(race := Race(goal=5, head_start=1)).value(race.start())
    aim = f"seats.red={truth - 0.001}..{truth + 0.001}"
    out = run_command(capsys, "report", tmp_path, "--aim", aim).out
    assert "head_start=1 is best. It meets every aim." in out
    links = re.findall(r'href="([^#"]+)"', (tmp_path / "report.html").read_text())
    assert len({(tmp_path / unquote(link)).read_text() for link in links}) == 3
    assert ranked(tmp_path) == [("0", "best"), ("1", ""), ("2", "")]


def test_aims_come_first_and_then_the_nearest_miss(store, tmp_path):
    store(1, length=30), store(2, length=20), store(3, length=12, flaws=["many_draws"])
    assert ranked(tmp_path, "length=..15") == [("3", "best"), ("2", ""), ("1", "")]


def test_overlapping_intervals_are_too_close_to_call(store, tmp_path):
    store(1, length=16, error=2), store(2, length=14, error=2), store(3, length=20, error=1)
    close = "too close to call"
    assert ranked(tmp_path, "length=..15") == [("2", close), ("1", close), ("3", "")]


def test_without_aims_findings_come_first_the_gravest_counting_most(store, tmp_path):
    store(1, flaws=["dominant_option"]), store(2, flaws=["dead_action"], first=0.58)
    store(3, first=0.56), store(4, first=0.53)
    assert ranked(tmp_path) == [("4", "best"), ("3", ""), ("2", ""), ("1", "")]


def test_a_check_that_could_not_tell_is_not_taken_for_clear(store, tmp_path):
    store(1, flaws=["dominant_option"]), store(2, unknown=["dominant_option"])
    assert ranked(tmp_path) == [("2", "too close to call"), ("1", "too close to call")]


def test_a_text_that_never_came_up_has_a_share_of_nothing(store, tmp_path):
    store(1, winners={"elves": 0.5, "orcs": 0.5})
    store(2, winners={"elves": 0.3, "orcs": 0.3, "trolls": 0.4}, first=0.55)
    assert ranked(tmp_path, "winner=25%..50%") == [("2", "best"), ("1", "")]


def test_a_text_that_may_be_among_the_rest_is_not_taken_for_absent(store, tmp_path):
    store(1, winners={"elves": 0.6, "orcs": 0.1, "(all others)": 0.3})
    store(2, winners={"elves": 0.7, "trolls": 0.3})
    (ranking,) = compile_report([tmp_path], aims=[Aim.parse("winner.trolls=..2%")]).rankings
    assert [place.outcomes[0].state for place in ranking.places] == ["unsure", "missed"]


def test_a_leader_that_misses_is_said_to_be_the_best_of_a_bad_lot(store, tmp_path):
    store(1, length=30), store(2, length=20)
    (ranking,) = compile_report([tmp_path], aims=[Aim.parse("length=..15")]).rankings
    assert ranking.answer.startswith("No setting meets every aim. dragon_cost=2 is best.")


def test_the_swept_card_is_in_its_chart_and_can_be_aimed_at(store, tmp_path):
    for cost, dragon in ((None, 0.12), (5, 0.11), (7, 0.1)):
        others = {f"card {n}": (cost or 0) / 20 for n in range(8)}
        store(cost, bans=others | {"Red Dragon": 0.9, "Dragon": dragon})
    assert ranked(tmp_path, "ban_cost.Dragon=..10%")[0] == ("7", "best")
    (sweep,) = compile_report([tmp_path]).sweeps
    points = variant_charts(sweep)[0].series["buy: Dragon"]
    assert [point.apart for point in points] == [True, False, False]


def test_a_grid_is_ranked_as_a_whole(result, tmp_path):
    for goal, moves in ((3, 4), (3, 6), (5, 4), (5, 6)):
        made = json.loads(result) | {"game_length": around(goal * moves)}
        made["config"]["game"]["args"] |= {"goal": goal, "moves": moves}
        (home := tmp_path / f"{goal}-{moves}").mkdir()
        (home / "result.json").write_text(json.dumps(made))
    (ranking,) = compile_report([tmp_path], aims=[Aim.parse("length=19..21")]).rankings
    assert ranking.answer.startswith("goal=5, moves=4 is best. It meets every aim.")


def test_a_default_that_is_a_number_takes_its_place(result, tmp_path):
    for moves in (12, None, 8):
        made = json.loads(result)
        made["config"]["game"]["args"] |= {"moves": moves} if moves else {}
        (home := tmp_path / str(moves)).mkdir()
        (home / "result.json").write_text(json.dumps(made))
    (sweep,) = compile_report([tmp_path]).sweeps
    assert [variant.value for variant in sweep.variants] == ["8", "10 (default)", "12"]


@pytest.mark.parametrize(
    ("aim", "message"),
    [
        *(
            (aim, "should be NAME=LOW..HIGH")
            for aim in ("length", "length=5", "=1..2", "length=a..b")
        ),
        ("length=nan..2", "should be NAME"),
        ("length=9..3", "lower end first"),
        ("length=..", "lower end first"),
        ("lenght=1..2", "Did you mean 'length'"),
        ("seats.green=0..1", "seats.red, seats.blue"),
        ("seats=45..55", "Write 45% or 0.45"),
        ("skill=50..70", "Write 45% or 0.45"),
        ("length=..40%", "is in moves"),
        ("deals=40%..60%", "that these runs lack"),
    ],
)
def test_bad_aims(store, tmp_path, aim, message):
    store(1)
    with pytest.raises(InputError, match=re.escape(message)):
        ranked(tmp_path, aim)
