"""Neural players. Whatever trained it, each is a network and a way to select actions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import chain, pairwise
from typing import Any, Literal

import cloudpickle
import numpy as np
import torch
from numpy.typing import ArrayLike
from scipy.special import logit, softmax
from torch import nn

from ludometer.agents.policies.devices import as_array, upload
from ludometer.agents.policies.precision import run
from ludometer.agents.policies.threads import torch_threads
from ludometer.engine import Engine
from ludometer.game import OVER, Game, role_names
from ludometer.policy import Decisions, afterstates, memory_for, positions
from ludometer.support.arrays import Codes, Ints, Observations, Snapshot
from ludometer.support.errors import InputError
from ludometer.support.user_code import blaming

# A learner's `reading`: greedy and softmax networks score actions, and an afterstate network
# scores where they lead.
ActionSelection = Literal["greedy", "softmax", "afterstate"]
# The logit of a certain win. A certain loss must still rank above an illegal action.
_SUREST = 1e30


def input_size(engine: Engine) -> int:
    """The width of `inputs`."""
    return engine.observation_size + len(role_names(engine.game))


def inputs(game: Game, observations: Observations, players: Ints) -> Observations:
    """Observations with the observer's role appended, so that one network can play every role."""
    return np.hstack([observations, _role_flags(game)[players]])


def _role_flags(game: Game) -> Observations:
    names = role_names(game)
    return np.array([[role == name for name in names] for role in game.roles], np.float32)


def view(engine: Engine, codes: Codes, players: Ints) -> Observations:
    """The inputs for each state as the matching player sees it."""

    def seen_by(codes: Codes, players: Ints) -> Observations:
        return inputs(engine.game, engine.observe(codes, players), players)

    return engine.by_rows(seen_by, codes, players)


def mlp(sizes: Sequence[int]) -> nn.Sequential:
    """Linear layers of these widths, input first, with ReLU between them."""
    layers = [layer for pair in pairwise(sizes) for layer in (nn.Linear(*pair), nn.ReLU(True))]
    return nn.Sequential(*layers[:-1])


def count_weights(sizes: Sequence[int]) -> int:
    """The number of weights in `mlp(sizes)`."""
    return sum((before + 1) * after for before, after in pairwise(sizes))


def weights_of(module: nn.Module) -> Snapshot:
    """A copy of a module's parameters."""
    return {name: as_array(tensor).copy() for name, tensor in module.state_dict().items()}


def set_weights(module: nn.Module, weights: Snapshot) -> None:
    """The inverse of `weights_of`."""
    module.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})


def memory_size(network: nn.Module) -> int:
    """What a recurrent network carries through a game. It is called with that, and returns it."""
    return getattr(network, "memory_size", 0)


def opening_scores(network: nn.Module, rows: torch.Tensor) -> torch.Tensor:
    """Any network's outputs, at the start of a game."""
    if size := memory_size(network):
        scores: torch.Tensor = network(rows, rows.new_zeros((len(rows), size)))[0]
        return scores
    return run(network, rows)


def forward(network: nn.Module, rows: Observations) -> Observations:
    """Run a network on a whole batch, on one thread and with one transfer each way."""
    with _playing(network) as device:
        return as_array(opening_scores(network, *upload(device, rows)))


@contextmanager
def _playing(network: nn.Module) -> Iterator[torch.device]:
    with torch_threads(1), torch.inference_mode(), blaming(type(network), "the `network`"):
        yield next(chain(network.parameters(), network.buffers())).device


def afterstate_scores(network: nn.Module, decisions: Decisions) -> Observations:
    """Scores of the position after each move, as its mover sees it; -inf where illegal."""
    engine, _ = positions(decisions)
    rows, actions, after = afterstates(engine, decisions)
    scores = np.full(decisions.masks.shape, -np.inf, np.float32)
    scores[rows, actions] = forward(network, view(engine, after, decisions.players[rows]))[:, 0]
    if not getattr(next(network.children(), None), "values_endings", True):
        over = engine.movers(after) == OVER
        rows, actions, outcomes = rows[over], actions[over], engine.outcomes(after[over])
        own = outcomes[np.arange(len(rows)), decisions.players[rows]]
        scores[rows, actions] = logit(own.clip(0, 1)).clip(-_SUREST, _SUREST)
    return scores


class NetworkPolicy:
    """Plays by a network's scores."""

    def __init__(self, game: Game, network: nn.Module, reading: ActionSelection) -> None:
        self.game = game
        self.network = network
        self.reading = reading

    def __getstate__(self) -> dict[str, Any]:
        # Plain pickle cannot send a network whose class is in a user's file.
        return vars(self) | {"network": cloudpickle.dumps(self.network)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, network=cloudpickle.loads(state["network"]))

    def frozen(self) -> "NetworkPolicy":
        """A copy that further learning leaves as it is, with any dropout turned off."""
        return NetworkPolicy(self.game, deepcopy(self.network).eval(), self.reading)

    @property
    def samples(self) -> bool:
        """With a memory, its answer depends on more than the decision."""
        return bool(memory_size(self.network))

    @property
    def is_steady(self) -> bool:
        """Whether it surely answers a decision in one way, as its layers are all of known kinds."""
        from ludometer.agents.policies.layers import describe_layers  # which imports this file

        return not self.network.training and describe_layers(self.network) is not None

    @property
    def on_forced(self) -> Callable[[Decisions], object] | None:
        return self._scores if memory_size(self.network) else None

    def _scores(self, decisions: Decisions) -> Observations:
        seen = inputs(self.game, decisions.observations, decisions.players)
        if not (size := memory_size(self.network)):
            return forward(self.network, seen)
        memory, places = memory_for(self, decisions, (size,))
        with _playing(self.network) as device:
            scores, memory[places] = map(
                as_array, self.network(*upload(device, seen, memory[places]))
            )
        return scores

    def __call__(self, decisions: Decisions) -> ArrayLike:
        if self.reading == "afterstate":
            scores = afterstate_scores(self.network, decisions)
        else:
            scores = np.where(decisions.masks, self._scores(decisions), -np.inf)
        # argmax would take the first for the best, and a diverged run would pass for a weak one.
        if np.isnan(scores).any():
            raise InputError(
                "a `network` scores a legal action as NaN. If its training has diverged, try a "
                "lower learning rate."
            )
        answer: ArrayLike = (
            softmax(scores, axis=1) if self.reading == "softmax" else scores.argmax(1)
        )
        return answer
