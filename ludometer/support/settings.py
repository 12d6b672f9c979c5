"""Validated, immutable settings: the base of built-in games and of every command's config."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from ludometer.support.errors import InputError, UnknownKeyError, unknown

Share = Annotated[float, Field(ge=0, le=1)]
Device = Literal["auto", "cpu", "cuda"]


class Settings(BaseModel):
    """Declare fields with `pydantic.Field` limits. Bad or unknown ones raise `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            message = " ".join(self._explain(e) for e in error.errors())
            keys = [str(e["loc"][-1]) for e in error.errors() if e["type"] == "extra_forbidden"]
            raise (UnknownKeyError(message, keys[0]) if keys else InputError(message)) from None

    @model_validator(mode="before")
    @classmethod
    def _refuse_switch_for_number(cls, values: Any) -> Any:
        # Python would read `ranks=true` as 1.
        for name, field in cls.model_fields.items() if isinstance(values, dict) else ():
            if isinstance(values.get(name), bool) and field.annotation in (int, float, int | None):
                raise ValueError(f"{name}={values[name]} is not valid: it should be a number.")
        return values

    @classmethod
    def _explain(cls, error: ErrorDetails) -> str:
        key = ".".join(map(str, error["loc"]))
        if error["type"] == "extra_forbidden":
            return str(unknown("key", key, cls.model_fields))
        if error["type"] == "value_error":
            message, section = str(error["ctx"]["error"]), key.partition(".")[0]
            return message if section in message else f"{section}: {message}"
        if error["type"] == "missing":
            return f"{key} needs a value."
        return f"{key}={error['input']!r} is not valid: {error['msg'].replace('Input', 'it', 1)}."
