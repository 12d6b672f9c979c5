"""Learning curves: measuring a point, and the table and picture of them all."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ludometer.analysis.intervals import Rate
from ludometer.analysis.judge import Judge
from ludometer.analysis.scores import difference, skill_score
from ludometer.figure import Figure
from ludometer.files import write_csv
from ludometer.game import Game, player_of
from ludometer.oracle.base import Oracle
from ludometer.policy import Lineup, Policy, random_policy, substitute
from ludometer.seeding import generator

CURVE_FILE = "curve.csv"

# A row of curve.csv: role, stage and step, then NAME, NAME_low and NAME_high for each figure.
Point = dict[str, Any]


class Yardstick:
    """Measures a learner against the same opponents all through a run, so its points compare."""

    def __init__(
        self,
        game: Game,
        oracle: Oracle | None,
        opponents: Lineup,
        baselines: Mapping[str, Policy],
        games: int,
        seed: int,
    ) -> None:
        self._game, self._oracle, self._opponents = game, oracle, opponents
        self._baselines, self._games, self._seed = baselines, games, seed
        self._lines: dict[str, dict[str, Rate]] = {}

    def measure(self, policy: Policy, role: str, stage: str, step: int) -> Point:
        """One role's point. Its games depend on nothing but the seed and its place on the curve."""
        if role not in self._lines:
            self._lines[role] = self._reference_lines(role)
        lines = self._lines[role]
        agent, sampled = self._rates(policy, role, stage, step)
        figures: dict[str, Figure | None] = {"agent": agent.figure, "agent_sampled": sampled.figure}
        figures |= {name: rate.figure for name, rate in lines.items()}
        if "optimal" in lines:
            figures["regret"] = difference(lines["optimal"], agent)
        figures["skill"] = skill_score(lines["random"], agent)

        point: Point = {"role": role, "stage": stage, "step": step}
        for name, figure in figures.items():
            numbers = (figure.value, figure.low, figure.high) if figure else (None, None, None)
            point |= zip((name, f"{name}_low", f"{name}_high"), numbers, strict=True)
        return point

    def _reference_lines(self, role: str) -> dict[str, Rate]:
        lines = {}
        if self._oracle:
            lines["optimal"] = Rate.exact(self._oracle.optimal()[player_of(self._game, role)])
        lines["random"], lines["random_sampled"] = self._rates(random_policy, role, "random")
        for name, policy in self._baselines.items():
            lines[name], _ = self._rates(policy, role, name)
        return lines

    def _rates(self, policy: Policy, role: str, *purpose: str | int) -> tuple[Rate, Rate]:
        rng = generator(self._seed, "curve", role, *purpose)
        judge = Judge(self._game, self._oracle, self._games, rng)
        player = player_of(self._game, role)
        return judge.rate_and_count(substitute(self._opponents, player, policy), player)


def write_curve(folder: Path, points: Sequence[Point]) -> None:
    """Write curve.csv."""
    write_csv(folder / CURVE_FILE, list(points[0]), [list(point.values()) for point in points])
