"""From the evidence to intervals for optimal play.

docs/reference/estimates-hidden.md gives the formulas. A change here needs `make calibration`.
"""

from dataclasses import dataclass
from math import sqrt

from ludometer.estimate.findings import role_figures
from ludometer.estimate.hidden.sides import Kind, Side
from ludometer.estimate.matches import Score
from ludometer.figure import Figure
from ludometer.measure.intervals import estimated
from ludometer.measure.scores import SETTLED_WITHIN
from ludometer.result import Figures
from ludometer.scale import ROUNDING

# What every response may have missed alike at effort 1, in units of the game's spread.
_MARGIN = 0.004


@dataclass(frozen=True)
class Searched:
    """What the search scored among champions, and its coverage of its own games and random ones."""

    score: Score
    own_coverage: float
    coverage: float

    @property
    def is_complete(self) -> bool:
        """Whether it has tabulated nearly all that the side can meet, and so needs no network."""
        return self.coverage >= 1 - SETTLED_WITHIN


@dataclass(frozen=True)
class Seat:
    """One seat's scores in fresh games, by the name of the player that was tried."""

    role: str
    side: Side
    # With one run in every seat.
    levels: dict[str, Score]
    # With the side taken, among champions, by the other run, a response or a scripted player.
    challengers: dict[str, Score]
    searched: Searched
    # A random player's, among each run and among the hardened champion.
    floors: dict[str, Score]


@dataclass(frozen=True)
class Evidence:
    """A role's figures are of its first seat in `seats`. `effort` is what was really spent."""

    kind: Kind
    champion: str
    seats: list[Seat]
    effort: float
    forgets: bool = False


class Weighing:
    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._seats = evidence, evidence.seats
        scores = [s for seat in self._seats for s in (*seat.levels.values(), *seat.floors.values())]
        # 1 in an even game of wins. Points may use only a small part of their range.
        spread = max(2 * max(score.deviation for score in scores), ROUNDING)
        self._margin = _MARGIN * spread / sqrt(evidence.effort)
        self._tolerance = SETTLED_WITHIN * spread

    @property
    def roles(self) -> dict[str, Figures]:
        roles: dict[str, Figures] = {}
        for seat in self._seats:
            level = self._level(seat)
            best_found = Figure(level.value, level.low, level.high, "sampled")
            figures = role_figures(best_found, self._optimal(seat), self._random(seat))
            roles.setdefault(seat.role, figures)
        return roles

    @property
    def settled(self) -> bool | None:
        """Networks that agree may share a blind spot, so only the search's table confirms them."""
        for seat in self._seats:
            if self._best_found(seat).low - self._level(seat).value > self._tolerance:
                return False
        complete = all(seat.searched.is_complete for seat in self._seats)
        reaches = (max(f.high - f.value, f.value - f.low) for f in map(self._optimal, self._seats))
        return (complete and not self.why_open and max(reaches) <= self._tolerance) or None

    @property
    def why_open(self) -> str | None:
        """Why nothing limits what better play may achieve, unless something does."""
        if self._evidence.forgets:
            return (
                "The observation forgets some of what a player has seen or done, and networks have "
                "no memory. Nothing shows what a player that has one could gain."
            )
        unsure = [seat for seat in self._seats if not seat.searched.is_complete]
        if unsure and self._evidence.kind == "team":
            return "The game is too large to search, so nothing shows how much more can be scored."
        for seat in unsure:
            level, floor = self._level(seat), seat.floors[self._evidence.champion]
            if self._best_found(seat).low - floor.high <= self._tolerance:
                return (
                    "Nothing clearly beats random play in every role. Luck and failure look alike."
                )
            if seat.searched.score.value < (floor.value + level.value) / 2:
                return (
                    "Search plays this game more like a random player than like the runs, so "
                    "nothing shows what they have all missed."
                )
        return None

    def regret_bound(self, seat: Seat) -> float:
        """How far a true best response may be above the champion. It is a forecast, not a proof."""
        level, searched = self._level(seat), seat.searched
        best = max(score.value for score in (level, searched.score, *seat.challengers.values()))
        gain, shortfall = best - level.value, max(level.value - searched.score.value, 0)
        return gain + (1 - searched.own_coverage) * gain + shortfall + self._margin

    def _optimal(self, seat: Seat) -> Figure:
        level, kind = self._level(seat), self._evidence.kind
        if kind == "team":
            best = self._best_found(seat)
            return estimated(best.value, best.low, 1 if self.why_open else self._most(seat))
        if self.why_open:
            return estimated(level.value, 0, 1)
        if kind == "duel":
            rival = next(other for other in self._seats if other.side != seat.side)
            conceded = self._most(rival) - self._level(rival).value
            return estimated(level.value, level.value - conceded, self._most(seat))
        return _spanning(level.value, seat.levels, self._largest_bound)

    def _random(self, seat: Seat) -> Figure:
        floor = seat.floors[self._evidence.champion]
        if self._evidence.kind == "team" and len(seat.side) == 1:
            return Figure(floor.value, floor.low, floor.high, "sampled")
        if self.why_open:
            return estimated(floor.value, 0, 1)
        # Better opponents move the floor about in proportion to its height, and allies in full.
        share = min(floor.value / max(self._level(seat).value, ROUNDING), 1)
        error = self._largest_bound * (share if len(seat.side) == 1 else 1)
        values = [score.value for score in seat.floors.values()]
        return _spanning((min(values) + max(values)) / 2, seat.floors, error)

    def _level(self, seat: Seat) -> Score:
        return seat.levels[self._evidence.champion]

    def _best_found(self, seat: Seat) -> Score:
        """By fair play, which rules out a search whose allies see each other's observations."""
        fair = [self._level(seat), *seat.challengers.values()]
        fair += [seat.searched.score] if len(seat.side) == 1 else []
        return max(fair, key=lambda score: score.low)

    def _most(self, seat: Seat) -> float:
        return self._level(seat).high + self.regret_bound(seat)

    @property
    def _largest_bound(self) -> float:
        return max(map(self.regret_bound, self._seats))


def _spanning(value: float, scores: dict[str, Score], error: float) -> Figure:
    low, high = min(s.low for s in scores.values()), max(s.high for s in scores.values())
    return estimated(value, low - error, high + error)
