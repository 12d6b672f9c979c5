"""Each learner's settings, and how to make it. The defaults, with their meanings, are in conf/."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from ludometer.support.settings import Settings, Share
from ludometer.support.user_code import class_digest, load_member

if TYPE_CHECKING:
    from ludometer.agents.learners.arena import Arena
    from ludometer.agents.learners.protocol import Learner

_ROWS_TO_LOOK_AHEAD_IN = 400_000


class AgentSettings(Settings):
    """What training knows of any learner before it makes one."""

    # Lazy, so that reading settings imports no torch.
    learner_class: ClassVar[str]
    needs_perfect_information: ClassVar[bool] = False
    can_mix: ClassVar[bool] = True
    is_audited: ClassVar[bool] = False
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
    def can_imitate(self) -> bool:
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

    def make(self, arena: "Arena") -> "Learner":
        learner: Learner = resolve_name(self.learner_class)(arena, self)
        return learner


class _NetworkSettings(AgentSettings):
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(min_length=1, max_length=8)
    lr: float = Field(gt=0, le=1)
    batch_size: int = Field(ge=2, le=2**20)
    optimizer: Literal["adam", "soap"] = "adam"

    @property
    def hidden_sizes(self) -> tuple[int, ...]:
        return self.hidden

    @property
    def minibatch_rows(self) -> int:
        return min(self.batch_size, self.gathered_rows)


class PPOSettings(_NetworkSettings):
    learner_class = "ludometer.agents.learners.ppo:PPOLearner"
    regularised_class: ClassVar[str] = "ludometer.agents.learners.regularised:RegularisedPPO"
    central_class: ClassVar[str] = "ludometer.agents.learners.central:CentralPPO"
    trained_networks = 2

    name: Literal["ppo"]
    epochs: int = Field(ge=1, le=100)
    gae_lambda: Share
    clip_range: float = Field(gt=0, le=10)
    entropy: float = Field(ge=0, le=10)
    entropy_final: float = Field(ge=0, le=10)
    greedy: bool
    whole_games: bool
    magnet: float | None = Field(None, ge=0, le=10)
    magnet_span: Share = 0.2
    critic: Literal["own", "central"] = "own"
    draws: int = Field(1, ge=1, le=1000)
    parts: int = Field(1, ge=1, le=4096)
    bfloat16: bool = False

    @model_validator(mode="after")
    def _one_variant(self) -> Self:
        if self.central and self.regularised:
            raise ValueError(
                "a central critic has no magnet. Set agent.magnet=null or agent.critic=own."
            )
        return self

    @property
    def plays_whole_games(self) -> bool:
        return self.whole_games

    @property
    def regularised(self) -> bool:
        return self.whole_games and self.magnet is not None

    @property
    def central(self) -> bool:
        return self.critic == "central"

    @property
    def gathered_rows(self) -> int:
        # One part is played while the last is learnt from.
        parts = min(self.parts, self.n_steps) if self.central else 1
        return self.steps_per_iteration * min(parts, 2) // parts

    @property
    def drawn_states(self) -> int:
        return self.envs * self.draws * self.central

    @property
    def can_imitate(self) -> bool:
        return not self.regularised

    def against_fixed_play(self) -> Self:
        """Nothing can circle here, and a magnet would only slow the way to a best response."""
        no_pull = {"magnet": 0.0, "magnet_span": 0.0}
        return self.model_copy(update=no_pull) if self.regularised else self

    def make(self, arena: "Arena") -> "Learner":
        if not (self.regularised or self.central):
            return super().make(arena)
        variant = self.central_class if self.central else self.regularised_class
        learner: Learner = resolve_name(variant)(arena, self)
        return learner


class DQNSettings(_NetworkSettings):
    learner_class = "ludometer.agents.learners.dqn:DQNLearner"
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


class TDSettings(_NetworkSettings):
    learner_class = "ludometer.agents.learners.td:TDLearner"
    needs_perfect_information = True

    name: Literal["td"]
    draws: int = Field(ge=1, le=1000)
    bfloat16: bool = False
    epsilon: Share
    epsilon_final: Share

    @property
    def gathered_rows(self) -> int:
        return self.envs

    @property
    def drawn_states(self) -> int:
        return self.envs * self.draws


class CustomSettings(AgentSettings):
    """`path` names the user's class. From Python it may be the class itself."""

    learner_class = "ludometer.agents.learners.custom:make_learner"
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
        learner: Learner = resolve_name(self.learner_class)(arena, self.learner, self.args)
        return learner


AnyAgent = Annotated[
    PPOSettings | DQNSettings | TDSettings | CustomSettings, Field(discriminator="name")
]
