"""`game=custom`: a user's own class, from a file or an importable module."""

import hashlib
import importlib.util
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import Field

from ludometer.envs.contract import crash
from ludometer.envs.registry import Identity
from ludometer.errors import InputError, unknown
from ludometer.settings import Settings

# Bound once, so that the solver's inner loop calls the user's methods directly.
_METHODS = ("mover", "chances", "actions", "step", "outcome", "observe")


class _CustomSettings(Settings):
    path: str
    args: dict[str, Any] = Field(default_factory=dict)


class CustomGame:
    """The user's game, with a record of where it came from. Loading it runs the user's code."""

    def __init__(self, **values: Any) -> None:
        settings = _CustomSettings(**values)
        source, _, name = settings.path.rpartition(":")
        if not source or not name.isidentifier():
            raise InputError(f"game.path={settings.path} needs a class, as in pig.py:Pig.")
        module = _load(source)
        if not callable(getattr(module, name, None)):
            classes = [key for key, value in vars(module).items() if isinstance(value, type)]
            raise unknown(f"class in {source}", name, classes)
        try:
            self._rules = getattr(module, name)(**settings.args)
        except Exception as error:
            raise InputError(f"cannot make {name} with {settings.args}: {crash(error)}.") from error
        vars(self).update({m: getattr(self._rules, m) for m in _METHODS if hasattr(self._rules, m)})
        digest = hashlib.sha256(Path(module.__file__).read_bytes() if module.__file__ else b"")
        self._identity = Identity(
            "custom",
            settings.model_dump(mode="json"),
            digest.hexdigest()[:12],
            getattr(self._rules, "layout_version", 1),
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._rules, name)


def _load(source: str) -> ModuleType:
    path = Path(source).expanduser()
    if source.endswith(".py") and not path.is_file():
        raise InputError(f"there is no file {path}. Check game.path.")
    try:
        return _run_file(path.resolve()) if source.endswith(".py") else import_module(source)
    except Exception as error:
        raise InputError(f"cannot load {source}: {crash(error)}.") from error


def _run_file(path: Path) -> ModuleType:
    # A private name, so that a game in `random.py` cannot replace the real module.
    spec = importlib.util.spec_from_file_location(f"_ludometer_game_{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the file's neighbours
    # From the source, as cached bytecode can miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    return module
