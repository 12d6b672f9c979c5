"""What the `Game` contract demands of one state, and how a breach is reported."""

from collections.abc import Callable, Sequence
from traceback import extract_tb

import numpy as np

from ludometer.arrays import Observations
from ludometer.errors import InputError, RulesError
from ludometer.game import CHANCE, Game, State

_ATTRIBUTES = ("roles", "num_actions", "perfect_information")
_METHODS = ("start", "mover", "actions", "step", "outcome", "observe")
_MOVES_SHOWN = 60
_STATE_SHOWN = 200


class BreachError(Exception):
    """A broken rule, before the moves that reach it are known."""


def weighted_moves(game: Game, state: State, mover: int) -> list[tuple[int, float]]:
    """The possible moves from an unfinished state, each with its chance under random play."""
    if mover == CHANCE:
        listed = list(game.chances(state))
        possible = [(move, chance) for move, chance in listed if chance > 0]
        total = sum([chance for _, chance in possible])
        if not abs(total - 1) <= 1e-9:
            raise BreachError(f"the probabilities sum to {float(total):.12g}, not 1")
        if len(possible) < len(listed) and not all(chance >= 0 for _, chance in listed):
            raise BreachError("a probability is negative or not a number")
        return possible
    if not 0 <= mover < len(game.roles):
        raise BreachError(f"the mover is {mover!r}, which is not a player's index, CHANCE or OVER")
    actions = list(game.actions(state))
    if not actions:
        raise BreachError(f"player {mover} has no legal action. Offer a pass, or end the game")
    if len(set(actions)) < len(actions) or min(actions) < 0 or max(actions) >= game.num_actions:
        raise BreachError(
            f"the actions are {actions}. List each once, from 0 to {game.num_actions - 1}"
        )
    share = 1 / len(actions)
    return [(action, share) for action in actions]


def checked_outcome(game: Game, state: State) -> list[float]:
    """A finished state's result for each player."""
    outcome = list(game.outcome(state))
    if len(outcome) != len(game.roles) or not all(0 <= result <= 1 for result in outcome):
        raise BreachError(
            f"the outcome is {outcome}. Give each of the {len(game.roles)} player(s) a result "
            "from 0 to 1"
        )
    return outcome


def checked_observations(
    game: Game,
    states: Sequence[State],
    players: Sequence[int],
    size: int,
    route_to: Callable[[int], Sequence[int]],
) -> Observations:
    """Each state as the matching player sees it. `route_to(row)` gives the moves that reach one."""
    seen = np.empty((len(states), size), np.float32)
    for row, (state, player) in enumerate(zip(states, players, strict=True)):
        try:
            values = game.observe(state, player)
            require_size(len(values), size, player)
            seen[row] = values
        except Exception as error:
            raise rules_error(error, state, route_to(row)) from error
    for row in np.flatnonzero(~np.isfinite(seen).all(axis=1)).tolist():
        breach = BreachError(f"player {players[row]}'s observation is not all finite numbers")
        raise rules_error(breach, states[row], route_to(row))
    return seen


def require_size(size: int, first_size: int, player: int) -> None:
    """Refuse an observation that is not as long as the first was."""
    if size != first_size:
        raise BreachError(
            f"player {player}'s observation has {size} numbers here, and had {first_size} at the "
            "start"
        )


def require_members(game: Game) -> None:
    """Refuse an object that lacks part of the protocol."""
    if isinstance(game, type):
        raise RulesError(f"{game.__name__} is a class. Give an object of it: {game.__name__}().")
    if missing := [name for name in (*_ATTRIBUTES, *_METHODS) if not hasattr(game, name)]:
        raise RulesError(f"this is not a game: it has no {', '.join(missing)}.")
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


def rules_error(error: Exception, state: State, moves: Sequence[int]) -> RulesError:
    """Report a breach, or a crash inside the rules, with the moves that reach it."""
    shown = list(moves)
    where = f"after the moves {shown}" if shown else "at the start"
    if len(shown) > _MOVES_SHOWN:
        where = f"after {len(shown)} moves that begin {shown[:_MOVES_SHOWN]}"
    what = str(error) if isinstance(error, BreachError | InputError) else crash(error)
    return RulesError(f"rules bug {where}, in state {repr(state)[:_STATE_SHOWN]}: {what}.")


def crash(error: BaseException) -> str:
    """An exception from a user's code in one line, with where it was raised."""
    frames = [] if isinstance(error, SyntaxError) else extract_tb(error.__traceback__)
    # The first frame is ours, and is the only one if the call itself was refused.
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if len(frames) > 1 else ""
    return f"{type(error).__name__}: {error}{place}"
