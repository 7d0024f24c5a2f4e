"""Lets a search go on after a varied call has ended its process, or has hung where no signal handler can stop it."""

from __future__ import annotations

import mmap
import os
import signal
import struct
import traceback
import warnings
from collections.abc import Callable

MAX_RESTARTS = 5
# A call that keeps the processor for so long is inside C code, such as that which works out a huge power.
FATAL_SECONDS = 1.5

_NUMBER = struct.Struct("q")
# The parent process reads here which call was under way.
_running = mmap.mmap(-1, _NUMBER.size)
_fatal: set[int] = set()
_is_child = False


def supervise(search: Callable[[], None]) -> None:
    """Runs the search in a child process, and starts it again without the call that has ended that."""
    global _is_child
    for _ in range(1 + MAX_RESTARTS):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of threads that the tests have left
                child = os.fork()
        except (OSError, RuntimeError):  # early releases of Python 3.12 do not fork once they are about to exit
            return search()
        if not child:
            _is_child = True
            signal.signal(signal.SIGVTALRM, signal.SIG_DFL)
            try:
                search()
            except BaseException:
                traceback.print_exc()
            leave()
            os._exit(0)
        os.waitpid(child, 0)
        [call] = _NUMBER.unpack(_running)
        if not call:
            break
        _fatal.add(call)
    return None


def enter(call: object) -> bool:
    """Returns False for a call that has ended a process."""
    if hash(call) in _fatal:
        return False
    _NUMBER.pack_into(_running, 0, hash(call))
    signal.setitimer(signal.ITIMER_VIRTUAL, FATAL_SECONDS * _is_child)
    return True


def leave() -> None:
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    _NUMBER.pack_into(_running, 0, 0)
