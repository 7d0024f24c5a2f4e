"""Logs what each call of one function returns, raises and changes. internal/explain compares two such logs."""

from __future__ import annotations

import builtins
import contextlib
import enum
import functools
import inspect
import json
import os
import sys
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from types import CodeType, FrameType, ModuleType
from typing import Any

from mutbox_shim.explain import callbacks, effects
from mutbox_shim.explain.facts import brief, changes, facts_of
from mutbox_shim.loader import walk

MAX_CALLS = 5000
MAX_CALLS_IN_TEST = 200
MAX_ITEMS = 100

# Tests replace these in their modules.
_open, _write, _dumps, _variables = os.open, os.write, json.dumps, os.environ
_calls: Counter[str] = Counter()


def watch(log: str) -> Callable[[Any], Any]:
    """Returns the decorator. What it gives is the same kind of function, since callers may look at that."""
    effects.listen()
    vars(builtins)["__mutbox_noting__"] = callbacks.noting

    def decorate(function: Any) -> Any:
        def plain(*arguments: Any, **named: Any) -> Any:
            with _observed(log, function, arguments, named) as call:
                return call.give(function(*arguments, **named))

        def generator(*arguments: Any, **named: Any) -> Any:
            with _observed(log, function, arguments, named) as call:
                return call.give((yield from _relay(function(*arguments, **named), call)))

        async def coroutine(*arguments: Any, **named: Any) -> Any:
            with _observed(log, function, arguments, named) as call:
                return call.give(await function(*arguments, **named))

        async def async_generator(*arguments: Any, **named: Any) -> AsyncGenerator[Any, Any]:
            with _observed(log, function, arguments, named) as call:
                async with contextlib.aclosing(function(*arguments, **named)) as items:
                    resume = items.__anext__
                    while True:
                        try:
                            item = await resume()
                        except StopAsyncIteration:
                            return
                        try:
                            resume = functools.partial(items.asend, (yield call.hand_out(item)))
                        except GeneratorExit:
                            raise
                        except BaseException as error:
                            resume = functools.partial(items.athrow, error)

        kinds = {inspect.CO_GENERATOR: generator, inspect.CO_COROUTINE: coroutine}
        kinds[inspect.CO_ASYNC_GENERATOR] = async_generator
        chosen = next((each for flag, each in kinds.items() if function.__code__.co_flags & flag), plain)
        return functools.wraps(function)(chosen)

    return decorate


def loaded(log: str, name: str, read: Callable[[], object]) -> None:
    """Logs the value that a name has at the end of its file."""
    try:
        value = read()
    except Exception:
        facts = {name: "<not set>"}
    else:
        facts = facts_of({f"{name}.value": value._value_} if isinstance(value, enum.Enum) else {name: value})
    _append(log, {"facts": list(facts.items())})


def _relay(items: Generator[Any, Any, Any], call: Call) -> Generator[Any, Any, Any]:
    resume: Callable[[], Any] = items.__next__
    while True:
        try:
            item = resume()
        except StopIteration as stop:
            return stop.value
        try:
            resume = functools.partial(items.send, (yield call.hand_out(item)))
        except GeneratorExit:
            items.close()
            raise
        except BaseException as error:
            resume = functools.partial(items.throw, error)


class Call:
    def __init__(self) -> None:
        self.result: object = None
        self.items: list[object] = []

    def give(self, result: Any) -> Any:
        self.result = result
        return result

    def hand_out(self, item: Any) -> Any:
        if len(self.items) < MAX_ITEMS:
            self.items.append(item)
        return item


@contextlib.contextmanager
def _observed(log: str, function: Any, arguments: tuple[Any, ...], named: dict[str, Any]) -> Iterator[Call]:
    test, call = _running_test(), Call()
    _calls.update((test, ""))
    record: dict[str, object] = {"test": test, "index": _calls[test]}
    if _calls[test] > MAX_CALLS_IN_TEST or _calls[""] > MAX_CALLS:
        if _calls[test] == MAX_CALLS_IN_TEST + 1 or _calls[""] == MAX_CALLS + 1:
            _append(log, {"cut": True})
        yield call
        return
    code, heard = function.__code__, list[str]()
    given = dict(zip(code.co_varnames[: code.co_argcount], arguments, strict=False)) | named
    shown = [
        brief(value) for name, value in zip(code.co_varnames, arguments, strict=False) if name not in ("self", "cls")
    ]
    record["call"] = (
        f"{function.__name__}({', '.join([*shown, *(f'{key}={brief(value)}' for key, value in named.items())])})"
    )
    before = facts_of(_shared_by(function) | given)
    others = [value for name, value in given.items() if name not in ("self", "cls")]
    recorder = callbacks.Recorder(function, [*others, *arguments[code.co_argcount :]], heard)
    effects.listeners.append(heard)
    callbacks.recorders.append(recorder)
    try:
        yield call
    except BaseException as error:
        if not isinstance(error, GeneratorExit):
            record["raised"], call.result = type(error).__name__, error
        raise
    finally:
        effects.listeners[:] = [each for each in effects.listeners if each is not heard]
        callbacks.recorders.remove(recorder)
        record["passed"] = list(recorder.passed.items())
        outcome = call.items if call.items and "raised" not in record else call.result
        facts = facts_of({"error" if "raised" in record else "result": outcome})
        facts |= changes(before, facts_of(_shared_by(function) | given))
        _append(log, record | {"gave": brief(outcome), "facts": list(facts.items()), "effects": heard[:MAX_ITEMS]})


def _shared_by(function: Any) -> dict[str, object]:
    """The data of its module and of the functions around it that a function names."""
    shared = {name: function.__globals__[name] for name in _names_in(function.__code__) & function.__globals__.keys()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it is not set yet
            shared[name] = cell.cell_contents
    return {name: shared[name] for name in sorted(shared) if not issubclass(type(shared[name]), (ModuleType, type))}


@functools.cache
def _names_in(code: CodeType) -> frozenset[str]:
    return frozenset(name for nested in walk(code) for name in nested.co_names)


def _running_test() -> str:
    if current := _variables.get("PYTEST_CURRENT_TEST"):
        return current.rpartition(" (")[0]
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case":
            return str(frame.f_locals["self"].id())
        frame = frame.f_back
    return "the loading of the tests"


@functools.cache
def _descriptor(log: str) -> int:
    return _open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def _append(log: str, record: dict[str, object]) -> None:
    _write(_descriptor(log), _dumps(record).encode() + b"\n")
