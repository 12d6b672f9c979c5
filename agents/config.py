"""Training's settings and their limits. The defaults, with their meanings, are in conf/."""

from typing import Annotated, Literal

from pydantic import Field

from ludometer.analysis.matches import GAME_LIMIT
from ludometer.settings import Settings

Device = Literal["auto", "cpu", "cuda"]
Share = Annotated[float, Field(ge=0, le=1)]


class LearnerSettings(Settings):
    envs: int = Field(ge=2, le=65_536)
    hidden: tuple[Annotated[int, Field(ge=1, le=8192)], ...] = Field(min_length=1, max_length=8)
    lr: float = Field(gt=0, le=1)
    n_steps: int = Field(ge=1, le=4096)
    batch_size: int = Field(ge=2, le=2**20)


class PPOSettings(LearnerSettings):
    name: Literal["ppo"]
    epochs: int = Field(ge=1, le=100)
    gae_lambda: Share
    clip_range: float = Field(gt=0, le=10)
    entropy: float = Field(ge=0, le=10)
    entropy_final: float = Field(ge=0, le=10)
    greedy: bool
    whole_games: bool


class DQNSettings(LearnerSettings):
    name: Literal["dqn"]
    updates: int = Field(ge=1, le=10_000)
    buffer_size: int = Field(ge=1)
    target_interval: int = Field(ge=1)
    advantage_scale: float = Field(gt=0, le=100)
    lookahead: int = Field(ge=1, le=1000)
    epsilon: Share
    epsilon_final: Share


class TDSettings(LearnerSettings):
    name: Literal["td"]
    draws: int = Field(ge=1, le=1000)
    epsilon: Share
    epsilon_final: Share


class ProtocolSettings(Settings):
    imitation_scale: float = Field(ge=0, le=1000)
    selfplay_scale: float = Field(gt=0, le=1000)
    noise: Share
    random_starts: Share
    pool: int = Field(ge=0, le=100)
    later_lr_scale: float = Field(gt=0, le=10)


class CurveSettings(Settings):
    points: int = Field(ge=1, le=1000)
    games: int = Field(ge=2, le=GAME_LIMIT)


class TrainSettings(Settings):
    agent: PPOSettings | DQNSettings | TDSettings = Field(discriminator="name")
    seed: int = Field(ge=0)
    steps: int = Field(ge=1, le=10**12)
    opponents: str | None
    exploit: bool
    games: int = Field(ge=2, le=GAME_LIMIT)
    protocol: ProtocolSettings
    curve: CurveSettings
    device: Device
    threads: int = Field(ge=1, le=1024)
    checkpoint_seconds: float = Field(ge=0)
