"""The rules of Ur, compiled. The game, its engine, the solver and the principles all call these.

A *side* is an integer: bit s is set when it has a piece on step s of its own route, and the bits
above count its pieces at home. The rest are borne off, so a side that has won is 0.
A *state* packs the side whose turn it is, the waiting side, the roll and the player.
An action is the step on which the moved piece lands, or `PASS`.
"""

from functools import cache
from typing import Final, Literal, NamedTuple

from ludometer.envs.engines.compiled import compiler
from ludometer.envs.ur.bits import count, span
from ludometer.game import CHANCE, OVER

# What a kernel that calls the rules depends on.
SOURCES: Final = (__name__, "ludometer.envs.ur.bits", "ludometer.game")
# A call that copies the rule set would cost more than most of these functions do.
kernel = compiler(*SOURCES, forceinline=True)

Route = Literal["short", "long"]

PASS: Final = 0
MAX_PIECES: Final = 7
MAX_ROLL: Final = 4
NOT_ROLLED: Final = -1

# Both sets of dice are a uniform draw from this many throws.
THROWS: Final = 16
# How many of those throws give 0, 1, 2, 3 and 4, by the number of dice.
_WAYS = {4: (1, 4, 6, 4, 1), 3: (0, 6, 6, 2, 2)}
_ROLL_BITS = 3

_LONGEST_ROUTE = 16
BOARD: Final = span(1, _LONGEST_ROUTE)
ONE_AT_HOME: Final = 2 << _LONGEST_ROUTE
_HOME_SHIFT = _LONGEST_ROUTE + 1
_SIDE_BITS = _HOME_SHIFT + MAX_PIECES.bit_length()
_ROLL_SHIFT = 2 * _SIDE_BITS
_TURN_SHIFT = _ROLL_SHIFT + _ROLL_BITS

# The long route ends in a loop that the sides walk in opposite directions.
_LOOP_FIRST, _LOOP_LAST = 12, 16


class Rules(NamedTuple):
    """A rule set in the form that kernels take. Sets of steps are bit masks."""

    pieces: int
    goal: int  # landing here bears a piece off
    parallel: int  # steps that are the same square for both sides
    has_loop: bool
    rosettes: int
    shelters: int  # steps on which a piece cannot be hit
    replays: int  # steps that give another roll
    hit_replays: bool
    ways: tuple[int, ...]  # per roll, how many of the `THROWS` give it
    rolls: int  # the roll of each throw, in rising order, packed


@cache
def make_rules(
    pieces: int,
    route: Route,
    dice: int,
    safe_rosettes: bool,
    rosette_rolls_again: bool,
    hit_rolls_again: bool,
) -> Rules:
    """The rule set for these settings of the game."""
    is_long = route == "long"
    rosettes = sum(1 << step for step in ((4, 8, 12, 16) if is_long else (4, 8, 14)))
    rolls = [roll for roll, ways in enumerate(_WAYS[dice]) for _ in range(ways)]
    return Rules(
        pieces=pieces,
        goal=17 if is_long else 15,
        parallel=span(5, 11 if is_long else 12),
        has_loop=is_long,
        rosettes=rosettes,
        shelters=rosettes if safe_rosettes else 0,
        replays=rosettes if rosette_rolls_again else 0,
        hit_replays=hit_rolls_again,
        ways=_WAYS[dice],
        rolls=sum(roll << _ROLL_BITS * throw for throw, roll in enumerate(rolls)),
    )


@kernel
def at_home(side: int) -> int:
    """How many pieces have yet to enter."""
    return side >> _HOME_SHIFT


@kernel
def borne_off(rules: Rules, side: int) -> int:
    """How many pieces have finished."""
    on_board: int = count(side & BOARD)
    return rules.pieces - at_home(side) - on_board


@kernel
def opposite(rules: Rules, steps: int) -> int:
    """The shared squares among one side's steps, as steps of the other side."""
    seen = steps & rules.parallel
    if rules.has_loop:
        for step in range(_LOOP_FIRST, _LOOP_LAST + 1):
            seen |= (steps >> step & 1) << (_LOOP_FIRST + _LOOP_LAST - step)
    return seen


@kernel
def landings(rules: Rules, mine: int, theirs: int, roll: int) -> int:
    """The set of steps on which a piece of mine may land with this roll."""
    occupied = mine & BOARD
    # Home is step 0.
    reached = (occupied | (at_home(mine) > 0)) << roll
    route = (2 << rules.goal) - 2
    return reached & route & ~occupied & ~(opposite(rules, theirs) & rules.shelters)


@kernel
def move(rules: Rules, mine: int, theirs: int, roll: int, landing: int) -> tuple[int, int, bool]:
    """Both sides after my legal action, and whether I roll again."""
    # Sets of one step, or empty for a pass: random play would mispredict any branch.
    target = (landing != PASS) << landing
    source = target >> roll
    mine += (target & ~(1 << rules.goal)) - (source & BOARD) - (source & 1) * ONE_AT_HOME
    victim = opposite(rules, target) & theirs
    hit = victim != 0
    theirs += hit * ONE_AT_HOME - victim
    return mine, theirs, (rules.replays & target != 0) | (hit & rules.hit_replays)


@kernel
def roll_from(rules: Rules, uniform: float) -> int:
    """The roll at this point of the cumulative distribution."""
    return rules.rolls >> _ROLL_BITS * int(uniform * THROWS) & (1 << _ROLL_BITS) - 1


@kernel
def pack(mine: int, theirs: int, turn: int, roll: int) -> int:
    """The state in which player `turn`, with side `mine`, has rolled `roll` or `NOT_ROLLED`."""
    return mine | theirs << _SIDE_BITS | (roll - NOT_ROLLED) << _ROLL_SHIFT | turn << _TURN_SHIFT


@kernel
def unpack(state: int) -> tuple[int, int, int, int]:
    """The inverse of `pack`."""
    side = (1 << _SIDE_BITS) - 1
    roll = (state >> _ROLL_SHIFT & (1 << _ROLL_BITS) - 1) + NOT_ROLLED
    return state & side, state >> _SIDE_BITS & side, state >> _TURN_SHIFT, roll


@kernel
def start(rules: Rules) -> int:
    """The state before the first roll."""
    side = rules.pieces * ONE_AT_HOME
    return pack(side, side, 0, NOT_ROLLED)


@kernel
def mover(state: int) -> int:
    """A player's index, `CHANCE` or `OVER`."""
    _, theirs, turn, roll = unpack(state)
    # Bearing off passes the turn, so the winner is always the waiting side.
    if theirs == 0:
        return OVER
    return CHANCE if roll == NOT_ROLLED else turn


@kernel
def has_won(state: int, player: int) -> bool:
    """Whether the game is over and `player` is its winner."""
    _, theirs, turn, _ = unpack(state)
    return theirs == 0 and player != turn


@kernel
def actions(rules: Rules, state: int) -> int:
    """The set of legal actions: empty where no player is to move."""
    mine, theirs, _, roll = unpack(state)
    if roll == NOT_ROLLED:
        return 0
    legal = landings(rules, mine, theirs, roll)
    return legal | (legal == 0) << PASS


@kernel
def after_roll(state: int, roll: int) -> int:
    """The state once the dice have fallen."""
    mine, theirs, turn, _ = unpack(state)
    return pack(mine, theirs, turn, roll)


@kernel
def after_action(rules: Rules, state: int, action: int) -> int:
    """The state after a legal action, before the next roll."""
    mine, theirs, turn, roll = unpack(state)
    mine, theirs, again = move(rules, mine, theirs, roll, action)
    passes = not again
    swap = (mine ^ theirs) * passes
    return pack(mine ^ swap, theirs ^ swap, turn ^ passes, NOT_ROLLED)


@kernel
def sides(state: int, player: int) -> tuple[int, int]:
    """The side of `player`, then the opponent's."""
    mine, theirs, turn, _ = unpack(state)
    return (mine, theirs) if player == turn else (theirs, mine)
