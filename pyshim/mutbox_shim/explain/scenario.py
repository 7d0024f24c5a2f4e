"""Calls of the project's code, in a form that can be varied, run again and written into a test."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from keyword import iskeyword
from typing import Any


@dataclass(frozen=True)
class Code:
    """An expression that is not varied, with the statement that imports what it names."""

    text: str
    needs: str = ""
    # This statement must run first, as one that writes the file whose path the expression gives.
    setup: str = ""


@dataclass(frozen=True)
class Literal:
    text: str


@dataclass(frozen=True)
class Items:
    """A container that is no literal. Those of a dictionary alternate between keys and values."""

    brackets: str
    items: tuple[Node, ...]


@dataclass(frozen=True)
class Argument:
    name: str
    # value is None for a parameter that is left at its default.
    value: Node | None
    by_name: bool = False
    default: str | None = None
    annotation: str = ""
    # It is true for one of *args.
    is_rest: bool = False


@dataclass(frozen=True)
class Step:
    """A call of the method of that name or, with no name, of the thing itself. A property has no arguments."""

    name: str
    arguments: tuple[Argument, ...] | None
    is_async: bool = False
    takes_any_keyword: bool = False
    # Such a call does nothing until its items are taken.
    is_generator: bool = False
    # It is true if the step sets the attribute of that name to its one argument.
    is_assignment: bool = False


@dataclass(frozen=True)
class Scenario:
    """Steps that are taken on one subject. What the last one gives is the result."""

    subject: Node
    steps: tuple[Step, ...]

    def __hash__(self) -> int:
        return self._hash

    @functools.cached_property
    def _hash(self) -> int:
        return hash((self.subject, self.steps))


Node = Code | Literal | Items | Scenario

# As the last step, it makes the subject the result.
ITSELF = Step("", None)

_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "matmul": "@", "truediv": "/", "floordiv": "//", "mod": "%"}
_BITWISE = {"and": "&", "or": "|", "xor": "^", "lshift": "<<", "rshift": ">>"}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
CALCULATIONS = {f"__{side}{name}__" for side in ("", "r") for name in _ARITHMETIC | _BITWISE}
# How people call the special methods. The subject is at {0}, and the arguments follow.
EXPRESSIONS = {
    **{f"__{name}__": f"({{0}} {sign} {{1}})" for name, sign in (_ARITHMETIC | _BITWISE | _COMPARISONS).items()},
    **{f"__r{name}__": f"({{1}} {sign} {{0}})" for name, sign in (_ARITHMETIC | _BITWISE).items()},
    **{f"__{name}__": f"{name}({{0}})" for name in ("len", "iter", "next", "str", "repr", "bool", "int", "abs")},
    "__neg__": "(-{0})",
    "__pos__": "(+{0})",
    "__invert__": "(~{0})",
    "__getitem__": "{0}[{1}]",
    "__contains__": "({1} in {0})",
}
STATEMENTS = {**EXPRESSIONS, "__setitem__": "{0}[{1}] = {2}", "__delitem__": "del {0}[{1}]"}


def source(node: Node) -> str:
    """It leaves out all but the last step of a scenario. program.py writes the others."""
    if isinstance(node, (Code, Literal)):
        return node.text
    if isinstance(node, Scenario):
        return step_source(source(node.subject), node.steps[-1])
    parts = list(map(source, node.items))
    if node.brackets == "{}":
        parts = [f"{key}: {value}" for key, value in zip(parts[::2], parts[1::2], strict=True)]
    return node.brackets[0] + ", ".join(parts) + "," * (node.brackets == "()" and len(parts) == 1) + node.brackets[1]


def step_source(
    subject: str, step: Step, variables: frozenset[str] = frozenset(), forms: dict[str, str] = EXPRESSIONS
) -> str:
    """variables names the arguments that stand in variables of their own."""
    parts, skipped = [], False
    for argument in step.arguments or ():
        if argument.value is None:
            skipped = True
        else:
            text = argument.name if argument.name in variables else source(argument.value)
            parts.append(f"{argument.name}={text}" if argument.by_name or skipped else text)
    if step.is_assignment:
        is_statement = forms is STATEMENTS
        return (
            f"{subject}.{step.name} = {parts[0]}" if is_statement else f"setattr({subject}, {step.name!r}, {parts[0]})"
        )
    if step.name == "__getattr__" and re.fullmatch(r"'[a-z]\w*'", "".join(parts)) and not iskeyword(parts[0][1:-1]):
        return f"{subject}.{parts[0][1:-1]}"
    form = forms.get(step.name, "")
    if form.count("{") == len(parts) + 1 and not any(each.by_name for each in step.arguments or () if each.value):
        return form.format(subject, *(f"({part})" if part.startswith("lambda") else part for part in parts))
    call = subject + f".{step.name}" * bool(step.name) + f"({', '.join(parts)})" * (step.arguments is not None)
    return f"asyncio.run({call})" if step.is_async else call


def nodes_in(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Items):
        for item in node.items:
            yield from nodes_in(item)
    elif isinstance(node, Scenario):
        yield from nodes_in(node.subject)
        for argument in arguments_of(node):
            yield from nodes_in(argument.value) if argument.value else ()


def with_parts(node: Node, change: Callable[[Node], Node]) -> Node:
    """Changes each node that is directly in another, in the order in which they are worked out."""
    if isinstance(node, Items):
        return replace(node, items=tuple(map(change, node.items)))
    if not isinstance(node, Scenario):
        return node

    def changed(step: Step) -> Step:
        arguments = tuple(replace(each, value=each.value and change(each.value)) for each in step.arguments or ())
        return replace(step, arguments=arguments) if arguments else step

    return Scenario(change(node.subject), tuple(map(changed, node.steps)))


def with_item(items: tuple[Any, ...], index: int, item: object) -> tuple[Any, ...]:
    return (*items[:index], item, *items[index + 1 :])


def with_argument(scenario: Scenario, at: int, index: int, value: Node | None) -> Scenario:
    """Gives another value to one argument of the step at some place."""
    step = scenario.steps[at]
    old = step.arguments or ()
    step = replace(step, arguments=with_item(old, index, replace(old[index], value=value)))
    return Scenario(scenario.subject, with_item(scenario.steps, at, step))


def arguments_of(scenario: Scenario) -> Iterator[Argument]:
    return (argument for step in scenario.steps for argument in step.arguments or ())


def imports_of(node: Node) -> list[str]:
    nodes = list(nodes_in(node))
    is_async = any(step.is_async for each in nodes if isinstance(each, Scenario) for step in each.steps)
    return (
        sorted({each.needs for each in nodes if isinstance(each, Code) and each.needs}) + ["import asyncio"] * is_async
    )


def shape_of(node: Node) -> str:
    """It is equal for calls that differ only in the values of their numbers and texts."""
    return re.sub(r"""'[^']*'|"[^"]*"|\d+""", "_", source(node))


def texture_of(node: Node) -> str:
    """It is finer than the shape: texts must also have the same signs between their words and numbers."""
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]{2,}", "a", source(node)))


def callee_of(scenario: Scenario) -> str:
    """Names the function or the method that the last step calls."""
    called = scenario.subject
    return scenario.steps[-1].name or source(called.subject if isinstance(called, Scenario) else called)


def subject_name(scenario: Scenario) -> str:
    """The name of the variable for a subject that is an object, such as "time_signer". Otherwise it is empty."""
    made = scenario.subject
    if not isinstance(made, Scenario):
        return ""
    while isinstance(made.subject, Scenario):
        made = made.subject
    kind = source(made.subject).rpartition(".")[2] if made.steps[-1].name == "" or made is scenario.subject else ""
    name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", kind).lower().strip("_")
    return name if name != kind and name.isidentifier() and not iskeyword(name) else "subject"
