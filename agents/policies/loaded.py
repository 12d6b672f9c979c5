"""A policy as users hold it: one that knows its game, and so can take a single Gymnasium step."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ludometer.batch import require_legal
from ludometer.envs.adapters.recognition import Recogniser
from ludometer.envs.prepared import PreparedGame
from ludometer.game import player_of
from ludometer.policy import Decisions, Policy, choose, probabilities, samples
from ludometer.support.errors import InputError


class LoadedPolicy:
    """What `ludometer.load_policy` returns: a `Policy`, with `act`."""

    def __init__(self, prepared: PreparedGame, policy: Policy, name: str) -> None:
        self._prepared, self.policy, self.__name__ = prepared, policy, name

    def __call__(self, decisions: Decisions) -> ArrayLike:
        return self.policy(decisions)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.policy, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return LoadedPolicy, (self._prepared, self.policy, self.__name__)

    def act(
        self,
        observation: ArrayLike,
        mask: ArrayLike,
        *,
        role: str | None = None,
        rng: np.random.Generator | None = None,
    ) -> int:
        """The action for one observation of an environment, given its mask of legal actions.

        `role`, by default the first, settles who is playing where the observation does not show it.
        A policy that plays at random draws from `rng`.
        """
        game, size = self._prepared.game, self._prepared.engine.observation_size
        player = 0 if role is None else player_of(game, role)
        seen, legal = np.array(observation, np.float32), np.array(mask, np.bool_)
        if (seen.shape, legal.shape) != ((size,), (game.num_actions,)) or not legal.any():
            raise InputError(
                f"act takes one observation of {size} numbers and a mask of {game.num_actions} "
                f"with a legal action in it. These have the shapes {seen.shape} and {legal.shape}."
            )
        if legal.sum() == 1:
            return int(legal.argmax())
        candidates = self._recognise(seen, legal, player)
        if game.perfect_information and len(candidates) > 1:
            self._require_one_answer(candidates)
        action = choose(self.policy, candidates[:1], rng or np.random.default_rng())
        return int(require_legal(legal[None], np.zeros(1, np.int64), action)[0])

    @cached_property
    def _recognise(self) -> Recogniser:
        return Recogniser(self._prepared)

    def _require_one_answer(self, candidates: Decisions) -> None:
        if samples(self.policy) or np.ptp(probabilities(self.policy, candidates), 0).max() > 1e-4:
            raise InputError(
                f"{len(candidates):,} states look like this observation, and the policy may play "
                "them differently. Call it with the decisions of a `make_batch` instead."
            )
