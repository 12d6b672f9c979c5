"""`agent=custom`: making a user's own learner, and holding it to the protocol."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from inspect import signature
from typing import Any, get_args

import numpy as np
import torch
from torch import Tensor, nn

from ludometer.agents.learners.arena import Arena
from ludometer.agents.learners.protocol import Learner, breach
from ludometer.agents.learners.state import load_state, save_state
from ludometer.agents.policies.devices import CPU, keeping_generators
from ludometer.agents.policies.network import (
    ActionSelection,
    memory_size,
    opening_scores,
    set_weights,
    weights_of,
)
from ludometer.engine import Engine
from ludometer.envs.adapters.seating import Seating
from ludometer.policy import random_policy
from ludometer.support.errors import InputError
from ludometer.support.user_code import blaming, crash

_METHODS = {"learn": ["progress"], "state_dict": [], "load_state_dict": ["state"]}


def make_learner(arena: Arena, learner: type[Any], args: Mapping[str, Any]) -> Learner:
    """An object of the user's class, or an error that names the member which is wrong."""
    try:
        signature(learner).bind(arena, **args)
    except TypeError as error:
        raise InputError(
            f"cannot make {learner.__name__}(arena, **{dict(args)}): {error}. A learner's "
            "`__init__` takes the arena, and then each +agent.args.NAME=VALUE."
        ) from None
    with blaming(learner, f"making {learner.__name__}"):
        made: Learner = learner(arena, **args)
        _require_members(made)
        _require_player(made, arena)
        _require_resumable(made, arena)
    arena.memory_size = memory_size(made.network)
    return made


def untrained_network(engine: Engine, make: Callable[[Arena], Learner]) -> nn.Module:
    """The network of a learner that is made for it alone, on the CPU."""
    seating = Seating(engine, 1, [0], random_policy)
    # Building a layer draws random weights, which must not disturb a caller's training.
    with keeping_generators(CPU):
        return make(Arena(seating, np.ones(len(engine.game.roles)), 1, CPU, 1)).network


def _require_members(learner: Learner) -> None:
    for member in ("network", "reading", *_METHODS):
        if not hasattr(learner, member):
            raise breach(learner, member, "is missing")
    for method, arguments in _METHODS.items():
        try:
            signature(getattr(learner, method)).bind(*arguments)
        except TypeError:
            wanted = f"{method}({', '.join(['self', *arguments])})"
            raise breach(learner, method, f"should be a method, {wanted}") from None


def _require_player(learner: Learner, arena: Arena) -> None:
    network, reading = learner.network, learner.reading
    if reading not in get_args(ActionSelection):
        raise breach(learner, "reading", f'is {reading!r}, and should be "greedy" or "softmax"')
    if not isinstance(network, nn.Module) or not network.state_dict():
        raise breach(learner, "network", "should be a torch.nn.Module with weights")
    given = (2, arena.input_size)
    wanted = (2, 1 if reading == "afterstate" else arena.num_actions)
    size = memory_size(network)
    if type(size) is not int or size < 0 or (size and reading == "afterstate"):
        raise breach(learner, "network.memory_size", "should be the numbers that a policy carries")
    shapes = [given, (2, size)] if size else [given]
    try:
        scores = deepcopy(network).eval()(*(torch.zeros(s, device=arena.device) for s in shapes))
    except Exception as error:
        problem = f"fails on inputs of {given}: {crash(error, type(learner))}"
        raise breach(learner, "network", problem) from error
    if size:
        scores, memory = scores if isinstance(scores, tuple) and len(scores) == 2 else (None, None)
        if not isinstance(memory, Tensor) or memory.shape != (2, size):
            problem = f"has a memory_size, so should return its scores and a memory of {(2, size)}"
            raise breach(learner, "network", problem)
    if not isinstance(scores, Tensor) or scores.shape != wanted:
        raise breach(learner, "network", f"should turn inputs of {given} into a tensor of {wanted}")


def _require_resumable(learner: Learner, arena: Arena) -> None:
    """Found after a kill, a fault would cost the run: mending the class changes its digest."""
    state = save_state(learner, arena.device)
    try:
        copy = deepcopy(learner, {id(arena): arena})
    except (TypeError, RuntimeError):  # it may hold an open file, and still be a learner
        return
    try:
        with keeping_generators(arena.device):
            load_state(copy, state, arena.device)
    except Exception as error:
        cause = crash(error.__cause__ or error, type(learner))
        problem = f"fails on what `state_dict` returned: {cause}"
        raise breach(learner, "load_state_dict", problem) from error


class Audit:
    """Catches what would otherwise give a wrong curve, or a wrong saved policy, without a word."""

    def __init__(self, learner: Learner, arena: Arena) -> None:
        self._learner, self._arena = learner, arena
        self._untrained = deepcopy(learner.network)

    def require_one_play(self) -> None:
        """After each `learn`."""
        if (plays := self._arena.plays) != 1:
            raise breach(
                self._learner,
                "learn",
                f"called `arena.play` {plays} times. Call it once, since the curves count steps by "
                "it. For more games in each call, raise agent.n_steps",
            )

    def require_weights_suffice(self) -> None:
        """Only weights reach the saved policy and the next stage, so they must play alike."""
        network = self._learner.network
        rebuilt = deepcopy(self._untrained)
        try:
            set_weights(rebuilt, weights_of(network))
            torch.testing.assert_close(
                self._scores(rebuilt), self._scores(deepcopy(network)), equal_nan=True
            )
        except torch.OutOfMemoryError:
            raise
        except (AssertionError, AttributeError, RuntimeError) as error:
            raise breach(
                self._learner,
                "network",
                "cannot be rebuilt from its own `state_dict`. Keep all that it learns, a table "
                "included, in parameters or buffers whose shapes do not change",
            ) from error

    def _scores(self, network: nn.Module) -> Tensor:
        with (
            torch.no_grad(),
            keeping_generators(self._arena.device),
            blaming(type(network), "the `network`"),
        ):
            return opening_scores(network.eval(), self._arena.latest_inputs)
