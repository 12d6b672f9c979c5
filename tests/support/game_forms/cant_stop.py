"""Can't Stop as a `Game`. examples/cant_stop.py has its rules."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, product

from ludometer import CHANCE, OVER

RUNNERS = 3
ROLES = ("first", "second", "third", "fourth")

# Later actions each move one or two runners: see `CantStop.advances`.
STOP, ROLL = 0, 1
ROLLING, STOP_OR_ROLL = (), (STOP, ROLL)

# A height in each column.
Heights = tuple[int, ...]
# Whose turn it is; each player's markers; the runners, at 0 where there is none; and the legal
# actions, which are ROLLING while the dice are up and None once the game is won.
State = tuple[int, tuple[Heights, ...], Heights, tuple[int, ...] | None]


class CantStop:
    perfect_information = True
    observation_bounds = (0, 1)

    def __init__(
        self,
        lengths: Sequence[int] = (3, 5, 7, 9, 11, 13, 11, 9, 7, 5, 3),
        sides: int = 6,
        players: int = 2,
        goal: int = 3,
    ) -> None:
        if len(lengths) != 2 * sides - 1 or min(lengths) < 1:
            raise ValueError(f"dice of {sides} sides need {2 * sides - 1} lengths of at least 1")
        if not 2 <= players <= len(ROLES):
            raise ValueError(f"Can't Stop is for 2 to {len(ROLES)} players")
        if not 0 <= players * (goal - 1) < len(lengths):
            raise ValueError(f"{len(lengths)} columns could run out before anyone has {goal}")
        self.lengths, self.goal, self.roles = tuple(lengths), goal, ROLES[:players]
        self.nowhere = (0,) * len(lengths)

        columns = range(len(lengths))
        pairs = combinations_with_replacement(columns, 2)
        self.advances = dict(enumerate([*((column,) for column in columns), *pairs], ROLL + 1))
        self.num_actions = len(self.advances) + 2
        self._action_of = {advance: action for action, advance in self.advances.items()}

        # The order of the dice does not matter. Counting pips from 0 makes a sum a column's index.
        ways = Counter(tuple(sorted(dice)) for dice in product(range(sides), repeat=4))
        self.rolls = list(ways)
        self.odds = [(roll, count / sides**4) for roll, count in enumerate(ways.values())]
        self._options = lru_cache(2**18)(self._find_options)
        self._room = lru_cache(2**12)(self._find_room)

    def start(self) -> State:
        return (0, (self.nowhere,) * len(self.roles), self.nowhere, ROLLING)

    def mover(self, state: State) -> int:
        turn, _, _, actions = state
        return OVER if actions is None else turn if actions else CHANCE

    def turn_of(self, state: State) -> int:
        return state[0]

    def chances(self, state: State) -> Sequence[tuple[int, float]]:
        return self.odds

    def actions(self, state: State) -> Sequence[int]:
        return state[3] or ()

    def step(self, state: State, move: int) -> State:
        turn, markers, runners, actions = state
        if not actions:
            if options := self._options(move, *self._room(markers, runners)):
                return (turn, markers, runners, options)
            return self._next_turn(turn, markers)
        if move == ROLL:
            return (turn, markers, runners, ROLLING)
        if move == STOP:
            return self._stop(turn, markers, runners)
        moved = list(runners)
        for column in self.advances[move]:
            moved[column] = min((moved[column] or markers[turn][column]) + 1, self.lengths[column])
        return (turn, markers, tuple(moved), STOP_OR_ROLL)

    def outcome(self, state: State) -> Sequence[float]:
        return [player == state[0] for player in range(len(self.roles))]

    def observe(self, state: State, player: int) -> Sequence[float]:
        """Seats count from the observer's own, so that one network can play them all."""
        turn, markers, runners, actions = state
        seen: list[float] = [not actions, actions == STOP_OR_ROLL]
        for seat in (*range(player, len(markers)), *range(player)):
            kept = markers[seat]
            on_stopping = tuple(map(max, kept, runners)) if seat == turn else kept
            seen += [seat == turn, *self._progress(kept), *self._progress(on_stopping)]
        movable, running = self._room(markers, runners)
        offered = {column for move in actions or () for column in self.advances.get(move, ())}
        for column in range(len(runners)):
            seen += [movable >> column & 1, running >> column & 1, column in offered]
        return seen + [running.bit_count() == count for count in range(RUNNERS + 1)]

    def render(self, state: State, player: int) -> str:
        turn, markers, runners, _ = state
        rows = [
            ("column", range(2, len(runners) + 2)),
            ("top", self.lengths),
            *zip(self.roles, markers, strict=True),
            (f"{self.roles[turn]}'s runners", runners),
        ]
        return "\n".join(
            f"{name:<17}" + "".join(f"{height or '.':>3}" for height in row) for name, row in rows
        )

    def describe(self, state: State, move: int) -> str:
        if not state[3]:
            dice = " ".join(str(pips + 1) for pips in self.rolls[move])
            return f"the dice show {dice}" + ("" if self.step(state, move)[3] else ": bust")
        if move in STOP_OR_ROLL:
            return ("stop", "roll")[move]
        return "advance " + " and ".join(str(column + 2) for column in self.advances[move])

    def stats(self, state: State) -> dict[str, float]:
        winner, markers, _, _ = state
        claimed = [
            [column + 2 for column, top in enumerate(self.lengths) if heights[column] == top]
            for heights in markers
        ]
        middle = len(self.lengths) // 2 + 2
        return {
            "columns claimed by the losers": sum(map(len, claimed)) - len(claimed[winner]),
            "winner has the middle column": middle in claimed[winner],
        }

    def _find_room(self, markers: tuple[Heights, ...], runners: Heights) -> tuple[int, int]:
        """As bits: the columns with nothing at their top, and those with a runner."""
        movable = running = 0
        for column, heights in enumerate(zip(runners, *markers, strict=True)):
            if self.lengths[column] not in heights:
                movable |= 1 << column
            if heights[0]:
                running |= 1 << column
        return movable, running

    def _find_options(self, roll: int, movable: int, running: int) -> tuple[int, ...]:
        """Both sums of a split must be used if they can be. Otherwise either may be."""

        def allowed(*columns: int) -> bool:
            wanted = 1 << columns[0] | 1 << columns[-1]
            return wanted & movable == wanted and (wanted | running).bit_count() <= RUNNERS

        first, *others = dice = self.rolls[roll]
        advances: set[tuple[int, ...]] = set()
        for partner in others:
            sums = tuple(sorted((first + partner, sum(dice) - first - partner)))
            advances |= {sums} if allowed(*sums) else {(one,) for one in sums if allowed(one)}
        return tuple(sorted(self._action_of[advance] for advance in advances))

    def _stop(self, turn: int, markers: tuple[Heights, ...], runners: Heights) -> State:
        own = tuple(map(max, markers[turn], runners))
        claimed = [height == top for height, top in zip(own, self.lengths, strict=True)]
        if sum(claimed) >= self.goal:
            return (turn, (*markers[:turn], own, *markers[turn + 1 :]), self.nowhere, None)
        # Others' markers leave a claimed column.
        left = [tuple(0 if c else h for h, c in zip(row, claimed, strict=True)) for row in markers]
        left[turn] = own
        return self._next_turn(turn, tuple(left))

    def _next_turn(self, turn: int, markers: tuple[Heights, ...]) -> State:
        return ((turn + 1) % len(markers), markers, self.nowhere, ROLLING)

    def _progress(self, heights: Heights) -> list[float]:
        """How far up each column, and whether at least 1, 2, ... of them are topped."""
        shares = [height / top for height, top in zip(heights, self.lengths, strict=True)]
        topped = shares.count(1)
        return shares + [topped > count for count in range(self.goal)]
