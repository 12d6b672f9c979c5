"""A reported number, with its uncertainty and its method."""

from dataclasses import dataclass
from math import isfinite
from typing import Any, Literal, NoReturn

Method = Literal["exact", "sampled", "oracle-adjusted", "fitted", "bounded", "estimated"]

# Every interval is a central 95% one, except that a `bounded` figure's is a bracket.
TAILS = (0.025, 0.975)
Z95 = 1.959963984540054


@dataclass(frozen=True)
class Figure(dict[str, Any]):
    """A value and its 95% interval. What is undefined is `None`, never a figure of NaN.

    It is also the read-only mapping that result.json holds, so that `json.dumps` takes it.
    """

    value: float
    low: float
    high: float
    method: Method

    def __post_init__(self) -> None:
        for name in ("value", "low", "high"):
            object.__setattr__(self, name, float(getattr(self, name)))
        finite = all(map(isfinite, (self.value, self.low, self.high)))
        if not (finite and self.low <= self.value <= self.high):
            raise ValueError(f"not a finite value inside its interval: {self!r}")
        dict.update(self, vars(self))

    def __float__(self) -> float:
        return self.value

    def __reduce__(self) -> tuple[Any, ...]:
        return Figure, (self.value, self.low, self.high, self.method)

    def _refuse_change(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a Figure cannot be changed")

    __setitem__ = __delitem__ = __ior__ = _refuse_change
    clear = pop = popitem = setdefault = update = _refuse_change

    def __format__(self, spec: str) -> str:
        spec = spec or ".4f"
        if self.method == "exact":
            return f"{self.value:{spec}}"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def exact(value: float) -> Figure:
    """A figure with no sampling error."""
    return Figure(value, value, value, "exact")


def normal(value: float, standard_error: float, method: Method) -> Figure:
    """A figure whose error is normally distributed."""
    return Figure(value, value - Z95 * standard_error, value + Z95 * standard_error, method)
