"""What the `Game` contract demands of one state, and how a breach is reported."""

import struct
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import islice
from math import inf
from operator import index
from traceback import walk_tb
from typing import Any

import numpy as np

from ludometer.envs.validation.mutation import Imprint, can_change
from ludometer.envs.validation.stalls import Stalled, is_rule
from ludometer.game import CHANCE, Game, State
from ludometer.scale import scale_of
from ludometer.support.arrays import Observations
from ludometer.support.errors import InputError, RulesError
from ludometer.support.user_code import crash

_ATTRIBUTES = ("roles", "num_actions", "perfect_information")
METHODS = ("start", "mover", "actions", "step", "outcome", "observe")
_RULES = "a subclass of ludometer.rules.Rules (docs/reference/rules.md)"
_ENVIRONMENTS = {"gymnasium": "Gymnasium", "gym": "Gym", "pettingzoo": "PettingZoo"}
_MOVES_SHOWN = 60
_STATE_SHOWN = 200
_MOST_CHANCES = 100_000
_LARGEST_OBSERVED = np.finfo(np.float32).max

# All that rules can raise, other than Ctrl-C.
FAULTS = (Exception, SystemExit, Stalled)


class BreachError(Exception):
    """A broken rule, before the moves that reach it are known."""


def weighted_moves(game: Game, state: State, mover: int) -> list[tuple[int, float]]:
    """The possible moves from an unfinished state, each with its chance under random play."""
    return weigh(game, bounded(game, rule_for_moves(game, mover)(state), mover), mover)


def rule_for_moves(game: Game, mover: int) -> Callable[[State], Iterable[Any]]:
    """The game's `chances` or its `actions`."""
    if mover == CHANCE:
        return game.chances
    if mover not in range(len(game.roles)):
        raise BreachError(f"the mover is {mover!r}, which is not a player's index, CHANCE or OVER")
    return game.actions


def bounded(game: Game, listed: Iterable[Any], mover: int) -> tuple[Any, ...]:
    """What that rule gave, cut short where it is too long to be right."""
    most = _MOST_CHANCES if mover == CHANCE else game.num_actions + _MOVES_SHOWN
    is_short = type(listed) in (list, tuple) and len(listed) <= most  # type: ignore[arg-type]
    return tuple(listed if is_short else islice(listed, most + 1))


def weigh(game: Game, listed: Sequence[Any], mover: int) -> list[tuple[int, float]]:
    """Check what `bounded` gave, and pair each possible move with its chance."""
    if mover == CHANCE:
        if len(listed) > _MOST_CHANCES:
            raise BreachError(
                f"chances() lists more than {_MOST_CHANCES:,} moves. Split it into smaller chance "
                "moves, merge those that do the same, or give the game a draw() in its place"
            )
        try:
            possible = [(move, chance) for move, chance in listed if chance > 0]
        except (TypeError, ValueError):
            raise BreachError("chances() must give a list of (move, probability) pairs") from None
        total = sum([chance for _, chance in possible])
        if not abs(total - 1) <= 1e-9:
            raise BreachError(f"the probabilities sum to {float(total):.12g}, not 1")
        if len(possible) < len(listed) and not all(chance >= 0 for _, chance in listed):
            raise BreachError("a probability is negative or not a number")
        return possible
    share = 1 / len(checked_actions(game, listed, mover))
    return [(action, share) for action in listed]


def checked_actions(game: Game, listed: Sequence[Any], mover: int) -> Sequence[int]:
    """What `bounded` gave for a player, once it is known to be right."""
    if not listed:
        raise BreachError(f"player {mover} has no legal action. Offer a pass, or end the game")
    try:
        distinct = sorted(set(map(index, listed)))
    except TypeError:
        require_numbers(listed)
        raise
    if len(distinct) < len(listed) or distinct[0] < 0 or distinct[-1] >= game.num_actions:
        raise BreachError(
            f"the actions are {list(listed)}. List each once, from 0 to {game.num_actions - 1}"
        )
    return listed


def require_numbers(moves: Iterable[Any]) -> None:
    """Refuse a move that is a name, a card or a tuple."""
    for move in moves:
        if not isinstance(move, int | np.integer):
            raise BreachError(
                f"the move {move!r} is not a whole number. A Game's actions are numbers from 0 to "
                "num_actions - 1, and its chance moves are numbers too. To choose among names, "
                f"cards or tuples, write the game as {_RULES}"
            )


def checked_step(game: Game, state: State, move: int) -> State:
    """The state after a move that leaves `state` as it was."""
    if not can_change(state):
        return game.step(state, move)
    return checked_steps(game, state, [move], Imprint(state))[0]


def checked_steps(
    game: Game, state: State, moves: Sequence[int], imprint: Imprint | None
) -> list[State]:
    """The state after each move. Only a state that cannot change needs no `imprint`."""
    reached = []
    for move in moves:
        reached.append(game.step(state, move))
        if imprint:
            require_unchanged(imprint, f"step(state, {move})")
    return reached


def require_unchanged(imprint: Imprint, call: str) -> None:
    """Refuse a call that changed a state in place."""
    if imprint.is_outdated():
        raise BreachError(f"{call} mutated its state. Change a copy instead")


def require_repeatable(
    game: Game, state: State, moves: Sequence[int], reached: Sequence[State]
) -> None:
    """Refuse moves that lead elsewhere when they are made again."""
    for move, after in zip(moves, reached, strict=True):
        require_value(after, game.step(state, move), move)


def require_value(state: State, again: State, move: int | None) -> None:
    """Refuse two results of one move, or of `start`, that cannot be told to be the same state."""
    try:
        if hash(state) == hash(again) and state == again:
            return
        fault = (
            "gave unequal states when called twice. States must compare by value, and all chance "
            "must go through CHANCE moves"
        )
    except TypeError:
        fault = "returned an unhashable state. Use tuples or frozen dataclasses, not lists"
    raise BreachError(f"{'start()' if move is None else f'step(state, {move})'} {fault}")


def checked_outcome(game: Game, state: State) -> list[float]:
    """A finished state's result for each player, scaled to lie from 0 to 1."""
    return shares_of(game, outcome_of(game, state))


def outcome_of(game: Game, state: State) -> tuple[Any, ...]:
    """What `outcome` gives, in the players' order. A dict would be misread as its keys."""
    given: Any = game.outcome(state)
    if type(given) not in (tuple, list) and (
        isinstance(given, Mapping | Set) or not np.iterable(given)
    ):
        raise BreachError(f"the outcome is {given!r}. Give a list with a number for each player")
    return tuple(given)


def shares_of(game: Game, given: Iterable[Any]) -> list[float]:
    """Check and scale what `outcome` gave."""
    outcome, scale = list(given), scale_of(game)
    if len(outcome) != len(game.roles) or not _all_within(outcome, *scale):
        raise BreachError(
            f"the outcome is {outcome}. Give each of the {len(game.roles)} player(s) a number "
            f"from {scale.low:.15g} to {scale.high:.15g}, or declare other outcome_bounds"
        )
    return [scale.share(result) for result in outcome]


def _all_within(numbers: Sequence[Any], low: float, high: float) -> bool:
    try:
        return all(low <= number <= high for number in numbers)
    except (TypeError, ValueError):
        return False


def checked_observations(
    game: Game,
    states: Sequence[State],
    players: Sequence[int],
    size: int,
    route_to: Callable[[int], Sequence[int]],
    dtype: type[np.floating[Any]] = np.float32,
) -> Observations:
    """Each state as the matching player sees it. `route_to(row)` gives the moves that reach one."""
    seen: Any = np.empty((len(states), size), dtype)
    # Several times as fast as NumPy at reading a list of numbers.
    pack, memory = struct.Struct(f"{size}{seen.dtype.char}").pack_into, seen.data
    row_bytes = size * seen.itemsize
    for row, (state, player) in enumerate(zip(states, players, strict=True)):
        try:
            values = game.observe(state, player)
            require_size(len(values), size, player)
            if type(values) in (list, tuple):
                try:
                    pack(memory, row * row_bytes, *values)
                    continue
                except (struct.error, OverflowError):
                    pass  # NumPy says what is wrong, or gives an infinity to be refused below
            seen[row] = values
        except FAULTS as error:
            raise rules_error(error, state, route_to(row)) from error
    for row in np.flatnonzero(~(np.abs(seen) <= _LARGEST_OBSERVED).all(axis=1)).tolist():
        breach = BreachError(f"player {players[row]}'s observation is not all finite numbers")
        raise rules_error(breach, states[row], route_to(row))
    observations: Observations = seen
    return observations


def require_size(size: int, first_size: int, player: int) -> None:
    """Refuse an observation that is not as long as the first was."""
    if size != first_size:
        raise BreachError(
            f"player {player}'s observation has {size} numbers here, and had {first_size} at the "
            "start"
        )


def missing_members(game: object) -> list[str]:
    """The parts of the protocol that an object lacks."""
    return [name for name in (*_ATTRIBUTES, *METHODS) if not hasattr(game, name)]


def require_members(game: Game) -> None:
    """Refuse an object that lacks part of the protocol."""
    if isinstance(game, type):
        raise RulesError(f"{game.__name__} is a class. Give an object of it: {game.__name__}().")
    if missing := missing_members(game):
        raise RulesError(_why_no_game(game, missing))
    roles = game.roles
    if not (isinstance(roles, tuple | list) and roles and all(isinstance(r, str) for r in roles)):
        raise RulesError(f"roles is {roles!r}. Give a tuple with a name for each player.")
    if not isinstance(game.perfect_information, bool):
        raise RulesError(f"perfect_information is {game.perfect_information!r}, not True or False.")
    for name in ("num_actions", "max_moves"):
        value = getattr(game, name, None)
        optional = value is None and name == "max_moves"
        if not (optional or (isinstance(value, int | np.integer) and value >= 1)):
            raise RulesError(f"{name} is {value!r}. Give a whole number of at least 1.")
    bounds = getattr(game, "outcome_bounds", None)
    if bounds is not None and not _is_range(bounds):
        raise RulesError(
            f"outcome_bounds is {bounds!r}. Give (low, high): two finite numbers, the lower first."
        )


def _why_no_game(game: Game, missing: Sequence[str]) -> str:
    # `game=custom` wraps the user's object.
    for kind in type(getattr(game, "_rules", game)).__mro__:
        if library := _ENVIRONMENTS.get(kind.__module__.partition(".")[0]):
            return (
                f"this is not a game, but a {library} environment. That keeps its state and its "
                "dice to itself, so its positions cannot be listed or searched. Write its rules "
                f"as {_RULES}."
            )
    return (
        f"this is not a game: it has no {', '.join(missing)}. A Game needs them, and its actions "
        f"are numbers. It is less work to write {_RULES}, which needs only a play()."
    )


def _is_range(bounds: Any) -> bool:
    is_pair = isinstance(bounds, tuple | list | np.ndarray) and len(bounds) == 2
    return is_pair and _all_within(bounds, -inf, inf) and 0 < bounds[1] - bounds[0] < inf


def rules_error(error: BaseException, state: State, moves: Sequence[int] | None) -> RulesError:
    """Report a breach, or a crash inside the rules, with the moves that reach it if known."""
    route = [] if moves is None else list(moves)
    where = f"after the moves {route}" if route else "in play" if moves is None else "at the start"
    if len(route) > _MOVES_SHOWN:
        half = _MOVES_SHOWN // 2
        where = f"after {len(route)} moves that begin {route[:half]} and end {route[-half:]}"
    return RulesError(f"rules bug {where}, in state {shown(state)}: {_what(error)}.")


def shown(state: State) -> str:
    """A state, short enough for a message."""
    return repr(state)[:_STATE_SHOWN]


def _what(error: BaseException) -> str:
    if isinstance(error, BreachError | InputError):
        return str(error)
    below_the_catch = list(walk_tb(error.__traceback__))[1:]
    frames = [(frame, line) for frame, line in below_the_catch if is_rule(frame)]
    if not frames or isinstance(error, Exception):
        return crash(error)
    code, line = frames[0][0].f_code, frames[0][1]
    rule = f"{code.co_name}() ({code.co_filename}, line {line})"
    if isinstance(error, SystemExit):
        return f"{rule} called sys.exit({error.code!r}). To end the game, make mover() give OVER"
    return f"{rule} {error}"
