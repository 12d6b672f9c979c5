"""Interrupting a rule that never returns, at no cost to the millions of calls that do.

A thread looks at every stack once a second. A call of a rule that it keeps finding is stalled.
"""

import ctypes
import os
import signal
import sys
import threading
import time
from traceback import walk_stack
from types import FrameType

from ludometer.support.errors import InputError

_VARIABLE = "LUDOMETER_RULE_SECONDS"
_DEFAULT_SECONDS = 20
_LOOKS = 20
_THREAD_NAME = "ludometer-stalls"
# The modules that call rules and report what they raise. Nothing else that they call is slow.
_CALLERS = (
    "ludometer.envs.validation.",
    *(
        f"ludometer.envs.engines.{name}"
        for name in ("endless", "expansion", "lookalikes", "loop", "sizing")
    ),
    "ludometer.oracle.hidden.limit",
    "ludometer.oracle.proof.states",
)
_DEBUGGERS = ("bdb", "pydevd", "_pydevd")
# Ignored by default and hardly used, so it can wake a rule that sleeps or waits for input.
_WAKE = getattr(signal, "SIGURG", None)


class Stalled(BaseException):
    """Raised inside the rule. It is no `Exception`, so that the rule's own handlers let it pass."""

    def __str__(self) -> str:
        return f"has not returned after {patience():g} s. If it needs longer, set {_VARIABLE}"


def patience() -> float:
    """The seconds that one call of a rule may take."""
    text = os.environ.get(_VARIABLE) or str(_DEFAULT_SECONDS)
    if not (text.replace(".", "", 1).isdecimal() and float(text) > 0):
        raise InputError(f"{_VARIABLE} is {text!r}. Give a number of seconds above 0.")
    return float(text)


def is_rule(frame: FrameType) -> bool:
    """Whether a frame below one of `_CALLERS` is the game's code, and not more of theirs."""
    return not _module(frame).startswith(_CALLERS)


def watch_for_stalls() -> None:
    """From now on, raise `Stalled` in any rule that outlasts our patience."""
    seconds = patience()
    in_main_thread = threading.current_thread() is threading.main_thread()
    if _WAKE and in_main_thread and signal.getsignal(_WAKE) == signal.SIG_DFL:
        signal.signal(_WAKE, _wake)
    name = f"{_THREAD_NAME}-{seconds}"
    if all(thread.name != name for thread in threading.enumerate()):
        threading.Thread(target=_watch, args=[seconds], name=name, daemon=True).start()


def _watch(seconds: float) -> None:
    setting = os.environ.get(_VARIABLE)
    # Counting looks, not seconds, forgives a process that was suspended.
    looks: dict[FrameType, int] = {}
    while os.environ.get(_VARIABLE) == setting:
        calls = _calls_in_progress()
        looks = {call: looks.get(call, -1) + 1 for call in calls}
        for call in [call for call, count in looks.items() if count >= _LOOKS]:
            _interrupt(calls[call])
            del looks[call]
        time.sleep(min(seconds / _LOOKS, 3600))


def _calls_in_progress() -> dict[FrameType, int]:
    """The frame of each rule that is running, with its thread."""
    calls = {}
    for thread, innermost in sys._current_frames().items():
        if thread == threading.get_ident():
            continue
        inner = None
        for frame, _ in walk_stack(innermost):
            if _module(frame).startswith(_DEBUGGERS):
                break
            if not is_rule(frame):
                if inner:
                    calls[inner] = thread
                break
            inner = frame
    return calls


def _interrupt(thread: int) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Stalled))
    if _WAKE and thread == threading.main_thread().ident and signal.getsignal(_WAKE) is _wake:
        signal.pthread_kill(thread, _WAKE)


def _wake(number: int, frame: FrameType | None) -> None:
    """Running any Python at all lets the pending exception be raised."""


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
