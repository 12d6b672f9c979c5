"""A program written against release 2210310, with every name, flag and key that it offered.

It must go on working as it stands: add to it, but never edit it to suit a change. Run it whole with
`python tests/release/program.py`. Each part writes in the current folder, and expects it empty.
"""

import contextlib
import copy
import csv
import dataclasses
import io
import json
import math
import pickle
import sys
import tempfile
import warnings
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import openpyxl
import yaml
from sb3_contrib import MaskablePPO

import ludometer
import ludometer.envs
from ludometer import (
    CHANCE,
    OVER,
    Batch,
    Decisions,
    Figure,
    Game,
    InputError,
    OracleCallback,
    Policy,
    check_game,
    evaluate,
    load_policy,
    make_game,
    sb3_vec_env,
    solve,
)
from ludometer.analysis import logistic
from ludometer.envs import aec_env, gym_env, gym_vector_env, make_batch
from ludometer.envs.bang.game import Bang
from ludometer.envs.bang.log import game_log

PIG = Path(__file__).resolve().parent / "stored" / "pig.py"
PARTS = []


def part(function):
    PARTS.append(function)
    return function


def near(found, wanted, tolerance=1e-6):
    return np.allclose(found, wanted, rtol=0, atol=tolerance)


def refuses(function, *arguments):
    try:
        function(*arguments)
    except InputError:
        return True
    return False


class Nim:
    """Take one stone or two, and win by taking the last. A multiple of three is lost."""

    roles = ("first", "second")
    num_actions = 2
    perfect_information = True
    max_moves = 10
    observation_bounds = (0, 9)
    layout_version = 1

    def __init__(self, stones=4):
        self.rules = {"stones": stones}

    def start(self):
        return (self.rules["stones"], 0)

    def mover(self, state):
        return state[1] if state[0] else OVER

    def chances(self, state):
        return []

    def actions(self, state):
        return range(min(2, state[0]))

    def step(self, state, move):
        return (state[0] - move - 1, 1 - state[1])

    def outcome(self, state):
        return (state[1], 1 - state[1])

    def observe(self, state, player):
        return [state[0], state[1] == player]

    def render(self, state, player):
        return f"{state[0]} stones"

    def describe(self, state, move):
        return f"take {move + 1}"


class HiddenCoin:
    roles = ("caller",)
    num_actions = 2
    perfect_information = False

    def start(self):
        return ()

    def mover(self, state):
        return (CHANCE, 0, OVER)[len(state)]

    def draw(self, state, rng):
        return int(rng.random() < 0.8)

    def actions(self, state):
        return (0, 1)

    def step(self, state, move):
        return (*state, move)

    def outcome(self, state):
        return (int(state[0] == state[1]),)

    def observe(self, state, player):
        return [len(state)]


def first_legal(decisions: Decisions):
    return decisions.masks.argmax(axis=1)


def play_out(batch: Batch, policy: Policy):
    while len(rows := np.flatnonzero(batch.movers != OVER)):
        answers = np.asarray(policy(batch.decisions(rows)))
        batch.step(rows, answers.argmax(axis=1) if answers.ndim == 2 else answers)
    return batch.outcomes(np.arange(len(batch)))


def episode(env):
    """The reward for always taking the first legal action."""
    observation, info = env.reset(seed=0)
    while True:
        assert env.observation_space.contains(observation)
        assert np.array_equal(info["action_mask"], env.unwrapped.action_masks())
        observation, reward, ended, cut, info = env.step(int(info["action_mask"].argmax()))
        if ended or cut:
            return reward


@part
def star_imports():
    for module, some in [("", "solve"), (".envs", "gym_env"), (".analysis.logistic", "roll")]:
        names = {}
        exec(f"from ludometer{module} import *", names)
        assert callable(names[some])
    assert ludometer.envs.make_batch is make_batch


@part
def solving():
    game: Game = make_game("blackjack2", ranks=4, copies=2, bust_above=8)
    result = solve(game=game, floor=True, seed=0)
    assert near(result["roles"]["dealer"]["skill"].value, 0.4877, 1e-4)
    assert near(result["game_length"].value, 3.779, 1e-3)
    optimum = solve("blackjack2", floor=False)["roles"]["dealer"]["optimal"]
    assert optimum == result["roles"]["dealer"]["optimal"]
    pig = make_game("custom", path=f"{PIG}:Pig", args={"goal": 20})
    assert near(solve(pig, floor=False)["roles"]["first"]["optimal"].value, 0.615559)
    assert issubclass(InputError, ValueError)
    assert refuses(make_game, "chess")


@part
def results_are_dicts():
    for result in (solve("blackjack"), evaluate("blackjack", "random")):
        figures = result["roles"]["player"]
        assert all(isinstance(level, dict) for level in (result, result["roles"], figures))
        assert isinstance(result["notes"], list)
        assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == {**result}
        written = json.loads(json.dumps(result, default=dataclasses.asdict))
        assert Figure(**written["roles"]["player"]["optimal"]) == figures["optimal"]
        result["mine"] = 1
        assert (result | {"mine": 2})["mine"] == result.pop("mine") + 1


@part
def figures():
    figure = Figure(0.5, 0.25, 0.75, "sampled")
    fields = {"value": 0.5, "low": 0.25, "high": 0.75, "method": "sampled"}
    assert dataclasses.asdict(figure) == fields
    assert dataclasses.astuple(figure) == (figure.value, figure.low, figure.high, figure.method)
    assert len({figure, Figure(**fields), pickle.loads(pickle.dumps(figure))}) == 1
    assert dataclasses.replace(figure, high=1) == Figure(0.5, 0.25, 1, "sampled") != figure
    assert figure != dataclasses.replace(figure, method="fitted")
    assert f"{figure:.2f}" == "0.50 [0.25, 0.75]"
    assert f"{Figure(0.5, 0.5, 0.5, 'exact')}" == "0.5000"
    # `figure or default` must not mistake a regret of 0 for a missing one.
    assert Figure(0, 0, 0, "exact")


@part
def evaluating():
    def hit_below_six(decisions):
        assert len(decisions) == len(decisions.observations) == len(decisions.players)
        return [int(table.player < 6) for table in decisions.states]

    def uniform(decisions):
        return decisions.masks / decisions.masks.sum(axis=1, keepdims=True)

    player = evaluate("blackjack", hit_below_six)["roles"]["player"]
    assert player["random"].value < player["agent"].value <= player["optimal"].value
    assert near(player["regret"].value, player["optimal"].value - player["agent"].value)

    rivals = {"player": "oracle"}
    result = evaluate(
        game="blackjack2", policy={"dealer": uniform}, opponents=rivals, games=100, seed=1
    )
    assert list(result["roles"]) == ["dealer"]
    dealer = result["roles"]["dealer"]
    assert near(dealer["agent"].value, dealer["random"].value)

    noisy = load_policy(game="blackjack", name="oracle@0.5", device="cpu")
    regret = evaluate("blackjack", noisy)["roles"]["player"]["regret"].value
    assert 0 < regret < player["optimal"].value - player["random"].value
    assert refuses(evaluate, "blackjack", lambda decisions: [7] * len(decisions))
    assert refuses(load_policy, "blackjack", "nobody")


@part
def own_games():
    check_game(game=Nim())
    broken = Nim()
    broken.actions = lambda state: ()
    assert refuses(check_game, broken)

    result = evaluate(HiddenCoin(), lambda d: [1] * len(d), opponents="random", games=2000)
    caller = result["roles"]["caller"]["agent"]
    assert caller.method == "sampled"
    assert near(caller.value, 0.8, 0.04)
    assert refuses(solve, HiddenCoin())


@part
def a_changed_game_is_solved_again():
    class Mine(Nim):
        pass

    def first_wins():
        return solve(game)["roles"]["first"]["optimal"].value

    game = Mine(4)
    assert first_wins() == 1
    game.rules["stones"] = 6
    assert first_wins() == 0
    game.rules = {"stones": 5}
    assert first_wins() == 1
    Mine.outcome = lambda self, state: (1 - state[1], state[1])
    game.rules = {"stones": 4}
    assert first_wins() == 0
    del Mine.outcome
    assert first_wins() == 1


@part
def an_oracle_loaded_first_plays_everywhere():
    game = Nim(7)
    oracle = load_policy(game, "oracle")
    first = evaluate(game, oracle, opponents=oracle)["roles"]["first"]
    assert (first["agent"].value, first["regret"].value) == (1, 0)
    assert (play_out(make_batch(game, 8, seed=0), oracle) == [1, 0]).all()
    assert episode(gym_env(game, role="second", opponents=oracle)) == 0
    assert episode(gym_env(game, role="first", opponents={"second": oracle})) == 0

    vector = gym_vector_env(game, 2, role="second", opponents=oracle)
    assert vector.reset(seed=0)[0][:, 0].tolist() == [6, 6]
    assert sb3_vec_env(game, 2, role="second", opponents=oracle).reset()[:, 0].tolist() == [6, 6]


@part
def batches():
    batch = make_batch(game="blackjack2", size=50, seed=0)
    assert isinstance(batch, Batch)
    rows = np.flatnonzero(batch.movers != OVER)
    decisions = batch.decisions(rows)
    assert isinstance(decisions, Decisions)
    assert np.array_equal(decisions.observations, batch.observe(rows, decisions.players))
    assert np.array_equal(decisions.masks, batch.masks[rows])
    assert decisions.states == [batch.state(row) for row in rows]
    assert refuses(batch.step, rows, [9] * len(rows))

    snapshot = batch.snapshot()
    outcomes = play_out(batch, first_legal)
    assert near(outcomes.sum(axis=1), 1)
    assert batch.lengths[rows].all()
    assert not batch.capped.any()
    batch.restore(snapshot)
    assert np.array_equal(play_out(batch, first_legal), outcomes)
    batch.reset(rows)
    assert not batch.lengths[rows].any()

    short = Nim(9)
    short.max_moves = 2
    batch = make_batch(short, 3)
    assert not play_out(batch, first_legal).any()
    assert batch.capped.all()


@part
def environments():
    for name, settings in {
        "Blackjack-v0": {"dealer_stands": 5},
        "Blackjack2-v0": {"role": "dealer", "opponents": "oracle", "ranks": 5},
        "Ur-v0": {"pieces": 2, "opponents": "hit+safe+extra"},
        "Bang-v0": {"players": 4, "role": "outlaw"},
    }.items():
        assert episode(gymnasium.make(f"ludometer/{name}", **settings)) in (0, 0.5, 1)
        vector = gymnasium.make_vec(f"ludometer/{name}", num_envs=3, **settings)
        _, info = vector.reset(seed=0)
        assert vector.step(info["action_mask"].argmax(axis=1))[1].shape == (3,)

    env = gym_env(game=Nim(), role="first", opponents="random", render_mode="ansi")
    env.reset(seed=0)
    assert "4 stones" in env.render()
    with warnings.catch_warnings(action="ignore"):
        _, reward, ended, _, info = env.step(5)
    assert (reward, ended, info["illegal_action"]) == (0, True, True)

    vector = gym_vector_env(game=Nim(), num_envs=2, role=None, render_mode="ansi")
    vector.reset(seed=0)
    assert vector.action_masks().shape == (2, 2)

    table, rewards = aec_env(game=Nim(), render_mode="ansi"), {}
    table.reset(seed=0)
    for agent in table.agent_iter():
        seen, rewards[agent], ended, cut, _ = table.last()
        table.step(None if ended or cut else int(seen["action_mask"].argmax()))
    assert rewards == {"first_0": 0, "second_0": 1}


@part
def stable_baselines():
    env = sb3_vec_env(game="blackjack2", num_envs=16, role="dealer", opponents="random")
    model = MaskablePPO("MlpPolicy", env, n_steps=4, batch_size=64, n_epochs=1, device="cpu")
    curve = OracleCallback(game="blackjack2", role="dealer", every=64, games=50)
    model.learn(128, callback=curve)
    last = curve.points[-1]
    assert (curve.points[0]["step"], last["step"]) == (0, 128)
    assert {"agent_sampled", "optimal", "random", "skill"} <= set(last)
    for policy in (model, load_policy("blackjack2", model)):
        dealer = evaluate("blackjack2", {"dealer": policy})["roles"]["dealer"]
        assert near(
            [dealer["agent"].value, dealer["regret"].value], [last["agent"], last["regret"]]
        )


@part
def a_log_of_bang():
    game = Bang(players=4)
    lines = list(game_log(game, load_policy(game, "scripted"), np.random.default_rng(0)))
    assert "sheriff" in " ".join(lines).lower()


@part
def the_logistic_model():
    curve = {"slope": 2, "lower": 0.1, "upper": 0.9}
    lock = logistic.difficulty_for(chance=0.25, ability=1, **curve)
    assert near(logistic.success_probability(ability=1, difficulty=lock, **curve), 0.25)
    rolls = logistic.roll(ability=np.ones(4000), difficulty=lock, seed=0, **curve)
    assert near(rolls.mean(), 0.25, 0.03)
    rng = np.random.default_rng(0)
    quality = logistic.outcome_quality(ability=np.ones(4000), difficulty=0, slope=2, seed=rng)
    assert near(quality.mean(), 2, 0.15)
    assert near(logistic.opposed_probability(ability=math.log(3), opponent=0, slope=1), 0.75)
    assert near(logistic.modifier(likelihood_ratio=9, reliability=0.5), math.log(3))
    assert logistic.jeffreys_grade(bayes_factor=20) == "strong"
    assert near(logistic.convert(value=0.75, source="probability", target="odds"), 3)
    assert near(logistic.convert(1, "logit", "elo"), logistic.ELO_PER_LOGIT)
    assert near(logistic.ELO_PER_LOGIT, 400 / math.log(10))
    assert near(logistic.practice_curve(practice=3, initial_error=0.4, exponent=0.5), 0.2)
    assert refuses(logistic.success_probability, math.nan)


def command(line, *more, typed="", status=0):
    """What the `ludometer` program prints. It runs in this process, to import torch only once."""
    program = entry_points(group="console_scripts")["ludometer"].load()
    printed = io.StringIO()
    with (
        patch.object(sys, "argv", ["ludometer", *line.split(), *more]),
        patch.object(sys, "stdin", io.StringIO(typed)),
        contextlib.redirect_stdout(printed),
    ):
        try:
            ended = program()
        except SystemExit as stop:
            ended = stop.code
    assert (ended or 0) == status, f"`ludometer {line}` ended with status {ended}"
    return printed.getvalue()


def require_settings(config, line):
    for setting in line.split():
        key, _, value = setting.lstrip("+").partition("=")
        if value and key not in ("game", "agent", "preset", "sweep", "hydra/launcher"):
            found = config
            for name in key.split("."):
                found = found[name]
            assert found == yaml.safe_load(value), f"{setting} became {found}"


def run(line, out, *more):
    command(line, f"out={out}", *more)
    result = json.loads(Path(out, "result.json").read_text())
    assert {"format", "command", "versions", "config", "notes", "game"} <= set(result)
    require_settings(result["config"], line)
    return result


def compose(line, section="job"):
    config = yaml.safe_load(command(f"{line} --cfg {section}"))
    require_settings(config, line)
    return config


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def workbook(path, rows):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Mine")):
        for row in rows:
            sheet.append(row)
    book.save(path)


@part
def help_and_bad_input():
    listing = command("--help")
    for name, word in {
        **dict.fromkeys(("train", "solve", "evaluate", "tournament", "evolve", "play"), "seed"),
        **dict.fromkeys(("grade", "rate", "irt", "dice"), "--json"),
        **dict.fromkeys(("report", "simulate"), "--out"),
    }.items():
        assert name in listing
        assert word in command(f"{name} --help")
    assert command("-h") == listing
    assert command("--version").startswith("ludometer ")
    command("solve flor=false", status=2)
    command("dice 3x6", status=2)


@part
def solve_evaluate_and_report():
    line = "solve game=blackjack2 seed=1 floor=true skill_curve=true curve.games=100"
    solved = run(line, "runs/solved")
    assert near(solved["roles"]["dealer"]["skill"]["value"], 0.4877, 1e-4)
    assert {"residual", "tie_tolerance"} <= set(solved["solver"])
    pig = run("solve game=custom +game.args.goal=5 floor=false", "pig", f"game.path={PIG}:Pig")
    assert pig["roles"]["first"]["optimal"]["value"] > 0.5
    line = "evaluate game=blackjack2 policy=oracle opponents=oracle games=100 device=cpu seed=1"
    assert near(run(line, "evaluated")["roles"]["dealer"]["regret"]["value"], 0)
    command("solve -m game.ranks=3,4 out=runs/sweep")
    assert len(list(Path("runs/sweep").glob("*/result.json"))) == 2

    Path("liked.csv").write_text("game,rating\nblackjack2,4.5\n")
    command("report runs --popularity liked.csv --encoding utf-8 --skip-bad-rows")
    assert len(rows_of("runs/report.csv")) == 4
    assert {"iqm", "low", "high"} <= set(rows_of("runs/report.groups.csv")[0])
    workbook("liked.xlsx", [("game", "rating"), ("blackjack2", 4.5)])
    command("report runs/solved evaluated --out study.html --popularity liked.xlsx --sheet Mine")
    assert "blackjack2" in Path("study.html").read_text()


TRAIN = (
    "train game=blackjack2 seed=1 steps=256 games=100 curve.points=1 curve.games=20 device=cpu "
    "threads=1 checkpoint_seconds=30 protocol.imitation_scale=0 protocol.selfplay_scale=2 "
    "protocol.noise=0.1 protocol.random_starts=0.5 protocol.pool=1 protocol.later_lr_scale=0.4 "
    "agent.envs=32 agent.hidden=[8] agent.lr=0.01 agent.n_steps=4 agent.batch_size=32"
)


@part
def train():
    ppo = run(
        f"{TRAIN} exploit=true agent=ppo agent.name=ppo agent.epochs=1 agent.gae_lambda=0.9 "
        "agent.clip_range=0.1 agent.entropy=0.2 agent.entropy_final=0.1 agent.greedy=false "
        "agent.whole_games=true",
        "ppo",
    )
    wanted = {"agent", "regret", "best_response_gain", "agent_random_exploited"}
    assert wanted <= set(ppo["roles"]["dealer"])
    columns = {"agent", "agent_sampled", "optimal", "random", "random_sampled", "regret", "skill"}
    assert columns | {f"{c}_low" for c in columns} <= set(rows_of("ppo/curve.csv")[0])
    assert Path("ppo/curve.png").exists()
    assert any(Path("ppo/tensorboard").rglob("*tfevents*"))
    run(
        f"{TRAIN} opponents=ppo:selfplay agent=dqn agent.updates=1 agent.buffer_size=256 "
        "agent.target_interval=128 agent.lookahead=2 agent.advantage_scale=0.5 agent.epsilon=0.4 "
        "agent.epsilon_final=0.2",
        "dqn",
    )
    line = "agent=td agent.draws=2 agent.epsilon=0.4 agent.epsilon_final=0.2"
    run(f"{TRAIN} opponents=random {line}", "td")
    for policy in ("./ppo", "ppo:selfplay", Path("dqn"), load_policy("blackjack2", "td")):
        dealer = evaluate("blackjack2", policy)["roles"]["dealer"]
        assert dealer["agent"].method == "exact"
    assert refuses(load_policy, "blackjack", "td")


@part
def tournament_and_play():
    line = "tournament game=blackjack2 games=400 device=cpu seed=1"
    result = run(line, "all", "players=[random,oracle@0.5,oracle]")
    assert list(result["ratings"]) == ["oracle", "oracle@0.5", "random"]
    columns = {"player_a", "player_b", "wins_a", "wins_b", "draws", "win_rate"}
    assert [columns <= set(match) for match in result["matches"]] == [True] * 3
    assert all(Path("all", name).exists() for name in ("matches.png", "ratings.png"))
    result = run(f"{line} against=random", "one", "players=[oracle@0.5,oracle]")
    assert len(result["matches"]) == 2

    line = "play game=blackjack2 role=dealer opponents=oracle@0.8 hints=true seed=1 device=cpu"
    assert "luck" in command(line, typed="h\n" + "1\n" * 9)


@part
def evolve():
    line = "evolve game.pieces=2 generations=3 pool=3 games=20 ladder.rungs=2 ladder.games=20"
    assert {"champion", "pool", "vs_heled", "leavers", "ratings"} <= set(run(line, "evolved"))
    compose("evolve exhaustive=true search.screen_games=10 search.leaders=5 search.race_games=99")


@part
def game_keys():
    ur = (
        "game.pieces=2 game.route=long game.dice=3 game.safe_rosettes=false "
        "game.rosette_rolls_again=false game.hit_rolls_again=true"
    )
    for name, keys in {
        "blackjack": "game.ranks=5 game.copies=3 game.bust_above=9 game.dealer_stands=7",
        "blackjack2": "game.ranks=5 game.copies=3 game.bust_above=9",
        "ur": ur,
        "ur_blitz": ur,
        "ur_masters": ur,
        "bang": "game.players=6 game.characters=false game.max_moves=500",
        "custom": "game.path=mine.py:Mine +game.args.goal=5",
        "openspiel": "game.id=pig +game.args.winscore=20",
    }.items():
        settings = compose(f"solve game={name} {keys}")["game"]
        assert settings.pop("name") == name
        if "args" not in settings:
            assert make_game(name, **settings).roles


@part
def presets_sweeps_and_launchers():
    for preset, players in {"against_random": 8, "principles": 8, "ladder": 11}.items():
        assert len(compose(f"tournament preset={preset}")["players"]) == players
    for name in ("blackjack", "blackjack2", "ur", "ur_blitz", "ur_masters", "bang"):
        config = compose(f"train +sweep={name}", "all")
        assert config["game"]["name"] == name
        assert "seed" in config["hydra"]["sweeper"]["params"]
    Path("mine/sweep").mkdir(parents=True)
    Path("mine/sweep/mine.yaml").write_text("# @package _global_\nsteps: 77\n")
    assert compose("train +sweep=mine --config-dir mine")["steps"] == 77

    compose("train hydra/launcher=local hydra.launcher.n_jobs=2", "hydra")
    slurm = (
        "gpus_per_node=null cpus_per_task=2 mem_gb=4 timeout_min=60 signal_delay_s=30 "
        "max_num_timeout=3 partition=a account=b qos=c constraint=d array_parallelism=5 "
        "additional_parameters.requeue=false"
    )
    keys = " ".join(f"hydra.launcher.{key}" for key in slurm.split())
    compose(f"train hydra/launcher=slurm {keys}", "hydra")


@part
def simulate_and_grade():
    table = "A=scripted B=scripted@0.5 C=random D=random E=random"
    command(f"simulate {table} --games 30 --size 4 --size 5 --rows games --seed 1 --out log.csv")
    command(f"simulate {table} --games 30 --size 4 --size 5 --rows players --seed 1 --out long.csv")
    reading = "--encoding utf-8 --skip-bad-rows --any-winners"
    wide = json.loads(command(f"grade log.csv --model overall --json {reading}"))
    long = json.loads(command("grade long.csv --model adjusted --json"))
    assert (wide["games"], long["games"]) == (30, 30)
    assert wide["players"]["A"]["wins"] == long["players"]["A"]["wins"]
    workbook("log.xlsx", list(csv.reader(Path("log.csv").read_text("utf-8-sig").splitlines())))
    command("grade log.xlsx --sheet Mine --model by-size --csv grades.csv --html grades.html")
    assert len(rows_of("grades.csv")) == 5
    assert Path("grades.html").exists()


@part
def rate():
    Path("games.csv").write_text("winner,loser\n" + "Ада,Bo\n" * 3 + "Bo,Ада\nBo,\n", "cp1251")
    ratings = json.loads(command("rate games.csv --json --encoding cp1251 --skip-bad-rows"))
    gap = ratings["ratings"]["Ада"]["value"] - ratings["ratings"]["Bo"]["value"]
    assert near(gap, 400 * math.log10(3), 0.01)
    pairings = [("player_a", "player_b", "wins_a", "wins_b"), ("A", "B", 3, 1), ("B", "A", 3, 1)]
    workbook("games.xlsx", pairings)
    ratings = json.loads(command("rate games.xlsx --sheet Mine --first-mover --json"))
    assert near(ratings["first_mover"]["value"], 400 * math.log10(3), 0.01)


@part
def irt():
    rng = np.random.default_rng(0)
    answers = logistic.roll(rng.normal(size=(200, 1)), np.linspace(-1, 1, 5), seed=rng).astype(int)
    rows = [list("abcde"), *answers.tolist()]
    Path("answers.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    fit = json.loads(command("irt answers.csv --model 4pl --json --encoding utf-8 --skip-bad-rows"))
    assert (fit["people"], sorted(fit["models"])) == (200, ["1pl", "2pl", "3pl", "4pl"])
    workbook("answers.xlsx", rows)
    command("irt answers.xlsx --sheet Mine --model 1pl --csv abilities.csv --plot items.png")
    assert len(rows_of("abilities.csv")) == 200
    assert Path("items.png").exists()


@part
def dice():
    found = json.loads(command("dice 1d20 3d6 Nd10s7 Nd6 dN Nd10max --skill 4 --json"))["mechanics"]
    assert near([m["mean"] for m in found.values()], [14.5, 14.5, 1.6, 14, 2.5, 8.4667])
    (under,) = json.loads(command("dice 3d6 --under --json"))["mechanics"].values()
    assert under["roll_under"]
    command("dice 3d6 --plot dice.png")
    assert Path("dice.png").exists()


if __name__ == "__main__":
    for each in PARTS:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            each()
        print("ok", each.__name__)
