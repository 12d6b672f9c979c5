"""Validated, immutable settings: the base of built-in games and of every command's config."""

from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator
from pydantic_core import ErrorDetails

from ludometer.errors import InputError, unknown


class Settings(BaseModel):
    """Declare fields with `pydantic.Field` limits. Bad or unknown ones raise `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(" ".join(self._explain(e) for e in error.errors())) from None

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_switch_for_number(cls, value: Any, info: ValidationInfo) -> Any:
        # Python would read `ranks=true` as 1.
        field = cls.model_fields[str(info.field_name)]
        if isinstance(value, bool) and field.annotation in (int, float, int | None):
            raise ValueError(f"{info.field_name}={value} is not valid: it should be a number.")
        return value

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        key = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            return str(unknown("key", key, cls.model_fields))
        if error["type"] == "value_error":
            return str(error["ctx"]["error"])
        if error["type"] == "missing":
            return f"{key} needs a value."
        return f"{key}={error['input']!r} is not valid: {error['msg'].replace('Input', 'it', 1)}."
