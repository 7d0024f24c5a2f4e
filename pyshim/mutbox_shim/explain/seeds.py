"""Collects, as the tests run, the calls that lead to some functions: those that the tests make, and direct ones."""

from __future__ import annotations

import contextlib
import dis
import functools
import gc
import inspect
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any

from mutbox_shim.explain import closures
from mutbox_shim.explain.origins import MAX_OBJECTS, Call, Origins
from mutbox_shim.explain.scenario import Scenario, callee_of, texture_of

MAX_SEEDS = 1500
MAX_OF_ONE_TEXTURE = 40
# A helper is called far more often than the public functions that lead to it, and must leave room for those.
MAX_INNER_SEEDS = 100
# Only so many calls of each function are looked at: those that the tests make, and those that the project does.
MAX_CALLS = 3000
MAX_INNER_CALLS = 1000
# Looking for the closure that a frame belongs to goes through all objects.
MAX_LOOKUPS = 8
# Resuming one of these looks like a call.
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# A file, and the first line of a function in it that is in no other.
Place = tuple[str, int]

_thread_id = threading.get_ident


class Pool:
    """Holds scenarios in their order, and not too many that are alike."""

    def __init__(self) -> None:
        self.scenarios: dict[Scenario, None] = {}
        self._textures: Counter[str] = Counter()

    def add(self, scenario: Scenario | None) -> bool:
        """Returns whether it has taken the scenario."""
        if scenario and len(self.scenarios) < MAX_SEEDS and scenario not in self.scenarios:
            self._textures[texture := texture_of(scenario)] += 1
            if self._textures[texture] <= MAX_OF_ONE_TEXTURE:
                self.scenarios[scenario] = None
                return True
        return False


class Functions:
    """Finds the function that a frame runs."""

    def __init__(self) -> None:
        self._by_code: dict[int, list[FunctionType]] = defaultdict(list)
        self._lookups: Counter[int] = Counter()

    def add(self, function: FunctionType) -> None:
        self._by_code[id(function.__code__)].append(function)

    def running_in(self, code: CodeType, values: dict[str, Any]) -> FunctionType | None:
        """Closures share their code, so they are told apart by what they hold."""
        known = self._by_code[id(code)]
        found = next((each for each in reversed(known) if _holds_the_same(each, values)), None)
        if found or self._lookups[id(code)] == MAX_LOOKUPS:
            return found
        self._lookups[id(code)] += 1
        known[:] = [each for each in gc.get_referrers(code) if type(each) is FunctionType and each.__code__ is code]
        return next((each for each in known if _holds_the_same(each, values)), None)


def _holds_the_same(function: FunctionType, values: dict[str, Any]) -> bool:
    return all(values.get(name, held) is held for name, held in closures.variables_of(function).items())


class Seeds:
    def __init__(
        self,
        is_test: Callable[[str], bool],
        is_ours: Callable[[str], bool],
        place_of: Callable[[str, int], Place | None],
    ) -> None:
        """Each takes the name of a file. place_of also takes a line, and gives the wanted function around that."""
        self._is_test, self._is_ours = functools.cache(is_test), functools.cache(is_ours)
        self._place_of = functools.cache(place_of)
        self.found: dict[Place, Pool] = defaultdict(Pool)
        # All calls that the tests make, wherever they lead.
        self.entries = Pool()
        self.entered: set[str] = set()
        self.origins = Origins(self._is_ours)
        # It is told of each call that a test makes, before that starts.
        self.on_entry: Callable[[], None] = lambda: None
        self._functions = Functions()
        self._calls: Counter[tuple[int, bool]] = Counter()
        # The call from a test that is under way, and the wanted functions that it has reached.
        self._entry: tuple[FrameType, Call | None] | None = None
        self._reached: set[Place] = set()
        self._inner_seeds: Counter[Place] = Counter()
        self._started: dict[int, tuple[FrameType, Call | None]] = {}
        self._thread: int | None = None

    def watch(self) -> None:
        self._thread = _thread_id()
        sys.addaudithook(self._watch_again)
        sys.setprofile(self._profile)

    def stop(self) -> None:
        self._thread = None
        sys.setprofile(None)

    def _watch_again(self, event: str, _arguments: object) -> None:
        """Python drops a profiler that fails, as any does when a test overflows the stack. Audit hooks stay."""
        if self._thread and sys.getprofile() is None and event != "sys.setprofile" and _thread_id() == self._thread:
            self._entry = None
            sys.setprofile(self._profile)

    def _profile(self, frame: FrameType, event: str, result: object) -> None:
        if event == "call":
            # To read a frame's code is slow, as the audit hooks hear of it.
            if type(file := frame.f_globals.get("__file__")) is str and self._is_ours(file):
                self._enter(frame)
        elif event == "return" and self._entry and frame is self._entry[0]:
            call, self._entry, code = self._entry[1], None, frame.f_code
            if call and not code.co_flags & RESUMABLE and dis.opname[code.co_code[frame.f_lasti]].startswith("RETURN"):
                self._note_result(call, result)

    def _enter(self, frame: FrameType) -> None:
        code = frame.f_code
        # Of the methods that are generated, as for a data class, only the constructor is of use.
        if code.co_filename.startswith("<") and code.co_name != "__init__":
            return
        is_entry = self._entry is None and not self._is_test(code.co_filename)
        place = self._place_of(code.co_filename, code.co_firstlineno) if code.co_flags & inspect.CO_NEWLOCALS else None
        if not (is_entry or place or code.co_name == "__init__"):
            return
        is_from_test = is_entry and not self._is_import(frame.f_back)
        if is_from_test:
            self.on_entry()
        call = self._started[id(frame)][1] if id(frame) in self._started else self._start(frame, is_entry=is_from_test)
        if is_entry:
            self._entry = frame, call if is_from_test else None
            self._reached.clear()
        if is_from_test and call:
            self.entries.add(call.scenario)
            self.entered.add(callee_of(call.scenario))
        if place:
            self._note_call(place, call)

    def _is_import(self, caller: FrameType | None) -> bool:
        """The watch starts while the project is being imported, whose own statements would pass for those of a test."""
        code = caller and caller.f_code
        is_outside_functions = code and not code.co_flags & inspect.CO_OPTIMIZED
        return bool(
            code and is_outside_functions and self._is_ours(code.co_filename) and not self._is_test(code.co_filename)
        )

    def _start(self, frame: FrameType, *, is_entry: bool) -> Call | None:
        code, call = frame.f_code, None
        self._calls[id(code), is_entry] += 1
        has_room = self._calls[id(code), is_entry] <= (MAX_CALLS if is_entry else MAX_INNER_CALLS)
        if has_room and code.co_flags & inspect.CO_NEWLOCALS and not code.co_flags & inspect.CO_ASYNC_GENERATOR:
            # A value that cannot be looked at must not fail the test.
            with contextlib.suppress(Exception):
                values = dict(frame.f_locals)
                if not code.co_name.startswith("<") and (function := self._functions.running_in(code, values)):
                    call = self.origins.call_of(function, values, is_entry=is_entry)
        if has_room and code.co_flags & RESUMABLE and len(self._started) < MAX_OBJECTS:
            self._started[id(frame)] = frame, call
            if call and is_entry:
                self._note_result(call, None)
        return call

    def _note_result(self, call: Call, result: object) -> None:
        with contextlib.suppress(Exception):
            self.origins.note_result(call, result)
        if type(result) is FunctionType:
            self._functions.add(result)

    def _note_call(self, place: Place, call: Call | None) -> None:
        """Keeps the test's own call that has led to a wanted function, and the direct call of that function."""
        pool = self.found[place]
        if self._entry and self._entry[1] and place not in self._reached:
            self._reached.add(place)
            pool.add(self._entry[1].scenario)
        if call and self._inner_seeds[place] < MAX_INNER_SEEDS:
            self._inner_seeds[place] += pool.add(call.scenario)
