"""The examples in README.md and docs/ run as they stand, and the names that they show exist.

A page's Python blocks and `ludometer` commands run in order, in one empty folder. A new example is
picked up by itself. If it reads a file that the reader is meant to bring, add one to `BROUGHT`.
"""

import io
import pkgutil
import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

import ludometer
from support.games import ROOT
from support.running import main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# test_balance_tutorial.py and test_package.py run these two at full size.
RUN_ELSEWHERE = {"balance.md", "research.md"}

LONG = re.compile(r"(train|analyse) .*game=bang|launcher=local|gym_blackjack\.py$")
NEEDS_A_CLUSTER_OR_GPU = re.compile(r"launcher=slurm|preset=\w+_gpu")

# Settings that are appended to a command which matches.
SHRINKING = {
    r"^train ": "steps=256 agent.envs=32 agent.n_steps=4 protocol.selfplay_scale=1 games=20 "
    "curve.points=1 curve.games=20",
    r"^analyse ": "effort=0.002",
    r"^tournament ": "games=20",
    r"^evaluate .*game=bang": "games=20",
    r"^evolve ": "generations=2 games=20 ladder.games=20",
    r"game=ur\b(?!.*pretrained)|^(tournament|play|evolve)\b(?! \S+\.py|.*game=)": "game.pieces=2",
    # A server would wait for Ctrl-C, so the same game is begun in the terminal.
    r"browser=true": "browser=false",
    r"^simulate ": "--games 10",
}
SHRINKING_IN_PYTHON = {"train": {"steps": 256, "games": 20}, "analyse": {"effort": 0.002}}

# What the examples take the reader to have: a file's text, or the command that leaves a folder.
BROUGHT = {
    "partien.csv": "Sieger,Verlierer\nAda,Bo\nBo,Ada\nAda,Bo\n",
    "exam.csv": (ROOT / "examples/lsat6.csv").read_text().replace("item5", "Retake"),
    "avalon.csv": "winner,Merlin,Servant,Assassin\nGood,A,B,C\nEvil,B,C,A\nGood,C,A,B\n",
    "ratings.csv": "game,rating\nblackjack2,4.5\n",
    "my_learner.py": (ROOT / "examples/own_learner.py").read_text() + "MyLearner = Reinforce\n",
    "outputs/mine": "train agent=custom agent.path=my_learner.py:MyLearner",
    "outputs/limits": "solve game=blackjack2",
    "outputs/learners": "train -m seed=0,1",
}


def examples(page):
    """Each example, as (the function that runs it, its text, what else that function takes)."""
    blocks = re.findall(r"(?ms)(.*?)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))
    for prose, language, block in blocks:
        if language == "python":
            file = re.search(r"Save this as `(\S+)`", prose)
            yield (save, block, file[1]) if file else (run_python, block, page.name)
        elif language in ("sh", "bash", "console"):
            prompt = r"\$ " if language == "console" else ""
            pattern = rf"(?m)^{prompt}(?:\S*/)?(ludometer|python(?= \S+\.py)) (.*)\n"
            parts = re.split(pattern, block.replace("\\\n", ""))
            for program, line, shown in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
                line = re.sub(r"\s+# .*", "", line)
                yield (run_command if program == "ludometer" else run_script), line, shown


def save(source, name):
    Path(name).write_text(source, "utf-8")


def run_python(source, page):
    exec(compile(source, page, "exec"), {"__name__": "__main__"})


def run_script(line, _):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.argv", words := shlex.split(line))
        runpy.run_path(words[0], run_name="__main__")


def run_command(line, shown=""):
    for name, source in BROUGHT.items():
        if name in line.replace(f"out={name}", "") and not Path(name).exists():
            if Path(name).suffix:
                save(source, name)
            else:
                run_command(f"{source} out={name}")
    if NEEDS_A_CLUSTER_OR_GPU.search(line):
        # Its settings are only read, for the first job of its sweep.
        line = re.sub(r" -m\b|,\S+", "", line) + " --cfg job" * ("--cfg" not in line)
    elif "--help" not in line:
        line = " ".join([line, *(more for key, more in SHRINKING.items() if re.search(key, line))])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sys.stdin", io.StringIO("h\nq\n"))
        patch.setattr("sys.stdout", printed := io.TextIOWrapper(io.BytesIO(), "utf-8"))
        assert main(shlex.split(line)) == 0, f"ludometer {line}"
    if line.startswith("solve"):
        assert exact_rows(shown) <= exact_rows(printed.buffer.getvalue().decode())


def exact_rows(output):
    return {" ".join(row.split()) for row in re.findall(r"(?m)^.*\d +exact$", output)}


def shrunk(function, settings):
    return lambda *arguments, **given: function(*arguments, **given | settings)


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def pages_with_examples():
    for page in PAGES:
        if page.name not in RUN_ELSEWHERE and (found := list(examples(page))):
            is_long = any(LONG.search(text) for _, text, _ in found)
            yield pytest.param(page, id=name_of(page), marks=[pytest.mark.slow] * is_long)


@pytest.mark.medium
@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    for name, settings in SHRINKING_IN_PYTHON.items():
        monkeypatch.setattr(ludometer, name, shrunk(getattr(ludometer, name), settings))
    for run, text, more in examples(page):
        run(text, more)


def names_shown(text):
    """Dotted names, imported ones, and those in a table headed by their module."""
    names = re.findall(r"(?<![\w/.-])ludometer(?:\.\w+)+(?::\w+)?", text)
    for module, imported in re.findall(r"from (ludometer\S*) import ([\w, ]+)", text):
        names += [f"{module}.{name.split()[0]}" for name in imported.split(",")]
    for module, rows in re.findall(r"(?m)^\| `(ludometer[\w.]*\.)` \|.*\n((?:\|.*\n)+)", text):
        cells = " ".join(row.split("|")[1] for row in rows.splitlines())
        names += [module + name for name in re.findall(r"(?:^| )`(\w+)", cells)]
    return set(names)


@pytest.mark.parametrize(
    "name", sorted(names_shown("\n".join(page.read_text("utf-8") for page in PAGES)))
)
def test_a_name_in_the_docs_can_be_imported(name):
    assert pkgutil.resolve_name(name) is not None


def test_every_kind_of_example_and_name_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "Save this as `a.py`:\n```python\nfrom ludometer import A, B\n```\n"
        "```python\nludometer.envs.c()\n```\n"
        "```sh\nmake run\n.venv/bin/ludometer play \\\n seed=1  # why\npython a.py\n```\n"
        "```console\n$ ludometer solve\nludometer prints this\n```\n"
        "| `ludometer.` | |\n|---|---|\n| `d(x)`, `E` | Not `f` |\n"
    )
    assert [(run, text.split()) for run, text, _ in examples(page)] == [
        (save, ["from", "ludometer", "import", "A,", "B"]),
        (run_python, ["ludometer.envs.c()"]),
        (run_command, ["play", "seed=1"]),
        (run_script, ["a.py"]),
        (run_command, ["solve"]),
    ]
    names = {f"ludometer.{name}" for name in ("A", "B", "envs.c", "d", "E")}
    assert names_shown(page.read_text()) == names


def test_a_wrong_setting_or_exact_figure_is_caught(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError, match="flor"):
        run_command("solve flor=false")
    with pytest.raises(AssertionError, match=r"0\.999999"):
        run_command("solve game=blackjack", "optimal win rate   0.999999   exact\n")
