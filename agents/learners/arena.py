"""A learner's whole view of a stage: its seats' inputs, legal actions and results."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ludometer.agents.learners.reward_scaling import RewardScaler, reward_scaler_for
from ludometer.agents.learners.whole_games import WholeGames
from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.network import input_size
from ludometer.batch import require_legal
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import Decisions
from ludometer.support.arrays import Bools, Floats, Ints, Observations, Snapshot, nest, part
from ludometer.support.errors import IllegalActionError

_ROWS_KEPT = 256


class Experience(NamedTuple):
    """Tensors with a row for each of the learner's choices, in whole games."""

    inputs: Tensor
    masks: Tensor
    actions: Tensor
    # How the game ended for the seat that chose, from 0 to 1.
    results: Tensor
    # The row of that seat's next choice, or -1 after its last.
    following: Tensor


class Arena:
    """Public: `input_size`, `num_actions`, `device`, `lr_scale` and `play`.

    An input is an observation followed by a one-hot of the role. `lr_scale` is 1 in a run's first
    stage, and less in a stage that carries on from another.
    """

    def __init__(
        self, seating: Seating, shares: Floats, steps: int, device: torch.device, lr_scale: float
    ) -> None:
        self.input_size = input_size(seating.engine)
        self.num_actions = seating.game.num_actions
        self.device = device
        self.lr_scale = lr_scale
        self.steps = steps
        self.seating = seating
        # The learner's chance of taking each player's seat, besides the one that it is given.
        self.shares = shares
        self.whole_games = WholeGames(seating, shares)
        # For the audit of a user's learner: this iteration's calls of `play`, and what it has seen.
        self.plays = 0
        self.latest_inputs = torch.zeros((1, self.input_size), device=device)

    def play(self, act: Callable[[Tensor, Tensor], Tensor]) -> Experience:
        """Play whole games, for one iteration's steps or a few more. Call it once per `learn`.

        `act(inputs, masks)` gives a legal action for each row. It is never asked a forced move.
        """

        def actor(decisions: Decisions, seen: Observations) -> tuple[Ints, Floats]:
            with torch.no_grad():
                answer = act(*upload(self.device, seen.copy(), decisions.masks.copy()))
            return _legal_actions(answer, decisions.masks), np.zeros(len(seen))

        played = self.whole_games.gather(self.steps, actor)
        self.plays += 1
        self.latest_inputs = self._tensor(played.seen[:: 1 + len(played.seen) // _ROWS_KEPT])
        results = played.returns.astype(np.float32)
        columns = (played.seen, played.masks, played.actions, results, played.following)
        return Experience(*map(self._tensor, columns))

    def scale_rewards(self) -> RewardScaler:
        """From now on, magnify results that would lie too close together."""
        scaler = reward_scaler_for(self.seating.engine)
        self.seating.pay = scaler.pay
        return scaler

    def snapshot(self) -> Snapshot:
        first_deal = np.array([self.whole_games.first_deal])
        return nest("games", self.seating.snapshot()) | {"first_deal": first_deal}

    def restore(self, snapshot: Snapshot) -> None:
        self.seating.restore(part("games", snapshot))
        self.whole_games.first_deal = int(snapshot["first_deal"][0])

    def _tensor(self, array: np.ndarray) -> Tensor:
        """A copy with memory of its own, which a learner may keep or change."""
        return upload(self.device, array.copy())[0]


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
