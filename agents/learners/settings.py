"""Each learner's settings, and how to make it. The defaults, with their meanings, are in conf/."""

from abc import abstractmethod
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import (
    BeforeValidator,
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from ludometer.support.errors import InputError, unknown
from ludometer.support.settings import Settings, Share
from ludometer.support.user_code import class_digest, load_member

if TYPE_CHECKING:
    from ludometer.agents.learners.arena import Arena
    from ludometer.agents.learners.protocol import Learner

_ROWS_TO_LOOK_AHEAD_IN = 400_000


class AgentSettings(Settings):
    """What training knows of any learner before it makes one."""

    needs_perfect_information: ClassVar[bool] = False
    can_mix: ClassVar[bool] = True
    can_imitate: ClassVar[bool] = False
    is_audited: ClassVar[bool] = False
    has_rare_starts: ClassVar[bool] = False
    # How many networks of `hidden_sizes` it trains, and how many it only copies.
    trained_networks: ClassVar[int] = 1
    target_networks: ClassVar[int] = 0

    name: str
    envs: int = Field(ge=2, le=65_536)
    n_steps: int = Field(ge=1, le=4096)

    @property
    def label(self) -> str:
        return self.name.upper()

    @property
    def steps_per_iteration(self) -> int:
        return self.envs * self.n_steps

    @property
    def plays_whole_games(self) -> bool:
        """Whether it takes several seats of a game, rather than one."""
        return False

    @property
    def hidden_sizes(self) -> tuple[int, ...] | None:
        """Its network's inner layers, if the settings tell."""
        return None

    @property
    def replay_rows(self) -> int:
        """The steps that it keeps from one iteration to the next."""
        return 0

    @property
    def gathered_rows(self) -> int:
        """The steps that it holds only while it learns from them."""
        return self.steps_per_iteration

    @property
    def minibatch_rows(self) -> int:
        return self.steps_per_iteration

    @property
    def drawn_states(self) -> int:
        """The draws of chance that it holds at once."""
        return 0

    def against_fixed_play(self) -> Self:
        """The settings for a stage whose opponents do not learn."""
        return self

    @abstractmethod
    def make(self, arena: "Arena") -> "Learner":
        """A new learner. Its module is imported here, so that reading settings needs no torch."""


class _NetworkSettings(AgentSettings):
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(min_length=1, max_length=8)
    lr: float = Field(gt=0, le=1)
    batch_size: int = Field(ge=2, le=2**20)
    optimizer: Literal["adam", "soap"]

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return self.hidden

    @property
    def minibatch_rows(self) -> int:
        return min(self.batch_size, self.gathered_rows)


class _SharedPPOSettings(_NetworkSettings):
    """`agent=ppo` is one of three algorithms, which `critic` and `magnet` choose among."""

    trained_networks = 2

    name: Literal["ppo"]
    epochs: int = Field(ge=1, le=100)
    gae_lambda: Share
    clip_range: float = Field(gt=0, le=10)
    entropy: float = Field(ge=0, le=10)
    entropy_final: float = Field(ge=0, le=10)
    greedy: bool
    whole_games: bool
    critic: Literal["own", "central"]

    @property
    def plays_whole_games(self) -> bool:
        return self.whole_games

    @model_serializer(mode="wrap")
    def _with_every_key(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Runs of all three record the same keys, so that they compare and start one another."""
        own: dict[str, Any] = dump(self)
        return own | {key: each.off for key, each in _PPO_EXTRAS.items() if key not in own}


class PPOSettings(_SharedPPOSettings):
    can_imitate = True

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.ppo import PPO

        return PPO(arena, self)


class MAPPOSettings(_SharedPPOSettings):
    can_imitate = True

    draws: int = Field(ge=1, le=1000)
    parts: int = Field(ge=1, le=4096)
    bfloat16: bool

    @property
    def gathered_rows(self) -> int:
        # One part is played while the last is learnt from.
        parts = min(self.parts, self.n_steps)
        return self.steps_per_iteration * min(parts, 2) // parts

    @property
    def drawn_states(self) -> int:
        return self.envs * self.draws

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.mappo import MAPPO

        return MAPPO(arena, self)


class MMDSettings(_SharedPPOSettings):
    whole_games: Literal[True]
    magnet: float = Field(ge=0, le=10)
    magnet_span: Share

    def against_fixed_play(self) -> Self:
        """Nothing can circle here, and a magnet would only slow the way to a best response."""
        return self.model_copy(update={"magnet": 0.0, "magnet_span": 0.0})

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.mmd import MMD

        return MMD(arena, self)


class DQNSettings(_NetworkSettings):
    can_mix = False
    trained_networks = target_networks = 2

    name: Literal["dqn"]
    updates: int = Field(ge=1, le=10_000)
    buffer_size: int = Field(ge=0)
    target_interval: int = Field(ge=1)
    advantage_scale: float = Field(gt=0, le=100)
    lookahead: int = Field(ge=1, le=1000)
    epsilon: Share
    epsilon_final: Share

    @property
    def replay_rows(self) -> int:
        """Targets that look ahead are pieced together from stored steps, so they need a buffer."""
        unless_given = _ROWS_TO_LOOK_AHEAD_IN if self.lookahead > 1 else self.steps_per_iteration
        return self.buffer_size or unless_given

    @property
    def gathered_rows(self) -> int:
        return self.envs

    @property
    def minibatch_rows(self) -> int:
        return self.batch_size

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.dqn import DQNLearner

        return DQNLearner(arena, self)


class TDSettings(_NetworkSettings):
    needs_perfect_information = True

    name: Literal["td"]
    draws: int = Field(ge=1, le=1000)
    bfloat16: bool
    epsilon: Share
    epsilon_final: Share

    @property
    def gathered_rows(self) -> int:
        return self.envs

    @property
    def drawn_states(self) -> int:
        return self.envs * self.draws

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.td import TDLearner

        return TDLearner(arena, self)


class SearchSettings(_NetworkSettings):
    needs_perfect_information = True
    has_rare_starts = True

    name: Literal["search"]
    nodes: int = Field(ge=0, le=10_000)
    td_lambda: float = Field(ge=0, lt=1)
    td_lambda_final: float = Field(ge=0, lt=1)
    weight_decay: float = Field(ge=0, le=10)
    draws: int = Field(ge=1, le=2048)
    epsilon: Share
    epsilon_final: Share

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.search import SearchLearner

        return SearchLearner(arena, self)


class CustomSettings(AgentSettings):
    """`path` names the user's class. From Python it may be the class itself."""

    is_audited = True

    name: Literal["custom"]
    path: str
    args: dict[str, Any]
    # So that a finished run is not taken for the answer after its learner is edited.
    version: str
    learner: Any = Field(exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _load(cls, values: dict[str, Any]) -> dict[str, Any]:
        learner = values.get("path")
        path = str(learner)
        if isinstance(learner, type):
            path = f"{learner.__module__}:{learner.__name__}"
        else:
            learner = load_member(path, "agent.path", "own_learner.py:Reinforce")
        return values | {"path": path, "learner": learner, "version": class_digest(path, learner)}

    @property
    def label(self) -> str:
        return self.path.rpartition(":")[2]

    @property
    def plays_whole_games(self) -> bool:
        return True

    def make(self, arena: "Arena") -> "Learner":
        from ludometer.agents.learners.custom import make_learner

        return make_learner(arena, self.learner, self.args)


class _Extra(NamedTuple):
    """A key of conf/agent/ppo.yaml that only one of its algorithms has."""

    needs: str
    # Its value in that file, which is all that the other algorithms accept.
    off: object


_PPO_EXTRAS = {
    "magnet": _Extra("agent.whole_games=true and agent.critic=own", None),
    "magnet_span": _Extra("an agent.magnet", 0.2),
    "draws": _Extra("agent.critic=central", 1),
    "parts": _Extra("agent.critic=central", 1),
    "bfloat16": _Extra("agent.critic=central", False),
}
_BY_NAME: dict[str, type[AgentSettings]] = {
    "ppo": PPOSettings,
    "dqn": DQNSettings,
    "td": TDSettings,
    "search": SearchSettings,
    "custom": CustomSettings,
}


def _settings_class(agent: Mapping[str, Any]) -> type[AgentSettings]:
    if (name := str(agent.get("name"))) not in _BY_NAME:
        raise unknown("agent", name, _BY_NAME)
    if name == "ppo" and agent.get("critic") == "central":
        return MAPPOSettings
    if name == "ppo" and agent.get("whole_games") and agent.get("magnet") is not None:
        return MMDSettings
    return _BY_NAME[name]


def _unused_keys(agent: Mapping[str, Any]) -> list[str]:
    if agent.get("name") != "ppo":
        return []
    return [key for key in _PPO_EXTRAS if key not in _settings_class(agent).model_fields]


def without_unused(agent: Any, typed: Collection[str]) -> Any:
    """A config's `agent`, with another algorithm's keys turned off unless they were `typed`.

    Tuned and inherited settings hold such keys, as Ur's do for whoever chooses `agent.critic=own`.
    """
    if not isinstance(agent, dict):
        return agent
    untyped = (key for key in _unused_keys(agent) if f"agent.{key}" not in typed)
    return agent | {key: _PPO_EXTRAS[key].off for key in untyped}


def _parse(agent: Any) -> Any:
    """The settings of the algorithm that a config's `agent` chooses."""
    if not isinstance(agent, dict):
        return agent
    own = dict(agent)
    for key in _unused_keys(agent):
        needs, off = _PPO_EXTRAS[key]
        if (value := own.pop(key, off)) != off:
            raise InputError(f"agent.{key}={value} does nothing without {needs}. Leave it out.")
    return _settings_class(agent)(**own)


AnyAgent = Annotated[SerializeAsAny[AgentSettings], BeforeValidator(_parse)]
