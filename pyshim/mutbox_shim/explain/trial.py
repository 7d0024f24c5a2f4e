"""Runs a scenario, and says what came of it."""

from __future__ import annotations

import contextlib
import dis
import functools
import io
import itertools
import pathlib
import re
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from types import CodeType, FrameType, FunctionType
from typing import Any

from mutbox_shim.explain import clock, guard, supervisor
from mutbox_shim.explain.facts import Facts, facts_of
from mutbox_shim.explain.program import FOLDER, lines_of, variables_of
from mutbox_shim.explain.scenario import Scenario, imports_of, subject_name
from mutbox_shim.explain.views import is_mock, views_of

SECONDS = 0.2
MAX_ITEMS = 50
# Two runs of a call that draws random numbers often agree.
RUNS_BY_CHANCE = 12
# Unless the code raises one of these itself, it says that the arguments make no sense.
ACCIDENTS = (TypeError, AttributeError, NameError, RecursionError, MemoryError)

# Each takes back what a call has left in the project's memos or variables, which would hide a mutant.
forgetters: list[Callable[[], object]] = []
# The IDs of objects that all tests share. A test should not look into one that it only comes across.
shared: set[int] = set()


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
    # It says that the code has raised its error on purpose.
    is_refusal: bool = False
    # These say which further calls the subject and the result could take. See kind_of.
    subject_kind: object = None
    result_kind: object = None


def kind_of(value: object) -> object:
    """The class of an object, or the code of a closure."""
    return value.__code__ if type(value) is FunctionType else type(value)


def run(scenario: Scenario, trace: Callable[..., Any] | None = None, only: str = "") -> Outcome:
    """trace follows the project's code. With only, that one fact is read, as a test would read it."""
    if not supervisor.enter(scenario):
        return Outcome(raised=OutOfTime, usable=False)
    for forget in forgetters:
        forget()
    signal.signal(signal.SIGALRM, _time_out)
    try:
        signal.setitimer(signal.ITIMER_REAL, SECONDS, SECONDS)
        with _folder_for(scenario) as folder, guard.confined(folder):
            return _outcome_of(scenario, folder, trace, only)
    except BaseException as error:
        return Outcome(raised=type(error), usable=False)
    finally:
        sys.settrace(None)
        signal.setitimer(signal.ITIMER_REAL, 0)
        supervisor.leave()


@contextlib.contextmanager
def _folder_for(scenario: Scenario) -> Iterator[pathlib.Path | None]:
    _, preparation, call = _program(scenario)
    if FOLDER in preparation + call:
        with tempfile.TemporaryDirectory() as name:
            yield pathlib.Path(name)
    else:
        yield None


def _outcome_of(
    scenario: Scenario, folder: pathlib.Path | None, trace: Callable[..., Any] | None, only: str
) -> Outcome:
    variables, preparation, call = _program(scenario)
    names: dict[str, Any] = {FOLDER: folder}
    outcome = Outcome()
    with contextlib.ExitStack() as stack:
        heard = stack.enter_context(warnings.catch_warnings(record=True))
        printed = stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        warnings.simplefilter("always")
        sys.settrace(trace)
        exec(_compiled(preparation, "exec"), names)
        heard.clear()
        roots = _call(call, names, outcome) | {name: names[name] for name in variables}
        roots |= {"printed": printed.getvalue()} if printed.tell() else {}
        if warning := next((each for each in heard if each.category is not ResourceWarning), None):
            outcome.warned, roots["warning"] = warning.category, str(warning.message)
        if only:
            return replace(outcome, facts=facts_of({only: eval(_compiled(only, "eval"), roots)}))
        outcome.subject_kind = kind_of(roots.get(subject_name(scenario)))
        outcome.result_kind = kind_of(roots.get("result"))
        sys.settrace(None)
        outcome.facts = facts_of({name: value for name, value in roots.items() if not is_mock(value)}, closed=shared)
        sys.settrace(trace)
        views = dict(itertools.chain.from_iterable(map(views_of, roots, roots.values())))
        sys.settrace(None)
        outcome.facts |= facts_of(views, closed=shared)
    return outcome


@functools.lru_cache(maxsize=512)
def steady(scenario: Scenario) -> Outcome | None:
    """What a scenario does, without what differs between two runs."""
    with clock.watching() as sources:
        first = run(scenario)
    for _ in range(RUNS_BY_CHANCE if sources.draws else 1):
        again = run(scenario)
        first.facts = {path: text for path, text in first.facts.items() if again.facts.get(path) == text}
        first.usable &= again.usable and (again.raised, again.warned) == (first.raised, first.warned)
    for seconds in clock.SHIFTS if sources.readers else ():
        with clock.shifted(seconds, sources.readers), clock.watching() as unshifted:
            later = run(scenario)
        first.usable &= later.raised == first.raised
        first.dated |= {path for path, text in first.facts.items() if later.facts.get(path) != text}
        first.dated |= {path for path, text in first.facts.items() if unshifted.readers and re.search(r"\d", text)}
    return first if first.usable else None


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
    except (Exception, SystemExit) as error:
        outcome.raised, outcome.is_refusal = type(error), _is_raised_on_purpose(error)
        outcome.usable = outcome.is_refusal or not isinstance(error, ACCIDENTS)
        return {"error": error}
    return {"result": result}


def _is_raised_on_purpose(error: BaseException) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return bool(last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS")


def _time_out(_signal: int, frame: FrameType | None) -> None:
    """On a busy machine the signal may come after the call has ended, where nothing would catch the error."""
    while frame:
        if frame.f_code is _outcome_of.__code__:
            raise OutOfTime
        frame = frame.f_back
