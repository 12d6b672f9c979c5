"""Measure how much of a game is skill and how much is luck.

The names in `__all__` are public. They load on first use, so importing the package is instant.
"""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ludometer.agents.external import OracleCallback
    from ludometer.agents.loading import load_policy
    from ludometer.agents.vec_env import sb3_vec_env
    from ludometer.analysis.skill import evaluate, solve
    from ludometer.batch import Batch
    from ludometer.envs.registry import make_game
    from ludometer.errors import InputError
    from ludometer.figure import Figure
    from ludometer.game import CHANCE, OVER, Game
    from ludometer.oracle.aliasing import check_game
    from ludometer.policy import Decisions, Policy

__all__ = [
    "CHANCE",
    "OVER",
    "Batch",
    "Decisions",
    "Figure",
    "Game",
    "InputError",
    "OracleCallback",
    "Policy",
    "check_game",
    "evaluate",
    "load_policy",
    "make_game",
    "sb3_vec_env",
    "solve",
]

_HOMES = {
    "CHANCE": "game",
    "OVER": "game",
    "Batch": "batch",
    "Decisions": "policy",
    "Figure": "figure",
    "Game": "game",
    "InputError": "errors",
    "OracleCallback": "agents.external",
    "Policy": "policy",
    "check_game": "oracle.aliasing",
    "evaluate": "analysis.skill",
    "load_policy": "agents.loading",
    "make_game": "envs.registry",
    "sb3_vec_env": "agents.vec_env",
    "solve": "analysis.skill",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return resolve_name(f"{__name__}.{_HOMES[name]}:{name}")


def __dir__() -> list[str]:
    return list(__all__)
