"""A learner's whole view of a stage: its seats' inputs, legal actions and results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ludometer.agents.learners.model import Model, States
from ludometer.agents.learners.reward_scaling import RewardScaler, reward_scaler_for
from ludometer.agents.learners.whole_games import WholeGames
from ludometer.agents.policies.boards import Board, boards_of
from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.network import input_size, inputs
from ludometer.batch import require_legal
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import Decisions, game_rows, memory_for, positions
from ludometer.support.arrays import Bools, Codes, Floats, Ints, Observations, Snapshot, nest, part
from ludometer.support.errors import HiddenInformationError, IllegalActionError, InputError

_ROWS_KEPT = 256
_NO_STATES = (
    "a learner that plans would see what its player may not, so a game of hidden information has "
    "no `arena.model` and no `rows.states`."
)

# `act(inputs, masks)` or `act(inputs, masks, rows)`, which gives a legal action for each row.
Act = Callable[..., Tensor]


@dataclass
class Rows:
    """Where each row of a batch comes from."""

    _codes: Codes | None
    # Each call of `play` numbers its games from 0. A seat is a player's index.
    games: Tensor
    seats: Tensor
    # Which of the learner's chosen opponents its game has, or 0.
    opponents: Tensor
    # For `act` to read and replace: what a recurrent network carries, zero in a new game.
    memory: Tensor

    @property
    def states(self) -> States:
        """For `arena.model`."""
        if self._codes is None:
            raise HiddenInformationError(_NO_STATES)
        return States(self._codes.copy())


class _Columns(NamedTuple):
    inputs: Tensor
    masks: Tensor
    actions: Tensor
    # How the game ended for the seat that chose, from 0 to 1.
    results: Tensor
    # The row of that seat's next choice, or -1 after its last.
    following: Tensor


class Experience(_Columns):
    """Five tensors with a row for each of the learner's choices, in the order of `act`'s rows."""

    rows: Rows


class Arena:
    """Public: the attributes that `__init__` sets first, and `model`, `boards` and `play`.

    An input is an observation followed by a one-hot of the role. `lr_scale` is 1 in a run's first
    stage, and less in a stage that carries on from another.
    """

    def __init__(
        self,
        seating: Seating,
        shares: Floats,
        steps: int,
        device: torch.device,
        lr_scale: float,
        selfplay: bool = False,
    ) -> None:
        self.input_size = input_size(seating.engine)
        self.num_actions = seating.game.num_actions
        self.num_players = len(seating.game.roles)
        self.perfect_information = seating.game.perfect_information
        self.device = device
        self.lr_scale = lr_scale
        self.selfplay = selfplay

        self.steps = steps
        self.seating = seating
        # The learner's chance of taking each player's seat, besides the one that it is given.
        self.shares = shares
        self.whole_games = WholeGames(seating, shares)
        self.memory_size = 0
        self._model = Model(seating.engine, device)
        # For the audit of a user's learner: this iteration's calls of `play`, and what it has seen.
        self.plays = 0
        self.latest_inputs = torch.zeros((1, self.input_size), device=device)

    @property
    def model(self) -> Model:
        """The rules, to plan with. Only a game that hides nothing has one."""
        if not self.perfect_information:
            raise HiddenInformationError(_NO_STATES)
        return self._model

    @property
    def model_steps(self) -> int:
        return self._model.steps

    @cached_property
    def boards(self) -> dict[str, Board]:
        """By name, a layer that takes each of the game's boards from the inputs, in its shape."""
        return boards_of(self.seating.engine)

    def play(
        self, act: Act, opponents: Sequence[Act] = (), weights: Sequence[float] | None = None
    ) -> Experience:
        """Play whole games, for one iteration's steps or a few more. Call it once per `learn`.

        `act(inputs, masks)` gives a legal action for each row, and may take `Rows` as a third
        argument. Only for a recurrent network is it asked about forced moves.

        In self-play, each game then draws one of any `opponents` by their `weights`, which plays
        every seat but one. Any other stage has fixed opponents, and ignores these.
        """
        table = _Table(self, act, opponents, weights)
        played = self.whole_games.gather(
            self.steps,
            table.learner,
            opponents=table if opponents and self.selfplay else None,
            with_forced=bool(self.memory_size),
        )
        self.plays += 1
        (self.latest_inputs,) = self._copies(played.seen[:: 1 + len(played.seen) // _ROWS_KEPT])
        results = played.returns.astype(np.float32)
        columns = (played.seen, played.masks, played.actions, results, played.following)
        experience = Experience(*self._copies(*columns))
        experience.rows = table.all_rows()
        return experience

    def scale_rewards(self) -> RewardScaler:
        """From now on, magnify results that would lie too close together."""
        scaler = reward_scaler_for(self.seating.engine)
        self.seating.pay = scaler.pay
        return scaler

    def snapshot(self) -> Snapshot:
        counts = {"first_deal": self.whole_games.first_deal, "model_steps": self._model.steps}
        return nest("games", self.seating.snapshot()) | {
            k: np.array([n]) for k, n in counts.items()
        }

    def restore(self, snapshot: Snapshot) -> None:
        self.seating.restore(part("games", snapshot))
        self.whole_games.first_deal = int(snapshot["first_deal"][0])
        self._model.steps = int(snapshot.get("model_steps", [0])[0])

    def _copies(self, *arrays: np.ndarray) -> list[Tensor]:
        """With memory of their own, so that a learner may keep or change them."""
        return [upload(self.device, array.copy())[0] for array in arrays]


class _Table:
    """One call of `play`: it asks the learner's functions, and is the policy of its opponents."""

    def __init__(
        self, arena: Arena, act: Act, opponents: Sequence[Act], weights: Sequence[float] | None
    ) -> None:
        self._arena, self._shares = arena, _shares(opponents, weights)
        self._act, *self._opponents = map(_with_rows, (act, *opponents))
        self._draws_opponents = bool(opponents) and arena.selfplay
        self._drawn = np.empty(0, np.int64)
        self._asked: list[tuple[Ints, Ints, Codes | None]] = []
        self.on_forced = self.__call__ if arena.memory_size else None

    def learner(self, decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
        self._asked.append((self._games(decisions), decisions.players, self._codes(decisions)))
        return self._ask(self._act, decisions, seen), np.zeros(len(seen))

    def __call__(self, decisions: Decisions) -> Ints:
        actions, drawn = np.empty(len(decisions), np.int64), self._rivals(self._games(decisions))
        for index in np.unique(drawn):
            own = decisions[drawn == index]
            seen = inputs(self._arena.seating.game, own.observations, own.players)
            actions[drawn == index] = self._ask(self._opponents[index], own, seen)
        return actions

    def all_rows(self) -> Rows:
        games, seats, codes = zip(*self._asked, strict=True)
        every, nothing = np.concatenate(games), np.empty((sum(map(len, games)), 0), np.float32)
        columns = every, np.concatenate(seats), self._rivals(every), nothing
        states = np.concatenate(codes) if self._arena.perfect_information else None
        return Rows(states, *upload(self._arena.device, *columns))

    def _ask(self, act: Act, decisions: Decisions, seen: Observations) -> Ints:
        arena, games = self._arena, self._games(decisions)
        memory, places = memory_for(self, decisions, (arena.memory_size,))
        columns = seen, decisions.masks, games, decisions.players, self._rivals(games)
        seen_there, masks, *where = upload(
            arena.device, *(column.copy() for column in columns), memory[places]
        )
        rows = Rows(self._codes(decisions), *where)
        with torch.no_grad():
            answer = act(seen_there, masks, rows)
        if arena.memory_size:
            if getattr(rows.memory, "shape", None) != (wanted := (len(seen), arena.memory_size)):
                raise InputError(f"`act` should leave a tensor of {wanted} in `rows.memory`.")
            memory[places] = as_array(rows.memory)
        return _legal_actions(answer, decisions.masks)

    def _games(self, decisions: Decisions) -> Ints:
        return self._arena.whole_games.dealt + game_rows(decisions)

    def _codes(self, decisions: Decisions) -> Codes | None:
        return positions(decisions)[1] if self._arena.perfect_information else None

    def _rivals(self, games: Ints) -> Ints:
        """Which opponent each of these games has. It is drawn when a game is first heard of."""
        if not self._draws_opponents:
            return np.zeros_like(games)
        if (more := games.max() + 1 - len(self._drawn)) > 0:
            drawn = self._arena.seating.rng.choice(len(self._shares), more, p=self._shares)
            self._drawn = np.append(self._drawn, drawn)
        return self._drawn[games]


def _with_rows(act: Act) -> Act:
    """`act` as a function of three arguments, whether it needs two or three."""
    try:
        signature(act).bind("inputs", "masks")
    except TypeError:
        return act
    # Any other optional argument, such as an `epsilon`, keeps its default.
    if "rows" in list(signature(act).parameters)[2:]:
        return lambda seen, masks, rows: act(seen, masks, rows=rows)
    return lambda seen, masks, _: act(seen, masks)


def _shares(opponents: Sequence[Act], weights: Sequence[float] | None) -> Floats:
    if not isinstance(opponents, Sequence) or not all(map(callable, opponents)):
        raise InputError(
            "the `opponents` given to `arena.play` should be a list of `act` functions."
        )
    given = np.ones(len(opponents)) if weights is None else np.array(list(map(float, weights)))
    is_usable = len(given) == len(opponents) and (given >= 0).all() and np.isfinite(given).all()
    if not is_usable or (opponents and not given.sum()):
        raise InputError(
            f"`arena.play` needs a weight of 0 or more for each of its {len(opponents)} opponents, "
            f"and not all 0. These are {given.tolist()}."
        )
    return given / (given.sum() or 1)


def _legal_actions(answer: Tensor, masks: Bools) -> Ints:
    actions = as_array(answer) if isinstance(answer, Tensor) else np.asarray(answer)
    rule = "the `act` given to `arena.play` should return a legal action for each row"
    if actions.shape != (len(masks),) or actions.dtype.kind not in "iu":
        found = "None" if answer is None else f"{actions.dtype} of {actions.shape}"
        raise IllegalActionError(f"{rule}: whole numbers of {(len(masks),)}, not {found}.")
    try:
        return require_legal(masks, np.arange(len(masks)), actions)
    except IllegalActionError as error:
        raise IllegalActionError(f"{rule}: {error}") from None
