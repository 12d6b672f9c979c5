"""Training's settings and their limits. The defaults, with their meanings, are in conf/."""

from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, field_validator

from ludometer.agents.learners.settings import AnyAgent
from ludometer.envs.prepared import PreparedGame
from ludometer.measure.matches import GAME_LIMIT
from ludometer.support.settings import Device, Settings, Share


class ProtocolSettings(Settings):
    imitation_scale: float = Field(ge=0, le=1000)
    selfplay_scale: float = Field(gt=0, le=1000)
    response_scale: float = Field(ge=0, le=1000)
    keep_selfplay: bool
    noise: Share
    random_starts: Share
    pool: int = Field(ge=0, le=100)
    later_lr_scale: float = Field(gt=0, le=10)


class CurveSettings(Settings):
    points: int = Field(ge=1, le=1000)
    games: int = Field(ge=2, le=GAME_LIMIT)
    plot: bool


class TrainSettings(Settings):
    agent: AnyAgent
    seed: int = Field(ge=0)
    steps: int = Field(ge=1, le=10**12)
    opponents: str | None
    exploit: bool
    games: int = Field(ge=2, le=GAME_LIMIT)
    protocol: ProtocolSettings
    curve: CurveSettings
    device: Device
    threads: Annotated[int, Field(ge=1, le=1024)] | Literal["auto"]
    checkpoint_seconds: float = Field(ge=0)
    start_from: str | None = Field(min_length=1)
    snapshots: bool
    logger: Literal["wandb", "mlflow"] | None

    @field_validator("threads", mode="wrap")
    @classmethod
    def _explain_threads(cls, value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
        """One sentence, where a union would give one for each of its kinds."""
        with suppress(ValidationError):
            if not isinstance(value, bool):
                return validate(value)
        raise ValueError(f"threads={value!r} is not valid: give a number from 1 to 1024, or auto.")

    def curve_opponent(self, prepared: PreparedGame) -> str:
        """The POLICY that the learning curves are against."""
        if prepared.oracle:
            return "oracle"
        return self.opponents or prepared.registration.curve_opponent
