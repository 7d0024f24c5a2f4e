"""Turns the values that a test passes back into source."""

from __future__ import annotations

import ast
import builtins
import dis
import enum
import functools
import linecache
import sys
from types import BuiltinFunctionType, CodeType, FunctionType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Code, Items, Literal, Node, Scenario

MAX_ITEMS = 12
MAX_DEPTH = 4
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", dict: "{}"}


class UnspeakableError(Exception):
    """No short expression gives the value."""


def spell(value: Any, made: dict[int, tuple[object, Scenario]], depth: int = 0) -> Node:
    """made has the call that constructed each object, by its ID."""
    kind = type(value)
    if (text := literal(value)) is not None:
        return Literal(text)
    if id(value) in made:
        return made[id(value)][1]
    if kind in BRACKETS and len(value) <= MAX_ITEMS and depth < MAX_DEPTH:
        items = [part for pair in value.items() for part in pair] if kind is dict else value
        return Items(BRACKETS[kind], tuple(spell(item, made, depth + 1) for item in items))
    if kind is FunctionType and value.__name__ == "<lambda>":
        return _lambda(value.__code__)
    if issubclass(kind, (type, FunctionType, BuiltinFunctionType)):
        return reference(value.__module__, value.__qualname__)
    if issubclass(kind, enum.Enum):
        return reference(kind.__module__, f"{kind.__qualname__}.{value._name_}")
    return _standard_value(value)


def _standard_value(value: Any) -> Code:
    kind = type(value)
    if kind is range or (kind is frozenset and literal(set(value))):
        return Code(repr(value))
    if kind is float:
        return Code(f"float({str(value)!r})")
    if kind.__module__ == "datetime" and "ZoneInfo" not in repr(value):
        return Code(repr(value), "import datetime")
    if kind.__module__ in ("decimal", "fractions", "uuid"):
        return Code(repr(value), f"from {kind.__module__} import {kind.__name__}")
    if kind.__name__ in ("list_iterator", "tuple_iterator", "range_iterator"):
        _, (items,), *done = value.__reduce__()
        if text := literal(list(items[done[0] or 0 if done else 0 :][: 4 * MAX_ITEMS])):
            return Code(f"iter({text})")
    raise UnspeakableError


def reference(module: str | None, qualified: str) -> Code:
    """Imports it from the outermost package that has it, as its users would."""
    name = qualified.partition(".")[0]
    found = vars(sys.modules[module]) if module in sys.modules else {}
    if "<" in qualified or name not in found or module == "__main__":
        raise UnspeakableError
    if vars(builtins).get(name) is found[name]:
        return Code(qualified)
    parts = str(module).split(".")
    homes = (parts[0].lstrip("_"), *(".".join(parts[:end]) for end in range(1, len(parts) + 1)))
    home = next(each for each in homes if each in sys.modules and vars(sys.modules[each]).get(name) is found[name])
    return Code(qualified, f"from {home} import {name}")


def _lambda(code: CodeType) -> Code:
    on_line = _lambdas_in(code.co_filename).get(code.co_firstlineno, [])
    same = [text for text in on_line if _is_same_code(code, text)]
    read = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    if not same or code.co_freevars or not read <= vars(builtins).keys():
        raise UnspeakableError
    return Code(same[0])


def _is_same_code(code: CodeType, text: str) -> bool:
    other = next(each for each in compile(text, "", "eval").co_consts if isinstance(each, CodeType))
    return (other.co_code, other.co_names, other.co_consts) == (code.co_code, code.co_names, code.co_consts)


@functools.cache
def _lambdas_in(file: str) -> dict[int, list[str]]:
    found: dict[int, list[str]] = {}
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.Lambda):
            found.setdefault(node.lineno, []).append(ast.unparse(node))
    return found
