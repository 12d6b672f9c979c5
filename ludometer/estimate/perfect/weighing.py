"""From the evidence to intervals for optimal play. docs/reference/estimates.md has the formulas.

A change here needs `make calibration`.
"""

from dataclasses import dataclass

from ludometer.envs.engines.limits import Proven
from ludometer.estimate.findings import role_figures, within_proof
from ludometer.estimate.matches import Score
from ludometer.estimate.perfect.audit import Audit
from ludometer.figure import Figure
from ludometer.interests import Kind
from ludometer.measure.intervals import estimated
from ludometer.measure.scores import SETTLED_WITHIN
from ludometer.result import Figures
from ludometer.scale import ROUNDING

# Regret is forecast to be at most this many times what the audit measured.
REGRET_FACTOR = 2.0
# Runs of fewer steps give flat values, which understate every loss. The factor rises in proportion.
FEWEST_STEPS = 200_000
# In an even duel of like seats, one side's errors undo this share of the other's.
UNDONE = 0.9
# By chance alone, the audits of like seats differ by up to this factor.
AUDITS_DIFFER = 2.0


@dataclass(frozen=True)
class Seat:
    """`floors` are a random player's scores among good ones, or its one score if it plays alone."""

    level: Score
    audit: Audit
    floors: list[Score]


@dataclass(frozen=True)
class Evidence:
    """`steps` are a run's, and `nodes` is how far the best player searches.

    `stopped` is the share of its games that were stopped as endless. `Traits` has the two flags.
    """

    kind: Kind
    players: int
    has_luck: bool
    seats_are_alike: bool
    steps: int
    nodes: int
    games: int
    roles: dict[str, Seat]
    stopped: float = 0


class Weighing:
    def __init__(self, evidence: Evidence, proven: Proven) -> None:
        self._evidence, self._seats, self._proven = evidence, evidence.roles, proven
        scores = [score for seat in self._seats.values() for score in (seat.level, *seat.floors)]
        # 1 in an even game of wins. Points may use only a small part of their range.
        self.spread = max(2 * max(score.deviation for score in scores), ROUNDING)

    @property
    def roles(self) -> dict[str, Figures]:
        return {role: self._figures(role) for role in self._seats}

    @property
    def why_open(self) -> str | None:
        """Why nothing limits what better play may achieve, unless something does."""
        if all(seat.audit.finished == 1 for seat in self._seats.values()):
            return None
        if not self._evidence.has_luck:
            return "Without luck, one unseen move may turn the result, and only a proof can tell."
        leads = (seat.level.low - seat.floors[0].high for seat in self._seats.values())
        if max(leads) < SETTLED_WITHIN * self.spread:
            return "No player found clearly beats random play. Luck and failure look alike."
        return None

    @property
    def settled(self) -> bool | None:
        if self.why_open:
            return None
        if max(map(self._gap, self._seats)) > SETTLED_WITHIN * self.spread:
            return False
        if self._evidence.stopped > SETTLED_WITHIN * self.spread:
            return None
        # A result too rare to have been sampled may outweigh all that were, as a jackpot does.
        return all(s.level.high - s.level.low <= self.spread for s in self._seats.values()) or None

    def measured(self, role: str) -> float:
        audit = self._seats[role].audit
        return audit.search_gain + audit.disagreement + audit.surprise / self.spread

    def regret(self, role: str) -> float:
        """The most that the role is forecast to gain by playing perfectly."""
        if self.why_open:
            return 1
        is_exact = self._seats[role].audit.finished == 1
        haste = 1 if is_exact else max(FEWEST_STEPS / self._evidence.steps, 1)
        return REGRET_FACTOR * haste * self.measured(role)

    def _gap(self, role: str) -> float:
        """How far above the role's level its optimal value may be."""
        if self._evidence.kind == "duel" and not self.why_open:
            return self._net_regret(role)
        # Whoever plays better moves every result, and allies move it the same way.
        return sum(map(self.regret, self._seats)) * self._evidence.players / len(self._seats)

    def _net_regret(self, role: str) -> float:
        """A duel's level is off by one side's losses less the other's."""
        rival = self._rival(role)
        own, rivals = self.regret(role), self.regret(rival)
        if not self._evidence.seats_are_alike:
            return own
        lead = abs(self._seats[role].level.value - self._seats[rival].level.value) / self.spread
        undone = UNDONE * max(1 - lead, 0)
        return max((1 - undone) * (own + rivals) / 2, own - AUDITS_DIFFER * rivals)

    def _rival(self, role: str) -> str:
        """Where both seats of a duel have one role, the worse audit stands for both."""
        return next((other for other in self._seats if other != role), role)

    def _figures(self, role: str) -> Figures:
        level = self._seats[role].level
        optimal, random = self._optimal(role), self._random(role)
        if self._evidence.players == 1:  # alone, a player can always do as well as at random
            ends = ((optimal[end], random[end]) for end in ("value", "low", "high"))
            optimal = estimated(*map(max, ends))
        if role in self._proven:
            optimal = within_proof(optimal, *self._proven[role])
        return role_figures(Figure(level.value, level.low, level.high, "sampled"), optimal, random)

    def _optimal(self, role: str) -> Figure:
        level, above = self._seats[role].level, self._gap(role)
        if self._evidence.kind == "team":
            return estimated(level.value, level.low, level.high + above)
        below = self._gap(self._rival(role))
        return estimated(level.value, level.low - below, level.high + above)

    def _random(self, role: str) -> Figure:
        level, (floor, *_) = self._seats[role].level, (floors := self._seats[role].floors)
        if self._evidence.players == 1:
            return Figure(floor.value, floor.low, floor.high, "sampled")
        # What the others lose moves a floor about in proportion to its height.
        share = 1 if self.why_open else min(floor.high / max(level.value, ROUNDING), 1)
        error = REGRET_FACTOR * share * max(map(self.regret, self._seats))
        low, high = min(score.low for score in floors), max(score.high for score in floors)
        return estimated(floor.value, low - error, high + error)
