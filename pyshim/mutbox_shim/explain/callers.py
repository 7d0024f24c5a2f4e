"""Logs how a test's own call ends, if it has led to a private function. A test can check only that."""

from __future__ import annotations

import inspect
import os
import sys
from types import FrameType, FunctionType
from typing import Any

from mutbox_shim.explain import effects
from mutbox_shim.explain.callbacks import TEST_FILE
from mutbox_shim.explain.facts import Limits, brief, facts_of
from mutbox_shim.explain.log import append, start_record
from mutbox_shim.explain.seeds import RESUMABLE

CALLER = "caller"
# A public call mostly gives more than a helper does.
LIMITS = Limits(1500, 10)

_project = os.getcwd() + os.sep


def follow(log: str, function: FunctionType) -> bool:
    """Is called as a call of the function starts. Returns whether the test's call around it is logged."""
    name = function.__name__
    is_private = (name.startswith("_") and not name.endswith("__")) or "<locals>" in function.__qualname__
    frame = _called_by_test() if is_private else None
    if frame is None or frame.f_code.co_flags & RESUMABLE or sys.gettrace() not in (None, _ignore):
        return False
    if frame.f_trace is None:
        record = start_record(log, CALLER)
        if record is None:
            return False
        frame.f_trace, frame.f_trace_lines = _Ending(log, record, frame), False
        sys.settrace(_ignore)
    return True


def _ignore(*_: object) -> None:
    """Python tells a frame's own tracer of events only while there is one for new frames too."""


def _called_by_test() -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    outermost = None
    while frame:
        file = frame.f_code.co_filename
        if file.startswith(_project) and "-packages/" not in file and frame.f_globals.get("__package__") != __package__:
            if TEST_FILE.search(file.removeprefix(_project)):
                return outermost
            if not frame.f_code.co_flags & inspect.CO_OPTIMIZED:  # a module is being imported
                return None
            outermost = frame
        frame = frame.f_back
    return None


class _Ending:
    def __init__(self, log: str, record: dict[str, object], frame: FrameType) -> None:
        self._log, self._record = log, record | {"call": frame.f_code.co_name}
        arguments = inspect.getargvalues(frame)
        self._given = {name: arguments.locals.get(name) for name in arguments.args}
        self._error: BaseException | None = None
        self._heard: list[str] = []
        effects.listeners.append(self._heard)

    def __call__(self, frame: FrameType, event: str, argument: Any) -> _Ending:
        if event == "exception":
            self._error = argument[1]
        elif event == "return":
            effects.listeners[:] = [each for each in effects.listeners if each is not self._heard]
            # A frame that ends with an error seems to return None.
            outcome = {"error": self._error} if argument is None and self._error else {"result": argument}
            facts = facts_of(outcome | self._given, LIMITS)
            ending = {"gave": brief(argument), "facts": list(facts.items()), "effects": self._heard}
            append(self._log, self._record | ending)
        return self
