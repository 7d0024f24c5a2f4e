"""Logs how a test's own call ends, if it has led to a private function. A test can check only that."""

from __future__ import annotations

import functools
import inspect
import os
import sys
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from mutbox_shim import audit
from mutbox_shim.explain import closures, effects
from mutbox_shim.explain.callbacks import TEST_FILE
from mutbox_shim.explain.facts import OPAQUE, Limits, brief, facts_of
from mutbox_shim.explain.log import append, start_record
from mutbox_shim.explain.seeds import RESUMABLE

CALLER = "caller"
# A public call mostly gives more than a helper does.
LIMITS = Limits(1500, 10)

_project = os.getcwd() + os.sep
# These callers have opened a file for writing. They may do so before the private function is called.
_writers: set[CodeType] = set()


@functools.cache
def listen() -> None:
    audit.listen({"open"}, _note_writer)


def _note_writer(_event: str, arguments: tuple[Any, ...]) -> None:
    source = audit.source_of_event() if effects.is_for_writing(arguments[1]) else None
    # An import writes only bytecode.
    if source and not source.f_code.co_filename.startswith("<frozen importlib"):
        _writers.update(frame.f_code for frame in _frames_since_test()[-1:])


def follow(log: str, function: FunctionType) -> bool:
    """Is called as a call of the function starts. Returns whether the test's call around it is logged."""
    name = function.__name__
    is_private = (name.startswith("_") and not name.endswith("__")) or "<locals>" in function.__qualname__
    frames = _frames_since_test() if is_private else []
    frame = frames[-1] if frames else None
    if frame is None or frame.f_code.co_flags & RESUMABLE or sys.gettrace() not in (None, _ignore):
        return False
    if frame.f_trace is None:
        record = start_record(log, CALLER)
        if record is None:
            return False
        frame.f_trace, frame.f_trace_lines = _Ending(log, record, frame), False
        sys.settrace(_ignore)
    if isinstance(ending := frame.f_trace, _Ending):
        ending.scopes[function.__code__] = function.__globals__
        ending.scopes.update((each.f_code, each.f_globals) for each in frames)
    return True


def _ignore(*_: object) -> None:
    """Python tells a frame's own tracer of events only while there is one for new frames too."""


def _frames_since_test() -> list[FrameType]:
    """The project's calls that are under way. The last is the one that a test has made."""
    frame: FrameType | None = sys._getframe()
    frames: list[FrameType] = []
    while frame:
        file = frame.f_code.co_filename
        if file.startswith(_project) and "-packages/" not in file and frame.f_globals.get("__package__") != __package__:
            if TEST_FILE.search(file.removeprefix(_project)):
                return frames
            if not frame.f_code.co_flags & inspect.CO_OPTIMIZED:  # a module is being imported
                return []
            frames.append(frame)
        frame = frame.f_back
    return []


class _Ending:
    def __init__(self, log: str, record: dict[str, object], frame: FrameType) -> None:
        self._log, self._record = log, record | {"call": frame.f_code.co_name}
        arguments = inspect.getargvalues(frame)
        names = filter(None, (*arguments.args, arguments.varargs, arguments.keywords))
        self._given = {name: arguments.locals.get(name) for name in names}
        # The private function and those that have led to it, each with the variables of its module.
        self.scopes: dict[CodeType, dict[str, Any]] = {}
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
            facts = facts_of(outcome | self._given | self._named_variables(), LIMITS)
            if frame.f_code in _writers:
                facts["<file>"] = OPAQUE
            ending = {"gave": brief(argument), "facts": list(facts.items()), "effects": self._heard}
            append(self._log, self._record | ending)
        return self

    def _named_variables(self) -> dict[str, object]:
        return {
            f"{scope.get('__name__')}.{name}": scope[name]
            for code, scope in self.scopes.items()
            for name in sorted(closures.names_in(code) & scope.keys())
            if _is_data(scope[name])
        }


def _is_data(value: object) -> bool:
    """Functions have __get__, and so do the memos around them."""
    return not (issubclass(type(value), (ModuleType, type)) or hasattr(type(value), "__get__"))
