"""Logs what each call of one function, and of the closures that it makes, returns, raises and changes."""

from __future__ import annotations

import builtins
import contextlib
import enum
import functools
import inspect
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from types import FunctionType, ModuleType
from typing import Any

from mutbox_shim.explain import callbacks, callers, closures, effects, patterns
from mutbox_shim.explain.facts import OF_LOAD, Met, brief, changes, facts_of
from mutbox_shim.explain.log import append, start_record
from mutbox_shim.explain.seeds import RESUMABLE

MAX_ITEMS = 100
CLOSURE, DEFINITION = "closure", "definition"

# A mutant in a decorator may give these other parameters and variables, so only their arguments are compared.
_decorated: set[FunctionType] = set()


def watch(log: str) -> Callable[[Any], Any]:
    """Returns the decorator."""
    effects.listen()
    callers.listen()
    vars(builtins)["__mutbox_noting__"] = callbacks.noting
    vars(builtins)["__mutbox_closure__"] = functools.partial(_watched, log, CLOSURE)

    def decorate(function: Any) -> Any:
        closures.adopt(function)
        return _watched(log, "", function)

    return decorate


def watch_decorated(log: str) -> Callable[[Any], Any]:
    """Returns a decorator for what other decorators have made. It can watch only a plain function."""
    decorate = watch(log)

    def decorate_if_plain(made: Any) -> Any:
        is_plain = all(
            type(each) is FunctionType and not each.__code__.co_flags & RESUMABLE
            for each in (made, inspect.unwrap(made) if type(made) is FunctionType else None)
        )
        if record := start_record(log, DEFINITION):
            # A decorator may be there only to keep these.
            facts = facts_of({f"result.{name}": getattr(made, name) for name in ("__name__", "__doc__") if is_plain})
            append(log, record | {"call": "def", "facts": list(facts.items())})
        if not is_plain:
            return made
        _decorated.add(made)
        return decorate(made)

    return decorate_if_plain


def _watched(log: str, subject: str, function: Any) -> Any:
    """Gives the same kind of function, since callers may look at that."""

    def plain(*arguments: Any, **named: Any) -> Any:
        with _observed(log, subject, function, arguments, named) as call:
            return call.give(function(*arguments, **named))

    def generator(*arguments: Any, **named: Any) -> Any:
        with _observed(log, subject, function, arguments, named) as call:
            return call.give((yield from _relay(function(*arguments, **named), call)))

    async def coroutine(*arguments: Any, **named: Any) -> Any:
        with _observed(log, subject, function, arguments, named) as call:
            return call.give(await function(*arguments, **named))

    async def async_generator(*arguments: Any, **named: Any) -> AsyncGenerator[Any, Any]:
        with _observed(log, subject, function, arguments, named) as call:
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


def loaded(log: str, name: str, read: Callable[[], object]) -> None:
    """Logs the value that a name has at the end of its file."""
    patterns.stop()  # the statement may have raised an error
    met: Met = []
    try:
        value = read()
    except Exception:
        facts = {name: "<not set>"}
    else:
        roots = {f"{name}.value": value._value_} if isinstance(value, enum.Enum) else {name: value}
        facts = facts_of(roots, OF_LOAD, met)
    held, _ = closures.held_by(met, OF_LOAD)
    append(log, {"facts": list(facts.items()), "held": list(held.items())})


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
def _observed(
    log: str, subject: str, function: Any, arguments: tuple[Any, ...], named: dict[str, Any]
) -> Iterator[Call]:
    call = Call()
    # A closure that the function or another of its closures calls is only a step toward their result.
    record = None if subject == CLOSURE and closures.is_own_code_running() else start_record(log, subject)
    if record is None:
        yield call
        return
    code, heard = function.__code__, list[str]()
    given = dict(zip(code.co_varnames[: code.co_argcount], arguments, strict=False)) | named
    if function in _decorated:
        given = {f"args[{index}]": value for index, value in enumerate(arguments)} | named
    shown = list(map(brief, arguments[code.co_varnames[:1] in (("self",), ("cls",)) :]))
    record["call"] = (
        f"{function.__name__}({', '.join([*shown, *(f'{key}={brief(value)}' for key, value in named.items())])})"
    )
    record["isHidden"] = not subject and callers.follow(log, function)
    before = facts_of(_shared_by(function) | given)
    others = [value for name, value in given.items() if name not in ("self", "cls")]
    recorder = callbacks.Recorder(function, [*others, *arguments[code.co_argcount :]], heard)
    effects.listen_to_streams()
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
        met: Met = []
        facts = facts_of({"error" if "raised" in record else "result": outcome}, met=met)
        facts |= changes(before, facts_of(_shared_by(function) | given, met=met))
        record["held"], record["heldByOwn"] = (list(each.items()) for each in closures.held_by(met))
        append(log, record | {"gave": brief(outcome), "facts": list(facts.items()), "effects": heard[:MAX_ITEMS]})


def _shared_by(function: Any) -> dict[str, object]:
    """The data of its module and of the functions around it that a function names."""
    if function in _decorated:
        return {}
    names = closures.names_in(function.__code__) & function.__globals__.keys()
    shared = {name: function.__globals__[name] for name in names}
    shared |= closures.variables_of(function)
    return {name: shared[name] for name in sorted(shared) if not issubclass(type(shared[name]), (ModuleType, type))}
