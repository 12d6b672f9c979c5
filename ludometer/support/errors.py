"""The errors that a user can cause and fix. Commands print them and exit with status 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause and the fix, and has a line for each argument."""

    @property
    def lines(self) -> list[str]:
        return [str(line) for line in self.args] or [""]

    def __str__(self) -> str:
        return "\n".join(self.lines)


class UnknownKeyError(InputError, TypeError):
    """A setting that does not exist. Libraries that probe for arguments expect a `TypeError`."""

    def __init__(self, message: str, key: str = "") -> None:
        super().__init__(message)
        self.key = key


class IllegalActionError(InputError):
    """An action that the rules do not allow in its position."""


class RulesError(InputError):
    """A game that breaks the `Game` contract."""


class HiddenInformationError(InputError):
    """A learner that needs the whole position, in a game that hides some of it."""


class SkippedError(InputError):
    """A job that its sweep passes over, and that has not failed."""


class NoOracleError(InputError):
    """A game that cannot be solved soundly. The message says why."""


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the likely intended one."""
    choices = list(known)
    close = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    offer = f"Choose from: {', '.join(choices)}" if choices else "There are none"
    return InputError(f"unknown {kind} {name!r}.{hint} {offer}.")
