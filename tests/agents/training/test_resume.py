"""A stopped run carries on to the very result that an unbroken one reaches."""

import random
import signal
import subprocess
import time

import pytest

from ludometer.agents.training.checkpoints import Checkpoint
from ludometer.agents.training.stage import StageRun
from ludometer.cli.main import main
from support.arenas import EXPERT, RECURRENT
from support.games import REINFORCE, ROOT
from support.running import TINY, ludometer, read_curve, read_events, read_result, script

BANG_STAGES = ["protocol.imitation_scale=1.5", "protocol.selfplay_scale=2"]
EVERY_STAGE = ["game=blackjack2", "exploit=true", "protocol.pool=2", "checkpoint_seconds=0"]


@pytest.fixture(autouse=True)
def _ctrl_c_works():
    # A shell starts background jobs with it ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, usual)


def slow(*agents):
    return [pytest.param(agent, marks=pytest.mark.slow) for agent in agents]


def arguments_for(agent):
    if agent == "regularised":
        return [*arguments_for("ppo"), "agent.whole_games=true", "agent.magnet=0.05"]
    if agent == "central":
        central = ["agent.critic=central", "agent.draws=8", "agent.parts=2", "agent.bfloat16=true"]
        return [*arguments_for("ppo"), "agent.whole_games=true", *central]
    if agent == "soap":
        # Small minibatches take it past several changes of basis.
        return [*arguments_for("ppo"), "agent.optimizer=soap", "agent.batch_size=64"]
    if agent == "latest":
        # The updates stop partway through a pass.
        return ["agent=dqn", *TINY, *EVERY_STAGE, "agent.buffer_size=0", "agent.batch_size=50"]
    if path := {"custom": REINFORCE, "recurrent": RECURRENT, "expert": EXPERT}.get(agent):
        shared = [key for key in TINY if not key.startswith(("agent.hidden", "agent.batch"))]
        return ["agent=custom", f"agent.path={path}", *shared, *EVERY_STAGE]
    # A small buffer wraps round, and a lookahead reads across its seam.
    extra = ["agent.buffer_size=700", "agent.lookahead=2", "agent.target_interval=384"]
    return [f"agent={agent}", *TINY, *EVERY_STAGE, *(extra if agent == "dqn" else [])]


def everything(folder):
    return read_result(folder)["roles"], read_curve(folder), read_events(folder)


def interrupt_every(count, monkeypatch):
    iterate, calls = StageRun.iterate, []

    def interrupted(run):
        calls.append(run)
        if len(calls) % count == 0:
            signal.raise_signal(signal.SIGINT)
        return iterate(run)

    monkeypatch.setattr(StageRun, "iterate", interrupted)
    return calls


@pytest.mark.medium
@pytest.mark.parametrize(
    "agent",
    [
        *("ppo", "dqn", "central", "search", "recurrent"),
        *slow("td", "custom", "expert", "soap", "latest", "regularised"),
    ],
)
def test_ctrl_c_saves_first_and_no_step_is_lost_or_repeated(agent, tmp_path, monkeypatch):
    ludometer("train", tmp_path / "whole", *arguments_for(agent))
    calls = interrupt_every(6, monkeypatch)
    command = [
        "train",
        f"out={tmp_path / 'broken'}",
        *arguments_for(agent),
        "checkpoint_seconds=99",
    ]
    assert [main(command) for _ in range(7)] == [130] * 6 + [0]
    assert len(calls) == 5 * 8
    assert everything(tmp_path / "broken") == everything(tmp_path / "whole")
    assert not (tmp_path / "broken" / "checkpoint.safetensors").exists()


@pytest.mark.slow
def test_a_compiled_game_with_shared_roles_resumes_too(tmp_path, monkeypatch):
    arguments = ["game=bang", "game.players=4", *TINY, "steps=512", *BANG_STAGES]
    ludometer("train", tmp_path / "whole", *arguments, "curve.points=1", "games=20")
    interrupt_every(2, monkeypatch)
    command = ["train", f"out={tmp_path / 'broken'}", *arguments, "curve.points=1", "games=20"]
    assert [main(command) for _ in range(7)] == [130] * 6 + [0]
    assert everything(tmp_path / "broken") == everything(tmp_path / "whole")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "agent"),
    [
        ("pig.py", "ppo"),
        ("pig.py", "dqn"),
        ("pig.py", "td"),
        ("pig.py", "search"),
        ("court.py", "ppo"),
    ],
)
def test_rules_resume_too(file, agent, tmp_path, monkeypatch):
    game = [f"{ROOT}/examples/{file}", *["+game.args.goal=9"] * (file == "pig.py")]
    brief = ["steps=1024", "protocol.selfplay_scale=1", "checkpoint_seconds=0", "curve.points=1"]
    arguments = [*game, f"agent={agent}", *TINY, *brief]
    ludometer("train", tmp_path / "whole", *arguments)
    interrupt_every(5, monkeypatch)
    command = ["train", f"out={tmp_path / 'broken'}", *arguments]
    assert main(command) == 130
    assert any(main(command) == 0 for _ in range(10))
    assert everything(tmp_path / "broken") == everything(tmp_path / "whole")


def start_and_await_progress(folder, arguments):
    """Start `train`, and return once it has saved a new checkpoint or finished."""
    checkpoint = folder / "checkpoint.safetensors"

    def stamp():
        return checkpoint.stat().st_mtime_ns if checkpoint.exists() else None

    before = stamp()
    process = subprocess.Popen(script("train", f"out={folder}", *arguments), stderr=subprocess.PIPE)
    while stamp() == before and process.poll() is None:
        time.sleep(0.01)
    return process


@pytest.mark.medium
@pytest.mark.parametrize("agent", ["ppo", "dqn", *slow("td", "custom", "recurrent")])
def test_sigkill_at_random_moments(agent, tmp_path):
    kills = 4
    arguments, rng = [*arguments_for(agent), f"steps={4096 * kills}"], random.Random(agent)
    ludometer("train", tmp_path / "whole", *arguments)
    for _ in range(kills):
        process = start_and_await_progress(tmp_path / "broken", arguments)
        time.sleep(rng.uniform(0, 0.15 * kills))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    ludometer("train", tmp_path / "broken", *arguments)
    assert everything(tmp_path / "broken") == everything(tmp_path / "whole")
    assert not list((tmp_path / "broken").glob(".*.partial"))


@pytest.mark.medium
def test_a_live_run_is_refused_and_sigterm_saves_it(tmp_path, capsys):
    arguments = [*TINY, "steps=1e9", "checkpoint_seconds=999"]
    process = subprocess.Popen(
        script("train", f"out={tmp_path}", *arguments), stderr=subprocess.PIPE
    )
    try:
        while not (tmp_path / "curve.csv").exists() and process.poll() is None:
            time.sleep(0.05)
        assert main(["train", f"out={tmp_path}", *arguments]) == 2
        assert "a run is live" in capsys.readouterr().err
        time.sleep(0.5)
    finally:
        process.terminate()
        process.communicate()
    assert process.returncode == -signal.SIGTERM
    assert Checkpoint.load(tmp_path).current["counts"][0] > 0


def test_a_finished_run_is_not_redone_or_overwritten(tmp_path, capsys):
    ludometer("train", tmp_path, *TINY)
    stamps = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("[!.]*")}
    assert main(["train", f"out={tmp_path}", *TINY, "threads=2"]) == 0
    assert main(["train", f"out={tmp_path}", *TINY, "seed=1"]) == 2
    assert main(["solve", f"out={tmp_path}"]) == 2
    errors = capsys.readouterr().err
    assert "already finished" in errors
    assert "other settings (seed=0, not 1)" in errors
    assert "holds a `train` run" in errors
    assert stamps == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("[!.]*")}
