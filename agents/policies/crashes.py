"""An error in a user's learner or network, told by the line of theirs that met it."""

from collections.abc import Iterator
from contextlib import contextmanager
from traceback import walk_tb
from types import FrameType

from ludometer.support.errors import InputError
from ludometer.support.fingerprint.objects import is_library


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
        if not _places(error, owner):
            raise
        raise InputError(f"{doing} failed: {described(error, owner)}.") from error


def described(error: BaseException, owner: type) -> str:
    """The error in one line, with the user's last line on the way to it."""
    return f"{type(error).__name__}: {error}" + "".join(_places(error, owner)[-1:])


def _places(error: BaseException, owner: type) -> list[str]:
    return [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in walk_tb(error.__traceback__)
        if _is_users(frame, owner)
    ]


def _is_users(frame: FrameType, owner: type) -> bool:
    """A learner's own package is the user's, even if it is installed."""
    module, file = str(frame.f_globals.get("__name__")), frame.f_globals.get("__file__")
    package, owners = module.partition(".")[0], owner.__module__.partition(".")[0]
    if package in ("ludometer", "torch"):
        return False
    return package == owners or not is_library(module, file)
