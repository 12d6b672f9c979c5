"""When a game is too large to list: past a caller's count, or past what memory could solve."""

from math import log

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
# What solving takes on top of the listing: two sets of weights, the order of nodes, and values.
_SOLVING_EDGE, _SOLVING_NODE, _SOLVING_PLAYER = 17, 36, 24
# The least that listing takes for a state, with the one edge that leads to it.
_LEAST_LISTING = 60

# A listing that can be done without is given up once it is heading for this many times its limit.
# One that reaches the limit and is heading for less may go on, to this many times.
_HEADING, _OVERRUN = 2.5, 3
# It is not given up unless it would reach this share of the limit even if the game grew no wider.
_AT_THIS_WIDTH = 0.9
_STEEPEST = 3

_HERE = "where this listing stops."


class TooLargeError(NoOracleError):
    """A game with `states` or more."""

    def __init__(self, message: str, states: int = 0) -> None:
        super().__init__(message)
        self.states = states


class EndlessError(NoOracleError):
    """A game that no limit is high enough to list."""


class Limits:
    """The limits of one listing. `room` is about how many of this game's states fit within them."""

    def __init__(self, players: int, count: int) -> None:
        self._count = count
        self._solving_node = _SOLVING_NODE + _SOLVING_PLAYER * players
        self._memory = available_memory()
        self._most = self._memory // (_LEAST_LISTING + self._solving_node + _SOLVING_EDGE)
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

    def require_memory(self, states: int, edges: int) -> None:
        """Refuse a listing that has left too little memory to solve even that much."""
        free, solving = available_memory(), states * self._solving_node + edges * _SOLVING_EDGE
        if solving + _RESERVE > free:
            raise TooLargeError(
                f"it has more than {states:,} states, and solving those would take all "
                f"{self._gigabytes} of free memory.",
                states,
            )
        taken = max(self._memory - free, states * _LEAST_LISTING) + solving
        self.room = min(self._count, _rounded(states * self._memory // taken))

    @property
    def _gigabytes(self) -> str:
        return f"{self._memory / 1e9:,.1f} GB"


def _rounded(count: int) -> int:
    """To two figures."""
    return round(count, min(0, 2 - len(str(count))))
