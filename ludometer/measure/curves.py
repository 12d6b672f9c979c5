"""Learning curves: measuring a point, and the table of them all."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ludometer.envs.prepared import PreparedGame
from ludometer.figure import Figure
from ludometer.game import player_of
from ludometer.glossary import in_own_units
from ludometer.measure.evaluator import Evaluator
from ludometer.measure.intervals import Rate
from ludometer.measure.scores import difference, exploitability_figures, skill_score
from ludometer.policy import Policy, random_policy, substitute
from ludometer.scale import Scale, scale_of
from ludometer.storage.files import write_csv
from ludometer.support.seeding import generator

# A row of curve.csv: role, stage and step, then NAME, NAME_low and NAME_high for each figure,
# in the game's own units.
Point = dict[str, Any]
Callback = Callable[[Point], object]
# The figures that good play brings to 0. A curve has those that its game's oracle can give.
SHORTFALLS = ("regret", "exploitability")
# As a share of the range of outcomes.
_WIDEST_BRACKET = 1e-3


class Baselines:
    """The fixed opponents and reference lines that a learner is measured by, all through a run.

    The opponents are the oracle, if there is one. `scripted` players get a line each.
    """

    def __init__(
        self,
        prepared: PreparedGame,
        opponents: Policy,
        scripted: Mapping[str, Policy],
        games: int,
        seed: int,
    ) -> None:
        self._prepared, self._game, self._oracle = prepared, prepared.game, prepared.oracle
        self._opponents = [opponents] * len(self._game.roles)
        self._scripted, self._games, self._seed = scripted, games, seed
        self._lines: dict[str, dict[str, Rate]] = {}

    def measure(self, policy: Policy, role: str, stage: str, step: int) -> Point:
        """One role's point. Its games depend on nothing but the seed and its place on the curve."""
        if role not in self._lines:
            self._lines[role] = self._reference_lines(role)
        lines = self._lines[role]
        agent, sampled = self._rates(policy, role, stage, step)
        figures: dict[str, Figure | None] = {"agent": agent.figure, "agent_sampled": sampled.figure}
        figures |= {name: rate.figure for name, rate in lines.items()}
        evaluator, player = self._evaluator(role), player_of(self._game, role)
        if "optimal" in lines:
            against_any = evaluator.against_optimal(policy, player, agent)
            figures["regret"] = difference(lines["optimal"], against_any)
        if len(self._game.roles) > 1:
            figures |= exploitability_figures(evaluator, policy, player)
        figures["skill"] = skill_score(lines["random"], agent)
        figures["edge"] = difference(agent, lines["random"])

        point: Point = {"role": role, "stage": stage, "step": step}
        for name, figure in in_own_units(figures, scale_of(self._game)).items():
            numbers = (figure.value, figure.low, figure.high) if figure else (None, None, None)
            point |= zip((name, f"{name}_low", f"{name}_high"), numbers, strict=True)
        return point

    def _reference_lines(self, role: str) -> dict[str, Rate]:
        lines = {}
        if self._oracle:
            lines["optimal"] = Rate.within(self._oracle.ceiling(player_of(self._game, role)))
        lines["random"], lines["random_sampled"] = self._rates(random_policy, role, "random")
        for name, policy in self._scripted.items():
            lines[name], _ = self._rates(policy, role, name)
        return lines

    def _evaluator(self, *purpose: str | int) -> Evaluator:
        return Evaluator(self._prepared, self._games, generator(self._seed, "curve", *purpose))

    def _rates(self, policy: Policy, role: str, *purpose: str | int) -> tuple[Rate, Rate]:
        evaluator, player = self._evaluator(role, *purpose), player_of(self._game, role)
        return evaluator.rate_and_count(substitute(self._opponents, player, policy), player)


def is_response(stage: str) -> bool:
    """Whether a point's `stage` is a response. Those are named `response_ROLE`."""
    return stage.startswith("response")


def is_range(point: Point, name: str, scale: Scale) -> bool:
    """Whether a figure that rests on the optimum has no one value, as where equilibria differ."""
    width = point.get("optimal_high", 0) - point.get("optimal_low", 0)
    return name in ("optimal", *SHORTFALLS) and bool(width > _WIDEST_BRACKET * scale.span)


def best_possible(point: Point, scale: Scale) -> dict[str, float]:
    """The `edge` and `skill` that a curve tends to, where the optimum is known and defines them."""
    if (optimal := point.get("optimal")) is None or is_range(point, "optimal", scale):
        return {}
    floor, ceiling = (Rate.exact(scale.share(level)) for level in (point["random"], optimal))
    skill = skill_score(floor, ceiling)
    return {"edge": optimal - point["random"]} | ({"skill": skill.value} if skill else {})


def write_curve(path: Path, points: Sequence[Point]) -> None:
    """Write curve.csv. A run that an earlier release began has points that lack some figures."""
    columns = list(dict.fromkeys(name for point in points for name in point))
    write_csv(path, columns, [list(map(point.get, columns)) for point in points])
