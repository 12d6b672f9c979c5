"""Loading what a user names as `FILE.py:name` or `package.module:name`. That runs their code."""

import hashlib
import importlib.util
import sys
from importlib import import_module
from pathlib import Path
from traceback import extract_tb
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ludometer.errors import InputError, unknown


def load_member(path: str, key: str, example: str) -> Any:
    """The class or function that the setting `key` names."""
    source, _, name = path.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"{key}={path} needs a class, as in {example}.")
    file = Path(source).expanduser()
    if source.endswith(".py") and not file.is_file():
        raise InputError(f"there is no file {file}. Check {key}.")
    try:
        module = _run_file(file.resolve()) if source.endswith(".py") else import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {source}: {crash(error)}.") from error
    if not callable(member := getattr(module, name, None)):
        own = [
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise unknown(f"class or function in {source}", name, own)
    return member


def anchored(path: str) -> str:
    """`FILE.py:name` as it reads from any folder."""
    source, _, name = path.rpartition(":")
    return f"{Path(source).expanduser().resolve()}:{name}" if source.endswith(".py") else path


def source_digest(path: str) -> str:
    """A short digest of the file that a loaded `FILE.py:name` or `module:name` is in."""
    return _digest(_source(path))


def class_digest(path: str, member: object) -> str:
    """`source_digest`, but a class with no file, as in a notebook, is known by its own code."""
    return _digest(_source(path) or repr(_code_of(member)).encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def _source(path: str) -> bytes:
    source = path.rpartition(":")[0]
    file = source if source.endswith(".py") else getattr(sys.modules.get(source), "__file__", None)
    found = Path(file or "").expanduser()
    return found.read_bytes() if found.is_file() else b""


def _code_of(value: object) -> object:
    """Instructions and constants. File names, lines and addresses differ at each start."""
    match value:
        case type():
            own = (kind for kind in value.__mro__ if kind.__module__ == value.__module__)
            members = (member for kind in own for member in vars(kind).items())
            return [
                _code_of(member)
                for name, member in members
                if name != "__firstlineno__" and not isinstance(member, type)
            ]
        case FunctionType():
            keywords = tuple((value.__kwdefaults__ or {}).values())
            return _code_of((value.__code__, value.__defaults__, keywords))
        case CodeType():
            return value.co_code, value.co_names, _code_of(value.co_consts)
        case tuple():
            return [_code_of(inner) for inner in value]
    return value if isinstance(value, str | int | float) else None


def _run_file(path: Path) -> ModuleType:
    # A private name, so that a game in `random.py` cannot replace the real module.
    spec = importlib.util.spec_from_file_location(f"_ludometer_user_{path.stem}", path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for the file's neighbours
    # From the source, as cached bytecode can miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    # No other process can import it by that name.
    cloudpickle.register_pickle_by_value(module)
    return module


def crash(error: BaseException) -> str:
    """An exception from a user's code in one line, with where it was raised."""
    frames = [] if isinstance(error, SyntaxError) else extract_tb(error.__traceback__)
    # The first frame is ours, and is the only one if the call itself was refused.
    place = f" ({frames[-1].filename}, line {frames[-1].lineno})" if len(frames) > 1 else ""
    return f"{type(error).__name__}: {error}{place}"
