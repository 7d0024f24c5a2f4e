"""Runs a scenario, and says what came of it."""

from __future__ import annotations

import contextlib
import dis
import io
import itertools
import signal
import warnings
from dataclasses import dataclass, field
from typing import Any

from mutbox_shim.explain.facts import Facts, facts_of
from mutbox_shim.explain.scenario import Scenario, imports_of, source, step_source, subject_name

SECONDS = 0.2
MAX_ITEMS = 50
# Unless the code raises one of these itself, it says that the arguments make no sense.
ACCIDENTS = (TypeError, AttributeError, NameError, RecursionError, MemoryError)


class OutOfTime(BaseException):
    """No handler of the project should catch it."""


@dataclass
class Outcome:
    facts: Facts = field(default_factory=dict)
    raised: type[BaseException] | None = None
    # listed says that the result was an iterator, whose items stand for it.
    listed: bool = False
    # It is false if the call is no sensible one to put in a test.
    usable: bool = True


def variables_of(scenario: Scenario) -> dict[str, str]:
    """The source of each argument of the last step that the call could change, by its name."""
    texts = {each.name: source(each.value) for each in scenario.steps[-1].arguments or () if each.value}
    taken = {"result", "error", "self", subject_name(scenario)}
    return {name: text for name, text in texts.items() if text[-1] in "]})" and name not in taken}


def lines_of(scenario: Scenario, variables: frozenset[str]) -> tuple[list[str], str]:
    """The statements that prepare the last step, with these things in variables, and the expression for that step."""
    subject, name, lines = source(scenario.subject), subject_name(scenario), []
    if name and (name in variables or len(scenario.steps) > 1):
        lines, subject = [f"{name} = {subject}"], name
    lines += [subject + step_source(step) for step in scenario.steps[:-1]]
    own = {name: text for name, text in variables_of(scenario).items() if name in variables}
    lines += [f"{name} = {text}" for name, text in own.items()]
    return lines, subject + step_source(scenario.steps[-1], frozenset(own))


def run(scenario: Scenario) -> Outcome:
    variables = [name for name in (subject_name(scenario), *variables_of(scenario)) if name]
    lines, call = lines_of(scenario, frozenset(variables))
    names: dict[str, Any] = {}
    outcome = Outcome()
    signal.signal(signal.SIGALRM, _time_out)
    signal.setitimer(signal.ITIMER_REAL, SECONDS, SECONDS)
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            exec("\n".join([*imports_of(scenario), *lines]), names)
            roots = _call(call, names, outcome)
    except BaseException as error:
        return Outcome(raised=type(error), usable=False)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
    outcome.facts = facts_of(roots | {name: names[name] for name in variables})
    return outcome


def _call(expression: str, names: dict[str, Any], outcome: Outcome) -> dict[str, object]:
    try:
        result = eval(expression, names)
        if hasattr(type(result), "__next__"):
            result, outcome.listed = list(itertools.islice(result, MAX_ITEMS)), True
            outcome.usable = len(result) < MAX_ITEMS
    except Exception as error:
        outcome.raised, outcome.usable = type(error), _is_raised_on_purpose(error) or not isinstance(error, ACCIDENTS)
        outcome.listed = "result" in locals()
        return {"error": error}
    return {"result": result}


def _is_raised_on_purpose(error: Exception) -> bool:
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return bool(last and dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] == "RAISE_VARARGS")


def _time_out(*_: object) -> None:
    raise OutOfTime
