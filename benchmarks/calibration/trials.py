"""Estimating a game whose truth is known, and setting the answer beside it."""

import hashlib
import json
import os
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from suite import Entry

from ludometer import Figure, prepare, solve
from ludometer.envs.prepared import PreparedGame
from ludometer.estimate.estimate import estimate
from ludometer.estimate.findings import within_proof
from ludometer.glossary import in_own_units
from ludometer.result import Result
from ludometer.scale import scale_of
from ludometer.storage.files import write_text
from ludometer.support.errors import NoOracleError

# All that an estimate or a proof depends on, beyond the rules of a game.
_SOURCES = (
    *("ludometer/estimate", "ludometer/oracle/proof", "agents/search", "agents/learners"),
    *("agents/training", "conf/estimate", "conf/agent", "benchmarks/calibration/games"),
)
# Published values are rounded.
_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Check:
    """One figure of one role, as a share of the game's range of outcomes."""

    role: str
    name: str
    answer: Figure
    truth: float

    @property
    def width(self) -> float:
        return self.answer.high - self.answer.low

    @property
    def answers(self) -> bool:
        """An interval wider than half the range says nothing, and is neither a hit nor a miss."""
        return self.width <= 0.5

    @property
    def miss(self) -> float:
        """How far outside the interval the truth lies."""
        beyond = max(self.answer.low - self.truth, self.truth - self.answer.high)
        return beyond if beyond > _TOLERANCE else 0


@dataclass(frozen=True)
class Trial:
    checks: list[Check]
    settled: bool
    cpu_seconds: float


def trial(entry: Entry, effort: float, seed: int, home: Path, run: bool = True) -> Trial | None:
    """What is found is kept under `home`, where only the same code will find it again."""
    home = home / _code_digest() / re.sub(r"\W+", "_", entry.name)
    folder = home / f"effort={effort:g},seed={seed}"
    if not (file := folder / "found.json").exists():
        if not run:
            return None
        folder.mkdir(parents=True, exist_ok=True)
        started, found = _cpu_seconds(), _answer(entry, effort, seed, folder)
        write_text(file, json.dumps(found | {"cpu_seconds": _cpu_seconds() - started}))
    if not (truth := home / "truth.json").exists():
        write_text(truth, json.dumps(entry.truth()))
    found = Result.from_document(json.loads(file.read_text()))
    checks = [
        check
        for role, own in json.loads(truth.read_text()).items()
        for check in _checks(found, role, own)
    ]
    return Trial(checks, bool(found["settled"]), found["cpu_seconds"])


def _answer(entry: Entry, effort: float, seed: int, folder: Path) -> dict:
    """As `analyse` finds it, less the attempt to list the game and all that describes its play."""
    prepared = prepare(entry.make())
    scale = scale_of(prepared.game)
    if entry.without_luck:
        return _proof(prepared, effort, seed)
    found = estimate(prepared.without_oracle(), effort, seed, folder)
    roles = {role: in_own_units(figures, scale) for role, figures in found.roles.items()}
    own = {"roles": roles, "settled": found.settled, "evidence": found.evidence}
    return own | {"outcome_bounds": [*scale]}


def _proof(prepared: PreparedGame, effort: float, seed: int) -> dict:
    """Without luck an estimate leaves the range open, so a proof that fails has only its bounds."""
    try:
        return {**solve(prepared, effort=effort, seed=seed), "settled": True}
    except NoOracleError:
        bounds = dict.fromkeys(prepared.game.roles, (0, 1)) | (prepared.proven or {})
        roles = {role: {"optimal": within_proof(None, *own)} for role, own in bounds.items()}
        return {"roles": roles, "settled": None, "outcome_bounds": [0, 1]}


def _checks(found: Result, role: str, truth: dict[str, float]) -> list[Check]:
    figures, share = found.roles[role], found.scale.share
    optimal = figures["optimal"]
    ends = (share(optimal[end]) for end in ("value", "low", "high"))
    checks = [Check(role, "optimal", Figure(*ends, optimal.method), share(truth["optimal"]))]
    if "random" in truth and share(truth["optimal"]) > 0:
        skill = 1 - share(truth["random"]) / share(truth["optimal"])
        checks.append(Check(role, "skill", figures["skill"] or Figure(0, 0, 1, "estimated"), skill))
    return checks


@cache
def _code_digest() -> str:
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for file in sorted(file for folder in _SOURCES for file in (root / folder).rglob("*")):
        if file.suffix in {".py", ".yaml"}:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
