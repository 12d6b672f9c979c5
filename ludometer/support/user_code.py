"""Loading what a user names as `FILE.py:name` or `package.module:name`. That runs their code."""

import importlib.util
import inspect
import re
import sys
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType, ModuleType
from typing import Any

import cloudpickle

from ludometer.support.errors import InputError, unknown
from ludometer.support.fingerprint.digest import fingerprint
from ludometer.support.fingerprint.objects import is_library

_PRIVATE = "_ludometer_user_"
_MODULE_ENDS = (".py", "/__init__.py")
# The folders that we have put on the path, for the neighbours of the files in them.
_folders: list[str] = []
# The user's modules that a loaded file imported, with the state of the files behind each.
_imported: dict[str, dict[Path, tuple[int, int] | None]] = {}


def load_member(path: str, key: str, example: str) -> Any:
    """The class or function that the setting `key` names."""
    source, _, name = path.rpartition(":")
    if not source or not name.isidentifier():
        raise InputError(f"{key}={path} needs a class, as in {example}.")
    module = load_module(source, key)
    if not callable(member := getattr(module, name, None)):
        own = [
            k for k, v in vars(module).items() if getattr(v, "__module__", "") == module.__name__
        ]
        raise unknown(f"class or function in {source}", name, own)
    return member


def load_module(source: str, key: str) -> ModuleType:
    """The file or the importable module that the setting `key` names."""
    file = Path(source).expanduser()
    if source.endswith(".py") and not file.is_file():
        raise InputError(f"there is no file {file}. Check {key}.")
    _forget_stale_imports(file.resolve().parent if source.endswith(".py") else None)
    before = set(sys.modules)
    try:
        return _run_file(file.resolve()) if source.endswith(".py") else import_module(source)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load {source}: {crash(error)}.") from error
    finally:
        watch_imports(before)


def anchored(path: str) -> str:
    """`FILE.py:name` as it reads from any folder."""
    source, _, name = path.rpartition(":")
    return f"{Path(source).expanduser().resolve()}:{name}" if source.endswith(".py") else path


def class_digest(path: str, member: object) -> str:
    """A digest of the code and data of the class or function that `path` named."""
    return fingerprint(member, dir(member))


def _run_file(path: Path) -> ModuleType:
    # A private name, so that a game in `random.py` cannot replace the real module.
    spec = importlib.util.spec_from_file_location(_PRIVATE + path.stem, path)
    assert spec is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    _add_to_path(str(path.parent))
    # From the source, as cached bytecode can miss an edit made within the same second.
    exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    # No other process can import it by that name.
    cloudpickle.register_pickle_by_value(module)
    return module


def _add_to_path(folder: str) -> None:
    """After Python's own folders, but ahead of those of the files that were loaded before."""
    if folder in _folders or folder not in sys.path:
        earlier = [other for other in _folders if other != folder and other in sys.path]
        _folders[:] = [folder, *earlier]
        sys.path[:] = [*(other for other in sys.path if other not in _folders), *_folders]


def watch_imports(before: Set[str]) -> None:
    """Have the user's modules that are new since `before` imported again once they are edited."""
    for name in sys.modules.keys() - before - _imported.keys():
        module = sys.modules[name]
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        is_source = isinstance(file, str) and file.endswith(".py") and not name.startswith(_PRIVATE)
        if file and is_source and not is_library(name, file):
            _imported[name] = {path: _stamp(path) for path in _with_its_tables(Path(file))}


def _forget_stale_imports(folder: Path | None) -> None:
    """Python imports a name once. So a notebook would go on playing rules that were edited, and a
    sweep would give the game in `folder` another game's neighbours of the same name.

    All are forgotten together, as each may hold another's values.
    """
    for name in _imported.keys() - sys.modules.keys():
        del _imported[name]
    stamps = {file: stamp for files in _imported.values() for file, stamp in files.items()}
    edited = any(_stamp(file) != stamp for file, stamp in stamps.items())
    places = (f"{name.replace('.', '/')}{end}" for name in _imported for end in _MODULE_ENDS)
    namesakes = [folder / place for place in places if folder and (folder / place).is_file()]
    if edited or any(file not in stamps for file in namesakes):
        for name in _imported:
            cached = vars(sys.modules.pop(name)).get("__cached__")
            if edited and cached:  # Python's bytecode, which misses an edit within the same second
                with suppress(OSError):
                    Path(cached).unlink()
        _imported.clear()
        importlib.invalidate_caches()


def _with_its_tables(module: Path) -> Iterator[Path]:
    """A module's file, and those that it names beside it, a folder down, or in the working one."""
    yield module
    with suppress(OSError):
        folders = [Path.cwd(), module.parent, *module.parent.glob("*/")]
        names = re.findall(r"([\w-]+\.\w+)[\"']", module.read_text(errors="replace"))
        yield from (path for name in names for f in folders if (path := f / name).is_file())


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        return (status := file.stat()).st_mtime_ns, status.st_size
    return None


@contextmanager
def refusing_exit() -> Iterator[None]:
    """`sys.exit` in a user's code is an error, since its status may say that all went well.

    A launcher that exits on a signal, to be run again later, is let through.
    """
    try:
        yield
    except SystemExit as error:
        scopes = [frame.f_globals for frame, _ in walk_tb(error.__traceback__)]
        caller = [scope for scope in scopes if scope.get("__name__") != "_sitebuiltins"][-1]
        if error.code and is_library(str(caller.get("__name__")), caller.get("__file__")):
            raise
        raise InputError(f"the work was cut short by a call of exit: {crash(error)}.") from error


@contextmanager
def blaming(owner: type, doing: str) -> Iterator[None]:
    """Turn what the user's code raises, `sys.exit` included, into an `InputError`.

    `owner` is the class that is called. An error that meets none of their code is our own bug.
    """
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        if not _users_frames(error, owner):
            raise
        raise InputError(f"{doing} failed: {crash(error, owner)}.") from error


def crash(error: BaseException, owner: type | None = None) -> str:
    """An exception from a user's code in one line, with where it was raised.

    That is never a line of ours that their code called. Given the class that was called, it is the
    user's last line on the way, and not torch's.
    """
    if owner:
        frames = _users_frames(error, owner)
    else:
        # The first frame is ours, and is the only one if the call itself was refused.
        frames = [] if isinstance(error, SyntaxError) else list(walk_tb(error.__traceback__))[1:]
        frames = [place for place in frames if not _is_ours(place[0])] or frames
    place = "".join(_place(frame.f_code.co_filename, line) for frame, line in frames[-1:])
    return f"{type(error).__name__}: {error}{place or (defining_line(owner) if owner else '')}"


def calling_line() -> str:
    """` (FILE, line N)`, for the user's line that led to this call."""
    lines = (
        _place(f.f_code.co_filename, n)
        for f, n in walk_stack(inspect.currentframe())
        if not _is_ours(f)
    )
    return next(lines, "")


def defining_line(member: Any) -> str:
    """` (FILE, line N)`, for a class or a function whose source can be found."""
    with suppress(OSError, TypeError):
        return _place(inspect.getfile(member), inspect.getsourcelines(member)[1])
    return ""


def _place(file: str, line: int) -> str:
    return f" ({file}, line {line})"


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] == "ludometer"


def _users_frames(error: BaseException, owner: type) -> list[tuple[FrameType, int]]:
    return [place for place in walk_tb(error.__traceback__) if _is_users(place[0], owner)]


def _is_users(frame: FrameType, owner: type) -> bool:
    """A learner's own package is the user's, even if it is installed."""
    module, file = str(frame.f_globals.get("__name__")), frame.f_globals.get("__file__")
    package, owners = module.partition(".")[0], owner.__module__.partition(".")[0]
    if package in ("ludometer", "torch"):
        return False
    return package == owners or not is_library(module, file)
