"""`game=custom`: a user's own class, from a file or an importable module."""

from contextlib import suppress
from functools import cached_property
from inspect import signature
from math import inf
from typing import Any

from pydantic import Field

from ludometer.envs.registry import Identity, as_game, rules_digest
from ludometer.storage.migrations import source_digest
from ludometer.support.errors import InputError
from ludometer.support.settings import Settings
from ludometer.support.user_code import anchored, crash, load_member

# Bound once, so that the solver's inner loop reaches the user's own members directly.
_BOUND = ("roles", "num_actions", "mover", "chances", "actions", "step", "outcome", "observe")


class _CustomSettings(Settings):
    path: str
    args: dict[str, Any] = Field(default_factory=dict)


class CustomGame:
    """The user's game, with a record of where it came from. Loading it runs the user's code."""

    def __init__(self, **values: Any) -> None:
        settings = _CustomSettings(**values)
        rules = load_member(settings.path, "game.path", "pig.py:Pig")
        name = settings.path.rpartition(":")[2]
        try:
            made = rules(**settings.args)
        except (Exception, SystemExit) as error:
            cause = crash(error, rules)
            raise InputError(f"cannot make {name} with {settings.args}: {cause}.") from error
        self._rules = as_game(made)
        vars(self).update({m: getattr(self._rules, m) for m in _BOUND if hasattr(self._rules, m)})
        self._origin = {"path": anchored(settings.path), "args": settings.args}
        self._settings = settings.model_dump(mode="json")
        self._source_digest = source_digest(settings.path)
        # So that a sweep can put a run that left an argument out in its place.
        self._numeric_defaults: dict[str, float] = {}
        with suppress(ValueError):  # a class that is partly written in C may have no signature
            self._numeric_defaults = {
                name: parameter.default
                for name, parameter in signature(rules).parameters.items()
                if type(parameter.default) in (int, float) and abs(parameter.default) < inf
            }

    @cached_property
    def _identity(self) -> Identity:
        """It plays the rules, and so waits until they have been checked."""
        layout = getattr(self._rules, "layout_version", 1)
        digest = rules_digest(self._rules)
        return Identity("custom", self._settings, digest, layout)

    def __reduce__(self) -> tuple[Any, ...]:
        return _load_again, (self._origin, self._identity)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._rules, name)


def _load_again(origin: dict[str, Any], identity: Identity) -> CustomGame:
    game = CustomGame(**origin)
    if game._identity.rules_version != identity.rules_version:
        raise InputError(f"{origin['path']} has been edited since this game was made from it.")
    game._identity = identity
    return game
