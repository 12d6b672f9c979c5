"""When a game is too large to list: past a caller's count, or past what memory could solve."""

from ludometer.errors import NoOracleError
from ludometer.resources import available_memory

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
