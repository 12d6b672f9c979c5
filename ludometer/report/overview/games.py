"""Games side by side: for each role, the best evidence that the runs hold."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ludometer.figure import Figure
from ludometer.measure.aggregates import elo_gap, summarise
from ludometer.measure.skill_curve.records import SkillCurves
from ludometer.report.overview.groups import Group, Typed, game_of, gather, typed_settings
from ludometer.scale import Scale
from ludometer.support.text import counted

MEASURES = {
    "floor": "floor",
    "ceiling": "ceiling",
    "skill": "skill score",
    "elo_span": "Elo span",
    "length": "moves per game",
}
BY_ORACLE = {
    "edge": "edge",
    "floor": "random",
    "ceiling": "optimal",
    "skill": "skill",
    "elo_span": "elo_span",
    "best_found": "best_found",
}
_BY_AGENTS = {
    "edge": "agent_edge",
    "floor": "agent_random",
    "ceiling": "agent",
    "skill": "agent_skill",
}


# What a measurement says of the game, from most to least. What `agents` show is a fact about them,
# however exactly it was measured, and a `range` has no value to show.
Kind = Literal["exact", "estimate", "agents", "range"]


@dataclass(frozen=True)
class Measurement:
    figure: Figure
    kind: Kind

    @property
    def exact(self) -> bool:
        return self.kind == "exact"


@dataclass(frozen=True)
class Standing:
    """One role of one game, with a measurement for each of `MEASURES` that is known and defined."""

    game: str
    role: str
    measurements: dict[str, Measurement]
    source: str
    # The game's title and all its own settings, by which a user may name it.
    identity: tuple[str, Typed]
    scale: Scale

    @property
    def comparable(self) -> dict[str, Measurement]:
        """The measurements that can share an axis with other games', as points cannot."""
        own_units = ("edge", "floor", "ceiling") if self.scale.in_points else ()
        return {name: found for name, found in self.measurements.items() if name not in own_units}


def by_game(groups: Sequence[Group]) -> dict[str, list[Group]]:
    """Each game's groups, with the games in an order that puts pieces=2 before pieces=10."""
    return gather(sorted(groups, key=lambda group: _natural(group.game)), lambda group: group.game)


def _natural(label: str) -> list[str | int]:
    # Numbers are at the odd places, so like is always compared with like.
    parts = re.split(r"((?<==)\d{1,18})", label.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def standings(groups: Sequence[Group]) -> list[Standing]:
    """Every role of every game that the runs say something about."""
    found = []
    for rivals in by_game(groups).values():
        for role in dict.fromkeys(role for group in rivals for role in group.roles):
            if standing := _standing([group for group in rivals if role in group.roles], role):
                found.append(standing)
    return found


def _standing(groups: list[Group], role: str) -> Standing | None:
    def having(name: str, allowed: Callable[[Group], bool] = lambda _: True) -> list[Group]:
        return [group for group in groups if name in group.roles[role] and allowed(group)]

    # The choice never looks at the scores: the best of many estimates would be biased.
    witness = max(having("agent", _speaks_for_game), key=_effort, default=None)
    solved = having("skill") or ([] if witness else having("optimal"))
    if solved:
        exact, effort = trust(best := max(solved, key=trust))
        measurements = _measurements(best, role, BY_ORACLE, "exact" if exact else "estimate")
        if "best_found" in measurements:
            measurements["best_found"] = Measurement(measurements["best_found"].figure, "agents")
        if not exact:
            source = f"analyse effort={effort:g}{_caveat(best)}"
        elif any(measurement.kind == "range" for measurement in measurements.values()):
            source = "solver, in part"
        else:
            source = "oracle"
    elif witness:
        measurements = _measurements(witness, role, _BY_AGENTS, "agents") | _elo_span(witness, role)
        source = f"{witness.label}, {counted(len(witness.runs), 'run')}{_caveat(witness)}"
    else:
        return None
    timed = max(filter(_times_best_play, groups), key=trust, default=witness)
    measurements |= _length(timed) if timed else {}
    return Standing(
        groups[0].game,
        role,
        measurements,
        source,
        game_of(typed_settings(groups[0].runs[0])),
        groups[0].scale,
    )


def _caveat(group: Group) -> str:
    return ", not settled" if any(run.settled is False for run in group.runs) else ""


def trust(group: Group) -> tuple[bool, float]:
    """Whether a group's figures of optimal play were solved for, and the effort that it took."""
    analysis, effort = group.runs[0].analysis, group.settings.get("effort")
    return not analysis or analysis.play.solved, effort if isinstance(effort, float) else 0


def _times_best_play(group: Group) -> bool:
    return group.command in ("solve", "analyse")


def _speaks_for_game(group: Group) -> bool:
    """A trained agent does, and so does a policy that is evaluated among its like."""
    policy = group.settings.get("policy")
    return group.command == "train" or policy == group.settings.get("opponents") != "random"


def _effort(group: Group) -> tuple[bool, int, int]:
    steps = group.settings.get("steps")
    self_play = group.settings.get("opponents") is None
    return self_play, steps if isinstance(steps, int) else 0, len(group.runs)


def _measurements(
    group: Group, role: str, names: dict[str, str], kind: Kind
) -> dict[str, Measurement]:
    summaries = {measure: group.roles[role].get(name) for measure, name in names.items()}
    return {
        measure: Measurement(found.iqm, kind if found.known else "range")
        for measure, found in summaries.items()
        if found
    }


def _length(group: Group) -> dict[str, Measurement]:
    lengths = [run.record.game_length for run in group.runs if run.record.game_length]
    if not lengths:
        return {}
    length = summarise("game_length", lengths).iqm
    # Where the optimum is not known, neither is the length of its games.
    optima = [found for own in group.roles.values() if (found := own.get("optimal"))]
    if not (_times_best_play(group) and all(found.known for found in optima)):
        return {"length": Measurement(length, "agents")}
    return {"length": Measurement(length, "exact" if length.method == "exact" else "estimate")}


def _elo_span(group: Group, role: str) -> dict[str, Measurement]:
    if group.scale.in_points:
        return {}
    spans = []
    for run in group.runs:
        figures = run.record.roles.get(role, {})
        floor, ceiling = figures.get("agent_random"), figures.get("agent")
        # One infinite span would be among the largest, so the rest cannot stand for the group.
        if not (floor and ceiling and all(0 < f.low <= f.high < 1 for f in (floor, ceiling))):
            return {}
        spans.append(elo_gap(floor, ceiling))
    return {"elo_span": Measurement(summarise("elo_span", spans).iqm, "agents")}


def skill_curves(groups: Sequence[Group]) -> dict[str, SkillCurves]:
    """The curves of each game that was solved with `skill_curve=true`."""
    found: dict[str, SkillCurves] = {}
    for game, rivals in by_game(groups).items():
        for group in rivals:
            if curves := group.runs[0].record.skill_curve:
                found.setdefault(game, curves)
    return found
