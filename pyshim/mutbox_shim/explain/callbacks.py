"""Notes the calls that a watched function makes to the callables and objects that it was given.

Such a call counts only if a test could listen to it. Any other may well be a step toward the same result.
"""

from __future__ import annotations

import functools
import io
import os
import re
from collections import Counter, deque
from collections.abc import Iterable
from types import BuiltinMethodType, FunctionType, MethodType
from typing import Any

from mutbox_shim.explain.effects import spell_call
from mutbox_shim.explain.facts import MAX_FACTS, Facts, facts_of

TEST_FILE = re.compile(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")
# These methods send data to a place that no fact shows, such as a file, a socket or a database.
SENDING = frozenset({"write", "writelines", "send", "sendall", "sendto", "execute", "executemany", "commit", "close"})
SENDERS = frozenset({"_io", "_socket", "socket", "ssl", "sqlite3"})
CONTAINERS = (list, set, dict, deque)

_project = os.getcwd() + os.sep


class Recorder:
    """Takes the calls that one call of the function makes."""

    def __init__(self, function: FunctionType, given: Iterable[object], effects: list[str]) -> None:
        self.passed: Facts = {}
        self._code, self._given, self._effects = function.__code__, list(given), effects
        self._counts: Counter[str] = Counter()

    def listens_to(self, callee: Any) -> bool:
        if any(callee is each for each in self._given):
            return True
        if type(callee) is not BuiltinMethodType or type(callee.__self__) not in CONTAINERS:
            return _sends(callee) or _is_from_tests(callee, self._code.co_filename)
        # A function that does not name such a method as `events.append` got it from elsewhere.
        return callee.__name__ not in self._code.co_names and callee.__name__ in ("append", "add", "extend", "update")

    def note(self, name: str, arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
        self._effects.append(spell_call(name, arguments, named))
        self._counts[name] += 1
        call = name if self._counts[name] == 1 else f"{name}#{self._counts[name]}"
        if len(self.passed) < MAX_FACTS:
            roots = {f"{call}.args[{index}]": value for index, value in enumerate(arguments)}
            self.passed |= facts_of(roots | {f"{call}.{key}": value for key, value in named.items()})


# Each call that is under way has one here.
recorders: list[Recorder] = []


def noting(callee: Any) -> Any:
    """The watched function passes whatever it is about to call through this."""
    listening = [recorder for recorder in recorders if recorder.listens_to(callee)]
    if not listening:
        return callee

    def call(*arguments: Any, **named: Any) -> Any:
        for recorder in listening:
            recorder.note(_name_of(callee), arguments, named)
        return callee(*arguments, **named)

    return call


def _name_of(callee: Any) -> str:
    name = (
        getattr(callee, "__name__", "") if type(callee) in (FunctionType, MethodType, BuiltinMethodType, type) else ""
    )
    return name if name.isidentifier() else "callback"


def _sends(callee: Any) -> bool:
    if type(callee) not in (MethodType, BuiltinMethodType) or getattr(callee, "__name__", "") not in SENDING:
        return False
    kind = type(callee.__self__)
    return kind.__module__ in SENDERS and kind not in (io.StringIO, io.BytesIO)


def _is_from_tests(callee: Any, own_file: str) -> bool:
    kind = type(callee)
    if kind is functools.partial:
        return _is_from_tests(callee.func, own_file)
    if kind is MethodType:
        return _is_from_tests(callee.__func__, own_file)
    if any(base.__module__ in ("unittest.mock", "mock.mock") for base in kind.__mro__):
        return True
    function = callee if kind is FunctionType else vars(kind).get("__call__")
    if type(function) is not FunctionType:
        return False
    file = function.__code__.co_filename
    return file != own_file and "site-packages" not in file and bool(TEST_FILE.search(file.removeprefix(_project)))
