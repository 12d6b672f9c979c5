"""`game=openspiel`: OpenSpiel's games, for any number of players."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ludometer.envs.registry import Identity
from ludometer.envs.validation.mutation import Unchanging
from ludometer.game import CHANCE, OVER, Horizon
from ludometer.scale import ROUNDING
from ludometer.support.errors import InputError, unknown
from ludometer.support.settings import Settings

# In these games the text and the mover fix everything that can follow, so like states can merge.
# Elsewhere the text may omit a repetition count or a ko, and only equal histories are one state.
MERGED_BY_TEXT = ("breakthrough", "clobber", "connect_four", "nim", "pig", "tic_tac_toe")

# Pig's text omits its move counter, which draws the game at `horizon`. From OpenSpiel's default
# upward that only stops players who stall. So the states leave it out, as OpenSpiel's own solver
# does, and games in progress keep the count.
_PIG_SAFETY_HORIZON = 1000

# These tensors do not say whose turn it is, so they are negated during a rival's.
_HIDES_TURN = ("pig",)
# These information-state tensors forget earlier hands.
_FORGETS = ("repeated_leduc_poker",)
# Where a tensor forgets, an observation has the earlier ones too, in a game that is small enough.
_MOST_VIEWS, _MOST_NUMBERS = 64, 8192
_NO_MEMORY = (
    "OpenSpiel's tensor for this game shows only the present, and the past is too long to add. So "
    "networks play it from no memory, and their figures say little of players who have one."
)

_DUEL = (2, "SEQUENTIAL", "ZERO_SUM")
# These declare wider bounds, but pay two players only 1, 0 or -1.
_NO_MARGINS = ("maedn",)
# Chance may pick who opens, so it takes many deals to see that one player always does.
_OPENINGS_TRIED = 30


class _OpenSpielSettings(Settings):
    id: str
    args: dict[str, bool | int | float | str] = Field(default_factory=dict)
    # "unless_duel" is for stored runs that do not record it.
    returns: bool | Literal["unless_duel"] | None = None
    # Version 1 has no earlier tensors, and shows whose turn it is in Pig only while the die rolls.
    layout_version: Literal[1, 2] | None = None
    # Which of two players has the role `first`: by default, the one who opens.
    first_player: Literal[0, 1] | None = None
    merge: bool = True


@dataclass(frozen=True, slots=True)
class _State(Unchanging):
    """OpenSpiel's states compare by identity. `key` makes them compare by value."""

    key: tuple[Any, ...]
    spiel: Any = field(compare=False, repr=False)


class OpenSpielGame:
    """Outcomes are the game's returns, or else their signs read as a win, a draw or a loss."""

    def __init__(self, **values: Any) -> None:
        settings = _OpenSpielSettings(**values)
        loaded = _load(settings)
        self._game = game = _turn_based(loaded)
        kind, players = game.get_type(), game.num_players()
        self._pays_returns = _pays_returns(loaded, settings)
        if self._pays_returns:
            self.outcome_bounds = (game.min_utility(), game.max_utility())
        first = _first_player(game) if settings.first_player is None else settings.first_player
        self.roles = _roles(players, first)
        self.num_actions: int = game.num_distinct_actions()
        # Taking turns hides nothing from a lone player.
        information = (loaded if players == 1 else game).get_type().information
        self.perfect_information: bool = information.name == "PERFECT_INFORMATION"
        self._uses_information_state = kind.provides_information_state_tensor and not (
            self.perfect_information and kind.provides_observation_tensor
        )
        self._size = (
            game.information_state_tensor_size()
            if self._uses_information_state
            else game.observation_tensor_size()
        )
        # How many views of the game an observation holds, if it needs more than the latest.
        self._views = 0
        self._notes: tuple[str, ...] = ()
        self._layout = settings.layout_version or 2
        if _forgets(loaded, settings):
            views = game.max_game_length() + 1
            fits = views <= _MOST_VIEWS and views * self._view_size <= _MOST_NUMBERS
            if fits and self._layout == 2:
                self._views = views
            else:
                self._notes = (_NO_MEMORY,)
        self._has_no_memory = bool(self._notes)
        if not (self._views or self._uses_information_state):
            self.observation_shape = _board_shape(game)
        self.merges = settings.merge and settings.id in MERGED_BY_TEXT
        self._hides_turn = settings.id in _HIDES_TURN
        horizon = game.get_parameters().get("horizon") if self.merges else None
        self._counts_moves = horizon is not None and horizon < _PIG_SAFETY_HORIZON
        if horizon is not None and not self._counts_moves:
            self._horizon = Horizon(horizon, 0.0 if self._pays_returns else 0.5)
        self._settings, self._is_duel = settings, _is_duel(loaded)

        # Only what sets a game apart is recorded, so that one game has one identity.
        recorded = settings.model_dump(mode="json", include={"id", "args"})
        if self._pays_returns == self._is_duel:
            recorded["returns"] = self._pays_returns
        if self._layout == 2 and (self._views or self._hides_turn):
            recorded["layout_version"] = 2
        if settings.id in MERGED_BY_TEXT and not self.merges:
            recorded["merge"] = False
        if self.roles[0] == "second":
            recorded["first_player"] = 1
        self._identity = Identity("openspiel", recorded, 1, recorded.get("layout_version", 1))

    def start(self) -> _State:
        return self._wrap(self._game.new_initial_state())

    def mover(self, state: _State) -> int:
        if state.spiel.is_terminal():
            return OVER
        return CHANCE if state.spiel.is_chance_node() else int(state.spiel.current_player())

    def chances(self, state: _State) -> list[tuple[int, float]]:
        return list(state.spiel.chance_outcomes())

    def actions(self, state: _State) -> list[int]:
        return list(state.spiel.legal_actions())

    def step(self, state: _State, move: int) -> _State:
        return self._wrap(state.spiel.child(move))

    def outcome(self, state: _State) -> list[float]:
        payoffs = state.spiel.returns()
        if not self._pays_returns:
            return [float(np.sign(payoff) + 1) / 2 for payoff in payoffs]
        # A sum of rewards can pass its bound by a rounding error.
        kept = np.clip(payoffs, *self.outcome_bounds)
        return list(kept.tolist() if np.allclose(kept, payoffs, ROUNDING, ROUNDING) else payoffs)

    def observe(self, state: _State, player: int) -> list[float]:
        spiel = state.spiel
        # Many card games cannot describe a deal in progress, and nobody acts on one. With nothing
        # hidden, TD learns from the position before each roll.
        if spiel.is_chance_node() and not self.perfect_information:
            return [0.0] * (self._views * self._view_size or self._size)
        if self._views:
            return self._recall(spiel.history(), player)
        tensor = self._tensor(spiel, player)
        if self._hides_turn and self._is_rivals_turn(spiel, player):
            return [-number for number in tensor]
        return tensor

    def render(self, state: _State, player: int) -> str:
        spiel, kind = state.spiel, self._game.get_type()
        if self.perfect_information:
            return str(spiel)
        if kind.provides_information_state_string:
            return str(spiel.information_state_string(player))
        return str(spiel.observation_string(player)) if kind.provides_observation_string else ""

    def describe(self, state: _State, move: int) -> str:
        return str(state.spiel.action_to_string(state.spiel.current_player(), move))

    @property
    def _view_size(self) -> int:
        return int(self._size + self.num_actions)

    def _tensor(self, spiel: Any, player: int) -> list[float]:
        if self._uses_information_state:
            return list(spiel.information_state_tensor(player))
        return list(spiel.observation_tensor(player))

    def _recall(self, history: list[int], player: int) -> list[float]:
        """Each view that the player has had, latest first: a tensor, and its action there if any.

        A rival's move that changed nothing for it leaves no view, as the player never knew of it.
        """
        spiel, views = self._game.new_initial_state(), list[list[float]]()
        for move in (*history, None):
            if not spiel.is_chance_node():
                view = self._tensor(spiel, player) + [0.0] * self.num_actions
                if views and views[-1] == view:
                    views.pop()
                if move is not None and spiel.current_player() == player:
                    view[self._size + move] = 1.0
                views.append(view)
            if move is not None:
                spiel.apply_action(move)
        numbers = list(chain.from_iterable(reversed(views)))
        return numbers + [0.0] * (self._views * self._view_size - len(numbers))

    def _is_rivals_turn(self, spiel: Any, player: int) -> bool:
        if spiel.is_chance_node():
            return _last_mover(spiel) != player
        return self._layout == 2 and not spiel.is_terminal() and spiel.current_player() != player

    def _wrap(self, spiel: Any) -> _State:
        if not self.merges:
            return _State(tuple(spiel.history()), spiel)
        key: tuple[Any, ...] = (str(spiel), spiel.current_player())
        if spiel.is_terminal():
            key += tuple(spiel.returns())
        if self._counts_moves:
            key += (sum(move.player >= 0 for move in spiel.full_history()),)
        return _State(key, spiel)


def _load(settings: _OpenSpielSettings) -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError('game=openspiel needs its extra: pip install ".[openspiel]".') from None
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if settings.id not in kinds:
        raise unknown("OpenSpiel game", settings.id, kinds)
    for name in settings.args.keys() - kinds[settings.id].parameter_specification.keys():
        raise unknown(f"{settings.id} argument", name, kinds[settings.id].parameter_specification)
    try:
        game = pyspiel.load_game(settings.id, settings.args)
    except (pyspiel.SpielError, LookupError) as error:
        raise InputError(f"OpenSpiel refused {settings.id}: {error}") from error
    if problem := _unsupported(game):
        raise InputError(f"OpenSpiel's {settings.id} cannot be measured: {problem}.")
    return game


def _unsupported(game: Any) -> str | None:
    kind = game.get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        return "it is a mean-field game, whose moves depend on a whole population"
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it hides its chance moves inside its actions"
    if not (kind.provides_observation_tensor or kind.provides_information_state_tensor):
        return "it has no observation tensor"
    if not game.num_distinct_actions():
        return "its actions have no numbers"
    return None


def _turn_based(game: Any) -> Any:
    """Moves made at once become choices in turn, each hidden from those who choose after it."""
    import pyspiel

    at_once = game.get_type().dynamics.name == "SIMULTANEOUS"
    return pyspiel.convert_to_turn_based(game) if at_once else game


def _board_shape(game: Any) -> tuple[int, ...] | None:
    """A tensor's shape, with channels first, unless it is flat."""
    shape = tuple(game.observation_tensor_shape())
    return None if len(shape) < 2 else (1, *shape) if len(shape) == 2 else shape


def _last_mover(spiel: Any) -> int:
    return next(int(move.player) for move in reversed(spiel.full_history()) if move.player >= 0)


def _is_duel(game: Any) -> bool:
    kind = game.get_type()
    return (game.num_players(), kind.dynamics.name, kind.utility.name) == _DUEL


def _pays_returns(game: Any, settings: _OpenSpielSettings) -> bool:
    if settings.returns is False and game.get_type().utility.name != "ZERO_SUM":
        raise InputError(
            f"{settings.id} is not zero-sum, so the sign of a return does not say who won. "
            "Leave out game.returns=false."
        )
    if isinstance(settings.returns, bool):
        return settings.returns
    bounds = (game.min_utility(), game.max_utility())
    has_margins = bounds != (-1, 1) and settings.id not in _NO_MARGINS
    return not _is_duel(game) or (has_margins and settings.returns is None)


def _forgets(game: Any, settings: _OpenSpielSettings) -> bool:
    """Whether its tensor omits something that a player saw earlier, and that rivals may hide."""
    kind = game.get_type()
    hidden = kind.information.name == "IMPERFECT_INFORMATION" and game.num_players() > 1
    return hidden and (settings.id in _FORGETS or not kind.provides_information_state_tensor)


def _first_player(game: Any) -> int:
    """1 in a game for two where that player opens, as white does in chess, and otherwise 0."""
    rng = np.random.default_rng(0)

    def opener() -> int:
        state = game.new_initial_state()
        while state.is_chance_node():
            moves = state.legal_actions()
            state.apply_action(moves[rng.integers(len(moves))])
        return int(state.current_player())

    return int(game.num_players() == 2 and all(opener() == 1 for _ in range(_OPENINGS_TRIED)))


def _roles(players: int, first: int) -> tuple[str, ...]:
    if players == 2:
        return ("second", "first") if first else ("first", "second")
    # In most larger games the deal decides who opens, so they keep OpenSpiel's own numbers.
    return ("player",) if players == 1 else tuple(f"player{number}" for number in range(players))
