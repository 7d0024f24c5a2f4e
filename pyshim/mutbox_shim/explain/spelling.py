"""Turns the values that a test passes back into source.

A near value will do, since a new test pins what the code does with the value that is written.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import dis
import enum
import functools
import io
import itertools
import linecache
import sys
from types import BuiltinFunctionType, CodeType, FunctionType, GeneratorType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Code, Items, Literal, Node, Scenario, Step

MAX_ITEMS = 12
MAX_DEPTH = 4
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", dict: "{}"}
MAX_TEXT = 120
# It stands for a mock, and for a function that cannot be written out.
SPY = Code("Mock(return_value=None)", "from unittest.mock import Mock")


class UnspeakableError(Exception):
    """No short expression gives the value."""


def spell(value: Any, made: dict[int, tuple[object, Scenario]], depth: int = 0) -> Node:
    """made has the call that gave each object, by its ID."""
    kind = type(value)
    if (text := literal(value)) is not None:
        return Literal(text)
    if id(value) in made:
        return made[id(value)][1]
    if kind.__module__ == "unittest.mock":
        return SPY
    if issubclass(kind, enum.Enum):
        return reference(kind.__module__, f"{kind.__qualname__}.{value._name_}")
    with contextlib.suppress(UnspeakableError):
        if kind is FunctionType and value.__name__ == "<lambda>":
            return _lambda(value.__code__)
        if issubclass(kind, (type, FunctionType, BuiltinFunctionType)):
            return reference(value.__module__, value.__qualname__)
        if kind not in BRACKETS and str(kind.__module__).partition(".")[0] in sys.stdlib_module_names:
            return _standard_value(value)
    if issubclass(kind, (str, bytes)):
        return Literal(repr((str if issubclass(kind, str) else bytes).__getitem__(value, slice(MAX_TEXT))))
    base = next((each for each in BRACKETS if issubclass(kind, each)), None)
    if base and depth < MAX_DEPTH:
        first = list(itertools.islice(dict.items(value) if base is dict else value, MAX_ITEMS))
        items = [part for pair in first for part in pair] if base is dict else first
        return Items(BRACKETS[base], tuple(spell(item, made, depth + 1) for item in items))
    if callable(value) and not issubclass(kind, type):
        return SPY
    raise UnspeakableError


def _standard_value(value: Any) -> Node:
    kind = type(value)
    if kind is float:
        return Code(f"float({str(value)!r})")
    if kind.__name__ in ("list_iterator", "tuple_iterator", "range_iterator"):
        _, (items,), *done = value.__reduce__()
        text = f"iter({literal(list(items[done[0] or 0 if done else 0 :][: 4 * MAX_ITEMS]))})"
    elif kind is GeneratorType:
        text = "iter([1, 2, 3])"  # to look at its items would use them up
    elif kind is memoryview:
        text = f"memoryview({value.tobytes()[:MAX_TEXT]!r})"
    elif kind in (io.StringIO, io.BytesIO):
        text = f"io.{kind.__name__}({value.getvalue()[:MAX_TEXT]!r})"
    else:
        text = repr(value)
    try:
        return _node_of(ast.parse(text if len(text) <= 2 * MAX_TEXT else "", mode="eval").body, kind)
    except SyntaxError:
        raise UnspeakableError from None


def _node_of(tree: ast.expr, kind: type) -> Node:
    """Takes the repr of a value apart, so that the numbers in a date, say, can be varied."""
    with contextlib.suppress(ValueError):
        return spell(ast.literal_eval(tree), {})
    if isinstance(tree, ast.Call):
        arguments = [Argument(f"{kind.__name__}_{i}", _node_of(each, kind)) for i, each in enumerate(tree.args)]
        arguments += [Argument(str(each.arg), _node_of(each.value, kind), by_name=True) for each in tree.keywords]
        return Scenario(_node_of(tree.func, kind), (Step("", tuple(arguments)),))
    text = ast.unparse(tree)
    root, dot, _ = text.partition(".")
    if text == kind.__name__ and kind.__module__ != "builtins":
        return reference(kind.__module__, kind.__qualname__)
    if text in vars(builtins):
        return Code(text)
    if dot and root in sys.stdlib_module_names:
        return Code(text, f"import {root}")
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
    if parts[0] == "_hashlib" and name.startswith("openssl_"):
        return Code(f"hashlib.{name.removeprefix('openssl_')}", "import hashlib")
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
