"""Estimating a game that can be solved, and setting the estimate beside the exact figures."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from ludometer import Figure, Game, prepare
from ludometer.estimate.audit import forgets
from ludometer.estimate.estimate import estimate
from ludometer.estimate.weighing import Evidence, weigh
from ludometer.game import player_of, role_names
from ludometer.measure.scores import oracle_figures
from ludometer.scale import ROUNDING
from ludometer.storage.files import write_text


@dataclass(frozen=True)
class Check:
    """One figure of one role, on outcomes from 0 to 1."""

    role: str
    name: str
    estimate: Figure
    exact: float

    @property
    def width(self) -> float:
        return self.estimate.high - self.estimate.low

    @property
    def answers(self) -> bool:
        """An interval wider than half the range says nothing, and is neither a hit nor a miss."""
        return self.width <= 0.5

    @property
    def holds(self) -> bool:
        return self.estimate.low - ROUNDING <= self.exact <= self.estimate.high + ROUNDING


@dataclass(frozen=True)
class Trial:
    checks: list[Check]
    settled: bool
    cpu_seconds: float


def trial(game: Game, effort: float, seed: int, home: Path) -> Trial:
    """The evidence is kept under `home`, where only the same code will find it again."""
    home = home / _code_digest()
    prepared, folder = prepare(game), home / f"effort={effort:g},seed={seed}"
    if not (file := folder / "evidence.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        started = _cpu_seconds()
        evidence = estimate(prepared.without_oracle(), effort, seed, folder).evidence
        write_text(file, json.dumps({"cpu_seconds": _cpu_seconds() - started, **evidence}))
    if not (solution := home / "exact.json").exists():
        write_text(solution, json.dumps(_exact_figures(game)))

    kept, exact = (json.loads(path.read_text()) for path in (file, solution))
    roles, settled, _ = weigh(
        TypeAdapter(Evidence).validate_python(kept), kept["effort"], forgets(prepared)
    )
    checks = [
        Check(role, name, roles[role][name] or Figure(0, 0, 1, "estimated"), truth)
        for role in roles
        for name, truth in exact[role].items()
    ]
    return Trial(checks, bool(settled), kept["cpu_seconds"])


def _exact_figures(game: Game) -> dict[str, dict[str, float]]:
    """A role that cannot win has no skill score to check."""
    oracle, exact = prepare(game).require_oracle(), {}
    for role in role_names(game):
        player = player_of(game, role)
        figures = oracle_figures(oracle, player, oracle.floor(player))
        exact[role] = {name: figures[name].value for name in ("optimal", "skill") if figures[name]}
    return exact


@cache
def _code_digest() -> str:
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    for folder in ("ludometer", "agents", "envs", "conf", "examples", "benchmarks/calibration"):
        for file in sorted((root / folder).rglob("*")):
            if file.suffix in {".py", ".yaml"}:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
