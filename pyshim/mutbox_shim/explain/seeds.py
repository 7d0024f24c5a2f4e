"""Collects, as the tests run, the calls that lead to some functions: those that the tests make, and direct ones."""

from __future__ import annotations

import contextlib
import functools
import gc
import inspect
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from types import CodeType, FrameType, FunctionType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Node, Scenario, Step, callee_of, shape_of
from mutbox_shim.explain.spelling import UnspeakableError, reference, spell

MAX_SEEDS = 400
MAX_OF_ONE_SHAPE = 40
# A helper is called far more often than the public functions that lead to it, and must leave room for those.
MAX_INNER_SEEDS = 100
# Only so many calls of each function are looked at.
MAX_CALLS = 3000
MAX_STEPS = 6
MAX_OBJECTS = 50_000
# Resuming one of these looks like a call.
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR

# A file, and the first line of a function in it that is in no other.
Place = tuple[str, int]

_thread_id = threading.get_ident


@functools.cache
def function_of(code: CodeType) -> FunctionType | None:
    return next((each for each in gc.get_referrers(code) if type(each) is FunctionType and each.__code__ is code), None)


class Pool:
    """Holds scenarios in their order, and not too many that are alike."""

    def __init__(self) -> None:
        self.scenarios: dict[Scenario, None] = {}
        self._shapes: Counter[str] = Counter()

    def add(self, scenario: Scenario | None) -> bool:
        """Returns whether it has taken the scenario."""
        if scenario and len(self.scenarios) < MAX_SEEDS and scenario not in self.scenarios:
            self._shapes[shape := shape_of(scenario)] += 1
            if self._shapes[shape] <= MAX_OF_ONE_SHAPE:
                self.scenarios[scenario] = None
                return True
        return False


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
        self.codes: dict[Place, CodeType] = {}
        # All calls that the tests make, wherever they lead.
        self.entries = Pool()
        self.entered: set[str] = set()
        self._calls: Counter[int] = Counter()
        self._made: dict[int, tuple[object, Scenario]] = {}
        # The latest call that gave a closure with this code.
        self._closures: dict[CodeType, Scenario] = {}
        self._history: dict[int, tuple[Step, ...]] = defaultdict(tuple)
        # The call from a test that is under way, and the objects that it has constructed.
        self._entry: tuple[FrameType, Scenario | None] | None = None
        self._constructed: set[int] = set()
        # The wanted functions that it has reached.
        self._reached: set[Place] = set()
        self._inner_seeds: Counter[Place] = Counter()
        self._started: dict[int, FrameType] = {}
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
        code = frame.f_code
        if event == "return" and self._entry and frame is self._entry[0]:
            if self._entry[1] and not code.co_flags & RESUMABLE:
                self._note_result(self._entry[1], result)
            self._entry = None
        if event != "call" or not (
            self._is_ours(code.co_filename) or (code.co_filename == "<string>" and code.co_name == "__init__")
        ):
            return
        is_entry = self._entry is None and not self._is_test(code.co_filename)
        place = self._place_of(code.co_filename, code.co_firstlineno) if code.co_flags & inspect.CO_NEWLOCALS else None
        if not (is_entry or place or code.co_name == "__init__"):
            return
        self._calls[id(code)] += 1
        is_new = self._calls[id(code)] <= MAX_CALLS and not self._is_resumed(frame)
        if is_entry:
            self._constructed.clear()
            self._reached.clear()
        scenario = self._scenario(frame, is_entry=is_entry) if is_new else None
        if is_entry:
            self._entry = frame, scenario
            self.entries.add(scenario)
            self.entered.update([callee_of(scenario)] if scenario else [])
        if place:
            self._note_call(place, code, scenario)

    def _note_call(self, place: Place, code: CodeType, scenario: Scenario | None) -> None:
        """Keeps the test's own call that has led to a wanted function, and the direct call of that function."""
        pool = self.found[place]
        if code.co_firstlineno == place[1] and code.co_name.isidentifier():
            self.codes.setdefault(place, code)
        if self._entry and place not in self._reached:
            self._reached.add(place)
            pool.add(self._entry[1])
        if self._inner_seeds[place] < MAX_INNER_SEEDS:
            self._inner_seeds[place] += pool.add(scenario)

    def _note_result(self, call: Scenario, result: Any) -> None:
        """The call that a test makes to get an object may do more to it than its constructor did."""
        last = Scenario(call.subject, call.steps[-1:])
        if type(result) is FunctionType and "<locals>" in result.__qualname__ + getattr(
            result.__code__, "co_qualname", ""
        ):
            self._closures[result.__code__] = last
        elif id(result) in self._constructed:
            self._made[id(result)] = result, last

    def _is_resumed(self, frame: FrameType) -> bool:
        if not frame.f_code.co_flags & RESUMABLE:
            return False
        resumed = id(frame) in self._started
        if len(self._started) < MAX_OBJECTS:
            self._started[id(frame)] = frame
        return resumed

    def _scenario(self, frame: FrameType, *, is_entry: bool) -> Scenario | None:
        function = function_of(frame.f_code)
        if function is None or frame.f_code.co_flags & inspect.CO_ASYNC_GENERATOR:
            return None
        # A value that cannot be looked at must not fail the test.
        with contextlib.suppress(Exception):
            return self._call_of(function, dict(frame.f_locals), is_entry=is_entry)
        return None

    def _call_of(self, function: FunctionType, values: dict[str, Any], *, is_entry: bool) -> Scenario:
        name, parameters = function.__code__.co_name, _parameters(function)
        first = values[parameters[0].name] if parameters else None
        owner: Any = first if issubclass(type(first), type) else type(first)
        member = inspect.getattr_static(owner, name, None) if "." in function.__qualname__ else None
        if not _holds(member, function):
            callee = self._closures.get(function.__code__) or reference(function.__module__, function.__qualname__)
            return Scenario(callee, (self._step("", function, parameters, values),))
        step = self._step(name, function, parameters[1:], values)
        if owner is first or name == "__init__":
            subject: Node = reference(owner.__module__, owner.__qualname__)
            call = Scenario(subject, (replace(step, name="") if name in ("__init__", "__new__") else step,))
            if name == "__init__" and len(self._made) < MAX_OBJECTS and id(first) not in self._made:
                self._made[id(first)] = first, call
                self._constructed.add(id(first))
            return call
        if isinstance(member, (property, functools.cached_property)):
            step = Step(name, None)
        elif name == "__call__":
            step = replace(step, name="")
        subject, history = self._subject(first), self._history[id(first)]
        if is_entry and len(history) < MAX_STEPS:
            self._history[id(first)] = (*history, step)
        return Scenario(subject, (*history, step))

    def _subject(self, value: object) -> Node:
        if id(value) not in self._made and type(value).__init__ is object.__init__:
            return Scenario(reference(type(value).__module__, type(value).__qualname__), (Step("", ()),))
        return spell(value, self._made)

    def _step(
        self, name: str, function: FunctionType, parameters: list[inspect.Parameter], values: dict[str, Any]
    ) -> Step:
        arguments = []
        has_rest = any(each.kind is each.VAR_POSITIONAL and values[each.name] for each in parameters)
        for parameter in parameters:
            value, kind, is_optional = values[parameter.name], parameter.kind, parameter.default is not parameter.empty
            if kind is parameter.VAR_POSITIONAL:
                arguments += [
                    Argument(f"{parameter.name}_{i}", spell(each, self._made), is_rest=True)
                    for i, each in enumerate(value)
                ]
            elif kind is parameter.VAR_KEYWORD:
                arguments += [Argument(key, spell(each, self._made), by_name=True) for key, each in value.items()]
            else:
                in_place = kind is parameter.POSITIONAL_ONLY or (has_rest and kind is not parameter.KEYWORD_ONLY)
                given = self._given(value, parameter, may_omit=is_optional and not (in_place and has_rest))
                by_name = kind is parameter.KEYWORD_ONLY or (is_optional and not in_place)
                default = literal(parameter.default) if is_optional else None
                annotation = "" if parameter.annotation is parameter.empty else str(parameter.annotation)
                arguments.append(Argument(parameter.name, given, by_name, default, annotation))
        flags = function.__code__.co_flags
        return Step(name, tuple(arguments), bool(flags & inspect.CO_COROUTINE), bool(flags & inspect.CO_VARKEYWORDS))

    def _given(self, value: object, parameter: inspect.Parameter, *, may_omit: bool) -> Node | None:
        if not may_omit:
            return spell(value, self._made)
        with contextlib.suppress(UnspeakableError):
            return None if value is parameter.default else spell(value, self._made)
        return None


@functools.cache
def _parameters(function: FunctionType) -> list[inspect.Parameter]:
    return list(inspect.signature(function, follow_wrapped=False).parameters.values())


def _holds(member: Any, function: FunctionType) -> bool:
    """Whether a member of a class is the function, or calls it with the object or the class first."""
    if isinstance(member, staticmethod) and function.__name__ != "__new__":
        return False
    for attribute in ("fget", "func", "__func__", "__wrapped__", "__wrapped__"):
        member = getattr(member, attribute, member)
    return member is function
