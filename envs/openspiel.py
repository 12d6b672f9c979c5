"""`game=openspiel`: OpenSpiel's two-player, zero-sum, turn-based games."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import Field

from ludometer.envs.registry import Identity
from ludometer.errors import InputError, unknown
from ludometer.game import CHANCE, OVER
from ludometer.settings import Settings

# In these games the text and the mover fix everything that can follow, so like states can merge.
# Elsewhere the text may omit a repetition count or a ko, and only equal histories are one state.
MERGED_BY_TEXT = ("breakthrough", "clobber", "connect_four", "nim", "pig", "tic_tac_toe")

# Pig's text omits its move counter, which draws the game at `horizon`. From OpenSpiel's default
# upward that is only a safety net, and is left out, as OpenSpiel's own solver leaves it out.
_PIG_SAFETY_HORIZON = 1000


class _OpenSpielSettings(Settings):
    id: str
    args: dict[str, bool | int | float | str] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _State:
    """OpenSpiel's states compare by identity. `key` makes them compare by value."""

    key: tuple[Any, ...]
    spiel: Any = field(compare=False, repr=False)


class OpenSpielGame:
    """A positive return is a win, a negative one a loss, and zero a draw."""

    roles = ("first", "second")

    def __init__(self, **values: Any) -> None:
        settings = _OpenSpielSettings(**values)
        self._game = game = _load(settings)
        kind = game.get_type()
        self.num_actions: int = game.num_distinct_actions()
        self.perfect_information: bool = kind.information.name == "PERFECT_INFORMATION"
        # With hidden cards a player needs its memory of the game, which only this tensor has.
        self._remembers = kind.provides_information_state_tensor and not (
            self.perfect_information and kind.provides_observation_tensor
        )
        self._size = (
            game.information_state_tensor_size()
            if self._remembers
            else game.observation_tensor_size()
        )
        horizon = game.get_parameters().get("horizon", _PIG_SAFETY_HORIZON)
        self._merges = settings.id in MERGED_BY_TEXT
        self._counts_moves = horizon < _PIG_SAFETY_HORIZON
        self._identity = Identity("openspiel", settings.model_dump(mode="json"))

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
        return [float(np.sign(payoff) + 1) / 2 for payoff in state.spiel.returns()]

    def observe(self, state: _State, player: int) -> list[float]:
        spiel = state.spiel
        # Many games cannot describe a deal in progress, and nobody acts on one.
        if spiel.is_chance_node() and not self._merges:
            return [0.0] * self._size
        tensor = spiel.information_state_tensor if self._remembers else spiel.observation_tensor
        return list(tensor(player))

    def render(self, state: _State, player: int) -> str:
        spiel, kind = state.spiel, self._game.get_type()
        if self.perfect_information:
            return str(spiel)
        if kind.provides_information_state_string:
            return str(spiel.information_state_string(player))
        return str(spiel.observation_string(player)) if kind.provides_observation_string else ""

    def describe(self, state: _State, move: int) -> str:
        return str(state.spiel.action_to_string(state.spiel.current_player(), move))

    def _wrap(self, spiel: Any) -> _State:
        if not self._merges:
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
    if kind.dynamics.name != "SEQUENTIAL":
        return f"its moves are {kind.dynamics.name.lower()}, not turn-based"
    if game.num_players() != 2 or kind.utility.name != "ZERO_SUM":
        return (
            f"its payoffs are {kind.utility.name.lower()} for {game.num_players()} player(s), "
            "and only two-player zero-sum returns can be read as wins"
        )
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        return "it hides its chance moves inside its actions"
    if not (kind.provides_observation_tensor or kind.provides_information_state_tensor):
        return "it has no observation tensor"
    return None
