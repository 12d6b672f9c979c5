"""From the evidence of training to intervals for optimal play.

docs/reference/estimates.md gives the reasons. A change here needs `make calibration`.
"""

from dataclasses import astuple, dataclass, field
from math import sqrt
from statistics import mean
from typing import Final

import numpy as np

from ludometer.figure import Figure
from ludometer.measure.intervals import Rate, estimated, widened
from ludometer.measure.scores import SETTLED_WITHIN, elo_span
from ludometer.oracle.interests import Kind
from ludometer.result import Figures
from ludometer.scale import ROUNDING
from ludometer.support.arrays import Floats

# The learner of afterstate values, under its name in conf/estimate/ and in the evidence.
TD: Final = "td"
# The player that is uniform over the moves that a network can hardly tell apart.
OVER_TIES: Final = "td over near ties"

# These three are in units of the game's spread.
# What every run may have missed alike, at effort 1.
_MARGIN = 0.004
# A convergence gap of this size counts double, and one of twice the size triple.
_ALARMING = 0.04
# A run that falls no further short of the champion is as good a witness.
_COMPETENT = 0.02

# Of what opponents gain by retraining against a random player, the share that optimal ones might.
_EXPLOITED = 0.1
# Of what hardening took from a random player, the share that it might yet take again.
_UNFINISHED = 1 / 3
# An optimum this near the worst result leaves no skill score to speak of.
_NEXT_TO_NOTHING = 0.04
# The calibration goes no lower. With less effort, every run may be poor in the same way.
_LEAST_EFFORT = 0.25


@dataclass(frozen=True)
class Score:
    """One player's mean result in a match, its 95% interval, and the deviation of one game's."""

    value: float
    low: float
    high: float
    deviation: float

    def lead_over(self, other: "Score") -> float:
        """The difference, less any uncertainty beyond the other's, as from a slow search."""
        excess = (self.high - self.low - (other.high - other.low)) / 2
        return self.value - other.value - max(excess, 0)


@dataclass(frozen=True)
class RoleEvidence:
    """A role's scores in fresh games, by the name of the player that was tried."""

    # With one player in every seat.
    levels: dict[str, Score]
    # Among champions: each other independent run, and then each response and search player.
    rivals: dict[str, Score]
    challengers: dict[str, Score]
    # A random player's: against each player of `levels`, and against those trained to beat it.
    floors: dict[str, Score]
    exploited: dict[str, Score]
    # And against runs that went on with self-play, but sometimes met a random player.
    hardened: dict[str, Score] = field(default_factory=dict)


@dataclass(frozen=True)
class Search:
    """What search on the true state gained on the champion in one role, with its interval.

    A `complete` search saw all that the role can meet, so no response gains more. Any other counts
    only what it has shown beyond doubt.
    """

    gain: float = 0
    low: float = 0
    high: float = 0
    complete: bool = False


@dataclass(frozen=True)
class Evidence:
    """A "duel" has two players and a constant sum, and a "team" has one player or one result."""

    kind: Kind
    hidden: bool
    champion: str
    roles: dict[str, RoleEvidence]
    # The roles that may do well together with another player.
    allied: list[str] = field(default_factory=list)
    searches: dict[str, Search] = field(default_factory=dict)


def weigh(
    evidence: Evidence, effort: float, forgets: bool = False
) -> tuple[dict[str, Figures], bool | None, list[str]]:
    """Each role's figures, whether they are settled, and why they are left open, if they are.

    `effort` is what was really spent. `settled` is None where there is no evidence either way.
    With `forgets`, the networks and the search had less to go by than a player with a memory.
    """
    weighing = _Weighing(evidence, effort, forgets)
    roles = {role: weighing.figures(role) for role in evidence.roles}
    return roles, weighing.settled, [reason] if (reason := weighing.why_open()) else []


class _Weighing:
    def __init__(self, evidence: Evidence, effort: float, forgets: bool) -> None:
        self._kind, self._hidden, self._roles = evidence.kind, evidence.hidden, evidence.roles
        self._champion, self._allied = evidence.champion, evidence.allied
        self._level = {role: own.levels[self._champion] for role, own in self._roles.items()}
        scores = [
            s for own in self._roles.values() for s in (*own.levels.values(), *own.floors.values())
        ]
        # 1 in an even game of wins. Points may use only a small part of their range.
        self._spread = max(2 * max(score.deviation for score in scores), ROUNDING)
        self._margin = _MARGIN * self._spread / sqrt(effort)
        self._effort, self._forgets = effort, forgets
        self._searches = {role: evidence.searches.get(role, Search()) for role in self._roles}
        # Allies may gain together what none can gain alone, and each role searched alone.
        complete = all(search.complete for search in self._searches.values())
        self._searched = complete and not self._allied and not forgets

    @property
    def settled(self) -> bool | None:
        """Runs that agree may share a blind spot, so only a complete search can confirm them."""
        if not self._agreed:
            return False
        # A result too rare to have been sampled may outweigh all that were, as a jackpot does.
        sharp = all(level.high - level.low <= self._spread for level in self._level.values())
        return (self._searched and sharp) or None

    def why_open(self) -> str | None:
        """Why nothing limits what better play may achieve, unless something does."""
        if self._searched:
            return None
        if self._forgets:
            return (
                "The observation forgets some of what a player has seen or done, and networks have "
                "no memory. Nothing shows what a player that has one could gain."
            )
        partial = [search.gain for search in self._searches.values() if not search.complete]
        if max(partial, default=0) > SETTLED_WITHIN * self._spread:
            return "Search found good moves that every run had missed, and there may be more."
        if not all(map(self._beats_random, self._roles)):
            return "No run clearly beats random play in every role. Luck and failure look alike."
        if self._kind == "team":
            return "The game is too large to search, so nothing shows how much more can be scored."
        if self._hidden and partial:
            return "The game hides too much to search, so nothing shows what every run has missed."
        if self._effort < _LEAST_EFFORT:
            return (
                f"Training had an effort of {self._effort:.2g}. Below {_LEAST_EFFORT}, every run "
                "may be poor in the same way."
            )
        return None

    def figures(self, role: str) -> Figures:
        level, own = self._level[role], self._roles[role]
        optimal, random = self.optimal(role), self.random(role)
        if self.why_open():
            optimal = estimated(optimal.value, optimal.low if self._kind == "team" else 0, 1)
            random = estimated(random.value, 0, 1) if own.exploited else random
        if not own.exploited:  # alone, a player can always do as well as at random
            ends = zip(astuple(optimal)[:3], astuple(random)[:3], strict=True)
            optimal = estimated(*map(max, ends))
        return {
            "optimal": optimal,
            "best_found": Figure(level.value, level.low, level.high, "sampled"),
            "random": random,
            **_scores(optimal, random, self._agreed and not self.why_open()),
        }

    @property
    def _agreed(self) -> bool:
        return max(map(self._convergence_gap, self._roles)) <= SETTLED_WITHIN * self._spread

    def optimal(self, role: str) -> Figure:
        level = self._level[role]
        if self._kind == "team":
            # There is one result, so what any role found or missed counts for all.
            best = max((s for name in self._roles for s in self._tried(name)), key=lambda s: s.low)
            search = self._searches[role]
            found = level.value + search.gain, level.low + search.low
            value, low = max((best.value, best.low), found, key=lambda result: result[1])
            return estimated(value, low, level.high + self._joint_regret_bound)
        if self._kind == "duel":
            # Where both seats have one role, the first seat's evidence stands for both.
            other = next((name for name in self._roles if name != role), role)
            low = level.value - (self._most(other) - self._level[other].value)
            return estimated(level.value, low, self._most(role))
        levels = [self._roles[role].levels[name] for name in self._witnesses()]
        low, high = min(s.low for s in levels), max(s.high for s in levels)
        return widened(level.value, low, high, self._joint_regret_bound, self._joint_regret_bound)

    def random(self, role: str) -> Figure:
        own = self._roles[role]
        floors = [own.floors[name] for name in self._witnesses() if name in own.floors]
        value = own.floors[self._champion].value
        if not own.exploited:
            return Figure(value, floors[0].low, floors[0].high, "sampled")
        # What the opponents may have missed moves the floor about in proportion to its height.
        share = min(value / max(self._level[role].value, ROUNDING), 1)
        largest = max(map(self._approximation_error, self._roles))
        error = self._margin + share * (largest - self._margin)
        lowest = min(score.low for score in own.floors.values())
        exploited = min(lowest, *(score.low for score in own.exploited.values()))
        if self._hidden and self._kind == "duel":
            low = self._hardest(own, lowest, exploited) - (self._margin + error) / 2
            high = max(score.high for score in floors) + error
            return estimated((low + high) / 2, low, high)
        # Ties that the network missed may move the floor as far again as those that it saw.
        ties = own.floors.get(OVER_TIES, own.floors[self._champion]).value
        high = max(score.high for score in floors) + max(ties - value, 0)
        low = lowest - _EXPLOITED * (lowest - exploited)
        # Better opponents lower the floor, but whatever an ally has missed may raise it in full.
        above = self._joint_regret_bound if role in self._allied else self._margin
        return widened(ties if self._is_competent(TD) else value, low, high, error, above)

    @property
    def _joint_regret_bound(self) -> float:
        """How far better play may move a level. Allies pull together, so their gains add up."""
        bounds = list(map(self._regret_bound, self._roles))
        return sum(bounds) if self._allied else max(bounds)

    def _hardest(self, own: RoleEvidence, lowest: float, exploited: float) -> float:
        """No equilibrium is harder than the exploiters. Settled runs, once hardened, show more."""
        if not (self._agreed and own.hardened):
            return exploited
        hardened = min(lowest, *(score.low for score in own.hardened.values()))
        beyond = _UNFINISHED * (lowest - hardened) + _EXPLOITED * (hardened - exploited)
        return min(max(hardened - beyond, exploited), hardened)

    def _tried(self, role: str) -> list[Score]:
        own = self._roles[role]
        return [self._level[role], *own.rivals.values(), *own.challengers.values()]

    def _gain(self, role: str) -> float:
        """The most that any player gained on the champion by taking its seat."""
        leads = (score.lead_over(self._level[role]) for score in self._tried(role))
        return max(self._searches[role].low, *leads)

    def _shortfall(self, name: str) -> float:
        """What an independent run loses by taking a champion's seat, on average."""
        roles = self._roles.items()
        return mean(self._level[role].value - own.rivals[name].value for role, own in roles)

    def _convergence_gap(self, role: str) -> float:
        """Training is done when nothing beats the champion, and another run has matched it."""
        runner_up = min(map(self._shortfall, self._roles[role].rivals))
        return self._gain(role) + max(runner_up, 0) / 2

    def _beats_random(self, role: str) -> bool:
        """Or has been shown to have nothing to gain, alone."""
        floor, best = self._roles[role].floors[self._champion], self._tried(role)
        beats = max(score.low for score in best) - floor.high > SETTLED_WITHIN * self._spread
        return beats or (self._searches[role].complete and role not in self._allied)

    def _approximation_error(self, role: str) -> float:
        """What a true best response may gain beyond the best that was found."""
        gap = self._convergence_gap(role)
        return self._margin + gap * (1 + gap / (_ALARMING * self._spread))

    def _regret_bound(self, role: str) -> float:
        """How far a true best response may be above the champion."""
        return max(self._gain(role) + self._approximation_error(role), self._searches[role].high)

    def _most(self, role: str) -> float:
        return self._level[role].high + self._regret_bound(role)

    def _is_competent(self, name: str) -> bool:
        ran = all(name in own.rivals for own in self._roles.values())
        return name == self._champion or (
            ran and self._shortfall(name) <= _COMPETENT * self._spread
        )

    def _witnesses(self) -> list[str]:
        """The players that stand for optimal play."""
        names = next(iter(self._roles.values())).levels
        return [name for name in names if name == OVER_TIES or self._is_competent(name)]


def _scores(optimal: Figure, random: Figure, settled: bool) -> Figures:
    """What follows from the two. Random play cannot beat optimal play, which trims them at 0."""
    if random.method == "sampled" and not settled:
        # Where `optimal` is at its limit, nothing else covers the one sample in twenty that misses.
        value = random.value
        random = estimated(value, 2 * random.low - value, 2 * random.high - value)
    span = elo_span(Rate.within(random), Rate.within(optimal))
    # Small errors are seldom both at their worst, so they go round an ellipse. Large ones may be.
    angles = np.linspace(0, 2 * np.pi, 73)
    shares = np.array([np.cos(angles), np.sin(angles)])
    floors, ceilings = map(_along, (random, optimal), shares if settled else np.sign(shares))
    edges, skills = ceilings - floors, 1 - floors / ceilings.clip(min=ROUNDING)
    skill = None
    if optimal.value > ROUNDING or optimal.high > _NEXT_TO_NOTHING:
        value = 1 - random.value / (optimal.value or optimal.high)
        skill = estimated(value, skills.min(), skills.max())
    return {
        "edge": estimated(optimal.value - random.value, edges.min(), edges.max()),
        "skill": skill,
        "elo_span": span and estimated(span.value, span.low, span.high, at_most=np.inf),
    }


def _along(figure: Figure, shares: Floats) -> Floats:
    """A share of −1 is the low end of the interval, 0 the value, and 1 the high end."""
    return np.interp(shares, (-1, 0, 1), (figure.low, figure.value, figure.high))
