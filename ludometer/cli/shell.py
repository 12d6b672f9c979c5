"""How every command meets the shell: its arguments, errors and exit status."""

import logging
import os
import sys
from collections.abc import Callable

from ludometer.support.errors import InputError
from ludometer.support.terminal import notify, tolerate_any_encoding

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141

Command = Callable[[list[str]], None]


def usage_error(program: str, message: str) -> InputError:
    """The error for arguments that cannot be read."""
    return InputError(f"{message}{'' if message[-1] in '.?' else '.'} See `{program} --help`.")


def run(command: Command, arguments: list[str] | None = None) -> int:
    """Run a command's `main` and return its exit status. Only our own bugs show a traceback."""
    tolerate_any_encoding()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or torch's idle threads spin
    logging.raiseExceptions = False  # or each line that a sweep logs to a closed pipe is reported
    try:
        command(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except InputError as error:
        notify(f"error: {error.lines[0]}", *error.lines[1:])
        return BAD_INPUT
    except KeyboardInterrupt:
        notify("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader has gone, as `head` does. Stop Python from failing again as it flushes.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return PIPE_CLOSED
    return 0
