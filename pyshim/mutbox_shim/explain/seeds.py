"""Collects, as the tests run, the calls that lead to some functions: those that the tests make, and direct ones."""

from __future__ import annotations

import contextlib
import functools
import gc
import inspect
from collections import defaultdict
from collections.abc import Callable
from types import CodeType, FrameType, FunctionType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Node, Scenario, Step
from mutbox_shim.explain.spelling import UnspeakableError, reference, spell

MAX_SEEDS = 60
MAX_STEPS = 4
MAX_OBJECTS = 50_000
# Resuming one of these looks like a call.
RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


@functools.cache
def function_of(code: CodeType) -> FunctionType | None:
    return next((each for each in gc.get_referrers(code) if type(each) is FunctionType and each.__code__ is code), None)


class Seeds:
    def __init__(
        self, is_test: Callable[[str], bool], is_ours: Callable[[str], bool], wanted: Callable[[CodeType], bool]
    ) -> None:
        """is_test and is_ours take the name of a file."""
        self._is_test, self._is_ours = functools.cache(is_test), functools.cache(is_ours)
        self._wanted = wanted
        # The keys of the inner dictionaries are the scenarios, in their order.
        self.found: dict[CodeType, dict[Scenario, None]] = defaultdict(dict)
        self._made: dict[int, tuple[object, Scenario]] = {}
        self._history: dict[int, tuple[Step, ...]] = defaultdict(tuple)
        # The call from a test that is under way.
        self._entry: tuple[FrameType, Scenario | None] | None = None
        self._started: dict[int, FrameType] = {}

    def profile(self, frame: FrameType, event: str, _argument: object) -> None:
        code = frame.f_code
        if event == "return" and self._entry and frame is self._entry[0]:
            self._entry = None
        if event != "call" or not (
            self._is_ours(code.co_filename) or (code.co_filename == "<string>" and code.co_name == "__init__")
        ):
            return
        is_entry = self._entry is None and not self._is_test(code.co_filename)
        is_wanted = self._wanted(code)
        if not (is_entry or is_wanted or code.co_name == "__init__"):
            return
        scenario = None if self._is_resumed(frame) else self._scenario(frame, is_entry=is_entry)
        if is_entry:
            self._entry = frame, scenario
        if is_wanted:
            seeds = self.found[code]
            for seed in (self._entry and self._entry[1], scenario):
                if seed and len(seeds) < MAX_SEEDS:
                    seeds[seed] = None

    def _is_resumed(self, frame: FrameType) -> bool:
        if not frame.f_code.co_flags & RESUMABLE:
            return False
        resumed = id(frame) in self._started
        if len(self._started) < MAX_OBJECTS:
            self._started[id(frame)] = frame
        return resumed

    def _scenario(self, frame: FrameType, *, is_entry: bool) -> Scenario | None:
        function = function_of(frame.f_code)
        if function is None or frame.f_code.co_flags & (inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR):
            return None
        with contextlib.suppress(UnspeakableError, KeyError, TypeError, ValueError, SyntaxError):
            return self._call_of(function, dict(frame.f_locals), is_entry=is_entry)
        return None

    def _call_of(self, function: FunctionType, values: dict[str, Any], *, is_entry: bool) -> Scenario:
        name, parameters = function.__code__.co_name, _parameters(function)
        first = values[parameters[0].name] if parameters else None
        owner: Any = first if issubclass(type(first), type) else type(first)
        member = inspect.getattr_static(owner, name, None) if "." in function.__qualname__ else None
        if not _holds(member, function):
            return Scenario(
                reference(function.__module__, function.__qualname__), (self._step("", parameters, values),)
            )
        step = self._step(name, parameters[1:], values)
        if owner is first or name == "__init__":
            subject: Node = reference(owner.__module__, owner.__qualname__)
            call = Scenario(subject, (Step("", step.arguments) if name in ("__init__", "__new__") else step,))
            if name == "__init__" and len(self._made) < MAX_OBJECTS:
                self._made.setdefault(id(first), (first, call))
            return call
        if isinstance(member, (property, functools.cached_property)):
            step = Step(name, None)
        elif name == "__call__":
            step = Step("", step.arguments)
        subject, history = self._subject(first), self._history[id(first)]
        if is_entry and step.arguments is not None and len(history) < MAX_STEPS:
            self._history[id(first)] = (*history, step)
        return Scenario(subject, (*history, step))

    def _subject(self, value: object) -> Node:
        if id(value) not in self._made and type(value).__init__ is object.__init__:
            return Scenario(reference(type(value).__module__, type(value).__qualname__), (Step("", ()),))
        return spell(value, self._made)

    def _step(self, name: str, parameters: list[inspect.Parameter], values: dict[str, Any]) -> Step:
        arguments = []
        has_rest = any(each.kind is each.VAR_POSITIONAL and values[each.name] for each in parameters)
        for parameter in parameters:
            value, kind, is_optional = values[parameter.name], parameter.kind, parameter.default is not parameter.empty
            if kind is parameter.VAR_POSITIONAL:
                arguments += [
                    Argument(f"{parameter.name}_{i}", spell(each, self._made)) for i, each in enumerate(value)
                ]
            elif kind is parameter.VAR_KEYWORD:
                arguments += [Argument(key, spell(each, self._made), by_name=True) for key, each in value.items()]
            else:
                in_place = kind is parameter.POSITIONAL_ONLY or (has_rest and kind is not parameter.KEYWORD_ONLY)
                given = None if value is parameter.default and not (in_place and has_rest) else spell(value, self._made)
                by_name = kind is parameter.KEYWORD_ONLY or (is_optional and not in_place)
                default = literal(parameter.default) if is_optional else None
                annotation = "" if parameter.annotation is parameter.empty else str(parameter.annotation)
                arguments.append(Argument(parameter.name, given, by_name, default, annotation))
        return Step(name, tuple(arguments))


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
