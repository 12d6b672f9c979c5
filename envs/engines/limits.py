"""When a game is too large to list: past a count or a time, or past what memory could solve."""

from math import log
from typing import NamedTuple

from ludometer.support.errors import NoOracleError
from ludometer.support.resources import available_memory

# Merely to step a game, listing more states than this is not worth the wait.
QUICK_STATE_LIMIT = 100_000
# Nor is more than this, for work that can go on without an oracle.
OPTIONAL_STATE_LIMIT = 4_000_000
# Nodes are numbered in 32 bits.
MOST_STATES = 2**31 - 2**20
_EDGES_PER_STATE = 16
_RESERVE = 100 * 2**20
# Where a listing's pace is known, such work goes by that: it waits this long on one usual core.
_OPTIONAL_SECONDS = 120

# What solving takes on top of the listing is two ways of playing, the order of nodes, and values.
# For each node: in a duel or a team, where one value tells all, and otherwise.
_SOLVING_NODE, _DISPUTED_NODE, _DISPUTED_PLAYER = 36, 14, 24
# What it takes on top of that to watch perfect play, or to judge a policy.
_WATCHING_NODE, _WATCHING_EDGE = 64, 48
# The least that listing takes for a state, with the one edge that leads to it: plain and compiled.
_LEAST_LISTING, _LEAST_COMPILED = 60, 20

# A listing that can be done without is given up once it is heading for this many times its limit.
# One that reaches the limit and is heading for less may go on, to this many times.
_HEADING, _OVERRUN = 2.5, 3
# It is not given up unless it would reach this share of the limit even if the game grew no wider.
_AT_THIS_WIDTH = 0.9
_STEEPEST = 3

_HERE = "where this listing stops."


# Bounds on each role's optimal outcome, from 0 to 1.
Proven = dict[str, tuple[float, float]]


class TooLargeError(NoOracleError):
    """A game with `states` or more."""

    def __init__(self, message: str, states: int = 0) -> None:
        super().__init__(message)
        self.states = states


class UnprovenError(TooLargeError):
    """A search for a proof has stopped."""

    def __init__(self, message: str, proven: Proven | None = None) -> None:
        super().__init__(message)
        self.proven = proven or {}


class EndlessError(NoOracleError):
    """A game that no limit is high enough to list."""


class Pace(NamedTuple):
    """The seconds that compiled rules take for a state and for an edge, from listing to report.

    They are reckoned and not timed, so that a game is solved or not whatever the machine's load.
    """

    state: float
    edge: float


class Limits:
    """The limits of one listing. `room` is about how many of this game's states fit within them.

    An `optional` one is for work that goes on to judge play. With a `pace`, time is its limit.
    """

    def __init__(
        self, players: int, count: int, optional: bool = False, pace: Pace | None = None
    ) -> None:
        self._players, self._optional, self._pace = players, optional, pace if optional else None
        self._count = _rounded(int(_OPTIONAL_SECONDS / sum(self._pace))) if self._pace else count
        self._memory, self._least = available_memory(), _LEAST_COMPILED if pace else _LEAST_LISTING
        self._most = self._memory // (self._least + self._solving(1, 1, 1, True))
        self.room = min(self._count, _rounded(self._most))
        # A quick listing's refusal should also tell whether a longer one is worth trying.
        self.worth_proving = min(self._most, max(self._count, OPTIONAL_STATE_LIMIT))

    def require_room_for(self, fewest: int) -> None:
        """Refuse a game that is known to have `fewest` states, however small they are."""
        size = f"it has at least about {_rounded(fewest):,} states"
        if fewest > self._most:
            room = f"{self._gigabytes} of free memory can solve {_rounded(self._most):,} at most"
            raise TooLargeError(f"{size}, and {room}.", fewest)
        if fewest > self._count:
            raise TooLargeError(f"{size}, and listing stops at {self._count:,} here.", fewest)

    def require_within_count(self, states: int, edges: int) -> None:
        """Refuse a listing that has passed the caller's limit."""
        if self._pace:
            if states * self._pace.state + edges * self._pace.edge > _OPTIONAL_SECONDS:
                raise TooLargeError(
                    f"it has more than about {_rounded(states):,} states, which would take "
                    "minutes. `solve` lists as many as fit in memory.",
                    states,
                )
            return
        if states > self._count:
            raise TooLargeError(f"it has more than {self._count:,} states, {_HERE}", states)
        if edges > (most := self._count * _EDGES_PER_STATE):
            raise TooLargeError(f"it has more than {most:,} moves, {_HERE}", states)

    def foresee(self, earlier: tuple[int, float], now: tuple[int, float], steady: bool) -> None:
        """Give a listing up early, or let it pass its limit, by where it is heading.

        Each pair is the states that had been listed, and the share of random play that they
        covered. The one grows about as a power of the other, where growth has been `steady`.
        """
        (fewer, less), (states, share) = earlier, now
        power = log(states / fewer) / log(share / less) if share > less else _STEEPEST
        heading = states / share ** min(max(power, 1), _STEEPEST)
        if heading <= _HEADING * self._count:
            if states > self._count:
                self._count *= _OVERRUN
        elif steady and _AT_THIS_WIDTH * self._count < states / share and states <= self._count:
            raise TooLargeError(
                f"its first {states:,} states point to well over {self._count:,}, {_HERE} "
                "`solve` lists as many as fit in memory.",
                states,
            )

    def require_memory(
        self, states: int, edges: int, weight: int = 8, one_value: bool = False, freed: int = 0
    ) -> None:
        """Refuse a listing that has left too little memory to solve even that much.

        `weight` is the bytes of an edge's weight, and `freed` is what the listing will give back.
        """
        free = available_memory() + freed
        solving = self._solving(states, edges, weight, one_value or self._players == 1)
        if solving + _RESERVE > free:
            raise TooLargeError(
                f"it has more than {states:,} states, and solving those would take all "
                f"{self._gigabytes} of free memory.",
                states,
            )
        taken = max(self._memory - free, states * self._least) + solving
        self.room = min(self._count, _rounded(states * self._memory // taken))

    def _solving(self, states: int, edges: int, weight: int, one_value: bool) -> int:
        node = _SOLVING_NODE if one_value else _DISPUTED_NODE + _DISPUTED_PLAYER * self._players
        watching = states * _WATCHING_NODE + edges * _WATCHING_EDGE
        return states * node + edges * (2 * weight + (not one_value)) + watching * self._optional

    @property
    def _gigabytes(self) -> str:
        return f"{self._memory / 1e9:,.1f} GB"


def _rounded(count: int) -> int:
    """To two figures."""
    return round(count, min(0, 2 - len(str(count))))
