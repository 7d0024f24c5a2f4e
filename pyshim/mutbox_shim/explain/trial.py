"""Runs a scenario, and says what came of it."""

from __future__ import annotations

import builtins
import contextlib
import dis
import functools
import io
import itertools
import operator
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from mutbox_shim.explain.facts import MAX_TEXT, Facts, facts_of
from mutbox_shim.explain.scenario import (
    EXPRESSIONS,
    STATEMENTS,
    Scenario,
    imports_of,
    source,
    step_source,
    subject_name,
)

SECONDS = 0.2
MAX_ITEMS = 50
# Unless the code raises one of these itself, it says that the arguments make no sense.
ACCIDENTS = (TypeError, AttributeError, NameError, RecursionError, MemoryError)
CLOCKS = frozenset({"time", "time_ns", "gmtime", "localtime", "ctime", "now", "utcnow", "today"})

# Each empties one of the project's memos, which would hide a mutant.
forgetters: list[Callable[[], object]] = []


class OutOfTime(BaseException):
    """No handler of the project should catch it."""


@dataclass
class Outcome:
    facts: Facts = field(default_factory=dict)
    raised: type[BaseException] | None = None
    warned: type[Warning] | None = None
    # These facts may come from the clock, and so be false on another day.
    dated: set[str] = field(default_factory=set)
    # listed says that the result was an iterator, whose items stand for it.
    listed: bool = False
    # It is false if the call is no sensible one to put in a test.
    usable: bool = True


def variables_of(scenario: Scenario) -> dict[str, str]:
    """The source of each argument of the last step that the call could change, by its name."""
    texts = {each.name: source(each.value) for each in scenario.steps[-1].arguments or () if each.value}
    taken = {"result", "error", "self", subject_name(scenario)}
    return {
        name: text for name, text in texts.items() if text[-1] in "]})" and name not in taken and name.isidentifier()
    }


def lines_of(
    scenario: Scenario, variables: frozenset[str], forms: dict[str, str] = EXPRESSIONS
) -> tuple[list[str], str]:
    """The statements that prepare the last step, with these things in variables, and that step in one of the forms."""
    subject, name, lines = source(scenario.subject), subject_name(scenario), []
    if name and (name in variables or len(scenario.steps) > 1):
        lines, subject = [f"{name} = {subject}"], name
    lines += [step_source(subject, step, forms=STATEMENTS) for step in scenario.steps[:-1]]
    own = {name: text for name, text in variables_of(scenario).items() if name in variables}
    lines += [f"{name} = {text}" for name, text in own.items()]
    return lines, step_source(subject, scenario.steps[-1], frozenset(own), forms)


def run(scenario: Scenario) -> Outcome:
    variables, preparation, call = _program(scenario)
    names: dict[str, Any] = {}
    outcome = Outcome()
    for forget in forgetters:
        forget()
    signal.signal(signal.SIGALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_REAL, SECONDS, SECONDS)
        with warnings.catch_warnings(record=True) as heard, contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("always")
            exec(_compiled(preparation, "exec"), names)
            heard.clear()
            roots = _call(call, names, outcome) | {name: names[name] for name in variables}
            outcome.warned = next((each.category for each in heard if each.category is not ResourceWarning), None)
            outcome.facts = facts_of({name: value for name, value in roots.items() if not _is_mock(value)})
            outcome.facts |= facts_of(dict(itertools.chain.from_iterable(map(_views, roots, roots.values()))))
        signal.setitimer(signal.ITIMER_REAL, 0)
    except BaseException as error:
        signal.setitimer(signal.ITIMER_REAL, 0)
        return Outcome(raised=type(error), usable=False)
    return outcome


def steady(scenario: Scenario) -> Outcome | None:
    """What a scenario does, without what differs between two runs."""
    clocks: list[str] = []

    def watch(frame: FrameType, event: str, called: Any) -> None:
        if event == "c_call" and called.__name__ in CLOCKS and frame.f_globals.get("__name__") != "logging":
            clocks.extend(re.findall("(?i)time|date", getattr(called.__self__, "__name__", "")))

    sys.setprofile(watch)
    first = run(scenario)
    sys.setprofile(None)
    again = run(scenario)
    again.facts = {path: text for path, text in again.facts.items() if first.facts.get(path) == text}
    again.dated = {path for path, text in again.facts.items() if clocks and re.search(r"\d", text)}
    return again if again.usable and (again.raised, again.warned) == (first.raised, first.warned) else None


@functools.lru_cache(maxsize=4096)
def _program(scenario: Scenario) -> tuple[list[str], str, str]:
    variables = [name for name in (subject_name(scenario), *variables_of(scenario)) if name]
    lines, call = lines_of(scenario, frozenset(variables))
    return variables, "\n".join([*imports_of(scenario), *lines]), call


@functools.lru_cache(maxsize=8192)
def _compiled(text: str, mode: str) -> CodeType:
    code: CodeType = compile(text, "<scenario>", mode, dont_inherit=True)
    return code


def _call(expression: str, names: dict[str, Any], outcome: Outcome) -> dict[str, object]:
    code = _compiled(expression, "eval")
    try:
        result = eval(code, names)
        if hasattr(type(result), "__next__"):
            outcome.listed = True
            result = list(itertools.islice(result, MAX_ITEMS))
            outcome.usable = len(result) < MAX_ITEMS
    except Exception as error:
        outcome.raised, outcome.usable = type(error), _is_raised_on_purpose(error) or not isinstance(error, ACCIDENTS)
        return {"error": error}
    return {"result": result}


def _is_mock(value: object) -> bool:
    return type(value).__module__ == "unittest.mock"


def _views(name: str, value: Any) -> Iterator[tuple[str, object]]:
    """What a caller can learn of a value by running its code, each with the expression that gives it."""
    if _is_mock(value):
        yield f"{name}.call_count", value.call_count
        if value.called:
            yield from ((f"{name}.call_args.{part}", getattr(value.call_args, part)) for part in ("args", "kwargs"))
    elif type(value) in (str, bytes) and len(value) > MAX_TEXT:
        yield from ((f"len({name})", len(value)), (f"{name}[:60]", value[:60]), (f"{name}[-60:]", value[-60:]))
    for form, read in _readers(type(value)):  # type: ignore[arg-type]  # a class can be hashed
        with contextlib.suppress(Exception):
            if not (isinstance(view := read(value), str) and " at 0x" in view):
                yield form.format(name), view


@functools.cache
def _readers(kind: type) -> list[tuple[str, Callable[[Any], object]]]:
    readers: dict[str, Callable[[Any], object]] = {}
    for owner in kind.__mro__:
        is_standard = str(owner.__module__).partition(".")[0] in sys.stdlib_module_names
        for key, member in () if is_standard else vars(owner).items():
            if isinstance(member, (property, functools.cached_property)) and not key.startswith("_"):
                readers["{}." + key] = operator.attrgetter(key)
            elif key in ("__str__", "__repr__", "__len__"):
                readers[key.strip("_") + "({})"] = getattr(builtins, key.strip("_"))
    return list(readers.items())


def _is_raised_on_purpose(error: Exception) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return bool(last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS")


def _time_out(*_: object) -> None:
    raise OutOfTime
