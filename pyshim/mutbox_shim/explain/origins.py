"""Remembers how each of the project's objects was made and what the tests did to it, for a new test to repeat."""

from __future__ import annotations

import contextlib
import enum
import functools
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any, NamedTuple

from mutbox_shim.explain import signatures, spelling
from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import EXPRESSIONS, ITSELF, Argument, Node, Scenario, Step, nodes_in, source
from mutbox_shim.explain.spelling import UnspeakableError, checked_name, class_reference, reference
from mutbox_shim.explain.trial import kind_of

MAX_STEPS = 8
MAX_OBJECTS = 50_000
# An object that is made from another, which is made from a third, would soon need a very long expression.
MAX_NODES = 80
MAX_EXAMPLES = 12
READING = EXPRESSIONS.keys() - {"__getitem__", "__next__"} | {"__hash__"}


@dataclass
class Origin:
    # Holding the object keeps its ID from being used again.
    value: object
    made: Node
    # It is false if the project's own code has made it, and not a test.
    is_from_test: bool = False
    steps: tuple[Step, ...] = ()
    # These are the steps that gave no result, and so were taken to change the object.
    commands: tuple[Step, ...] = ()
    # What its public attributes were when a test last had it back.
    attributes: dict[str, object] | None = field(default=None)


class Call(NamedTuple):
    scenario: Scenario
    # It is the object whose method or constructor is called, if there is one.
    subject: Origin | None = None


class Origins:
    def __init__(self, is_ours: Callable[[str], bool]) -> None:
        self._is_ours = is_ours
        self._by_id: dict[int, Origin] = {}
        # Some of the steps that the tests take on each kind of object, by name, and some objects of each class.
        self.steps: dict[object, dict[str, dict[Step, None]]] = defaultdict(lambda: defaultdict(dict))
        self.examples: dict[type, dict[Node, None]] = defaultdict(dict)

    def call_of(self, called: FunctionType, values: dict[str, Any], *, is_entry: bool) -> Call:
        """is_entry says that a test makes the call."""
        if origin := self._by_id.get(id(called)):
            step = signatures.step_of("", called, signatures.parameters_of(called), values, self.spell)
            return Call(Scenario(origin.made, (*origin.steps, step)), origin)
        function, values = signatures.unwrapped(called, values)
        parameters = signatures.parameters_of(function)
        first = values[parameters[0].name] if parameters else None
        owner: Any = first if issubclass(type(first), type) else type(first)
        name = _member_name(owner, called)
        if not name:
            callee = reference(called.__module__, called.__qualname__)
            return Call(Scenario(callee, (signatures.step_of("", function, parameters, values, self.spell),)))
        step = signatures.step_of(name, function, parameters[1:], values, self.spell)
        if owner is first or name == "__init__":
            step = replace(step, name="") if name in ("__init__", "__new__") else step
            scenario = Scenario(class_reference(owner), (step,))
            is_new = name == "__init__" and id(first) not in self._by_id
            return Call(scenario, self._remember(first, scenario, is_from_test=is_entry) if is_new else None)
        if isinstance(inspect.getattr_static(owner, name), (property, functools.cached_property)):
            step = _assignment(name, step.arguments[0].value) if step.arguments else Step(name, None)
        elif name == "__call__":
            step = replace(step, name="")
        origin = self._by_id.get(id(first)) or Origin(first, self.spell(first))
        if is_entry:
            self._note_assignments(origin := self._by_id.setdefault(id(first), origin))
        return Call(Scenario(origin.made, (*origin.steps, step)), origin)

    def note_result(self, call: Call, result: Any) -> None:
        """Takes what a test's call has given. One that has raised an error is not repeated before later calls."""
        step, origin = call.scenario.steps[-1], call.subject
        last = Scenario(call.scenario.subject, (step,))
        if origin and origin.made != call.scenario:
            self._note_step(origin, step, result)
            last = Scenario(last.subject, (*origin.commands, step))
        known = self._by_id.get(id(result))
        if not (known and known.is_from_test) and self._is_our_object(result) and not known is origin is not None:
            # The call that a test makes to get an object may do more to it than its constructor did.
            known = self._remember(result, last, is_from_test=True) or known
        for each in filter(None, (origin, known)):
            each.attributes = _public_attributes(each.value)

    def _note_step(self, origin: Origin, step: Step, result: object) -> None:
        alike = self.steps[kind_of(origin.value)][step.name]
        if len(alike) < MAX_EXAMPLES:
            alike[step] = None
        is_chained = result is origin.value and not step.name.startswith("__")
        if is_chained and not origin.steps and _is_short(origin.made):
            origin.made = Scenario(origin.made, (step,))
        elif len(origin.steps) < MAX_STEPS and (is_chained or not (step.arguments is None or step.name in READING)):
            origin.steps += (step,)
            origin.commands += (step,) * (is_chained or (result is None and not step.is_generator))

    def _note_assignments(self, origin: Origin) -> None:
        """No call shows that a test has set an attribute."""
        before, now = origin.attributes, _public_attributes(origin.value)
        origin.attributes = now
        for name, mark in now.items() if before is not None else ():
            if (before or {}).get(name) != mark:
                with contextlib.suppress(UnspeakableError):
                    self._note_step(origin, _assignment(name, self.spell(vars(origin.value)[name])), None)

    def _remember(self, value: object, made: Scenario, *, is_from_test: bool) -> Origin | None:
        if len(self._by_id) >= MAX_OBJECTS or not _is_short(made):
            return None
        if is_from_test and len(self.examples[type(value)]) < MAX_EXAMPLES:
            self.examples[type(value)][made] = None
        origin = self._by_id[id(value)] = Origin(value, made, is_from_test)
        return origin

    def spell(self, value: object) -> Node:
        return spelling.spell(value, self._spell_object)

    def _spell_object(self, value: object, depth: int) -> Node | None:
        if origin := self._by_id.get(id(value)):
            return Scenario(origin.made, (*origin.commands, ITSELF)) if origin.commands else origin.made
        if type(value) is FunctionType or not self._is_our_object(value) or depth >= spelling.MAX_DEPTH:
            return None
        with contextlib.suppress(UnspeakableError):
            module = type(value).__module__
            if name := next((key for key, each in vars(sys.modules[module]).items() if each is value), None):
                return reference(module, name)
            step = signatures.constructor_step(value, lambda part: spelling.spell(part, self._spell_object, depth + 1))
            return Scenario(class_reference(type(value)), (step,))
        return None

    def _is_our_object(self, value: Any) -> bool:
        kind = type(value)
        if kind is FunctionType:
            return bool(value.__closure__) and self._is_ours(value.__code__.co_filename)
        file = getattr(sys.modules.get(kind.__module__), "__file__", None)
        return bool(file) and self._is_ours(str(file)) and not issubclass(kind, (type, enum.Enum))


def _is_short(node: Node) -> bool:
    return sum(1 for _ in nodes_in(node)) <= MAX_NODES and len(source(node)) <= 20 * MAX_NODES


def _assignment(name: str, value: Node | None) -> Step:
    return Step(checked_name(name), (Argument(name, value),), is_assignment=True)


def _public_attributes(value: object) -> dict[str, object]:
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return {name: literal(each) or id(each) for name, each in attributes.items() if not name.startswith("_")}


def _member_name(owner: type, function: FunctionType) -> str:
    """The name under which a class has the function, or a member that calls it with the object or the class first."""
    if "." not in function.__qualname__:
        return ""
    if _holds(inspect.getattr_static(owner, function.__name__, None), function):
        return function.__name__
    members = (pair for base in owner.__mro__[:-1] for pair in vars(base).items())
    return next((name for name, member in members if _holds(member, function)), "")


def _holds(member: Any, function: FunctionType) -> bool:
    if isinstance(member, staticmethod) and function.__name__ != "__new__":
        return False
    if isinstance(member, property) and member.fset is function:
        return True
    for attribute in ("fget", "func", "__func__", "__wrapped__", "__wrapped__"):
        if member is function:
            break
        member = getattr(member, attribute, member)
    return member is function
