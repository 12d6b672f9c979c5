"""A reported number, with its uncertainty and its method."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

Method = Literal["exact", "sampled", "oracle-adjusted", "fitted"]

# Every interval is a central 95% one.
TAILS = (0.025, 0.975)
Z95 = 1.959963984540054


@dataclass(frozen=True)
class Figure:
    """A value and its 95% interval. What is undefined is `None`, never a figure of NaN."""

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
