"""Turns the values that a test passes back into source.

A near value will do, since a new test pins what the code does with the value that is written.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import datetime
import dis
import enum
import functools
import io
import itertools
import keyword
import linecache
import sys
from collections.abc import Callable
from types import BuiltinFunctionType, CodeType, FunctionType, GeneratorType
from typing import Any

from mutbox_shim.explain import files
from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Code, Items, Literal, Node, Scenario, Step, with_argument

MAX_ITEMS = 12
MAX_DEPTH = 4
BRACKETS: dict[type, str] = {list: "[]", tuple: "()", dict: "{}"}
MAX_TEXT = 120
# A document or a token that is cut short is mostly refused, so only a very long one is.
MAX_WHOLE_TEXT = 600
TIME_PARTS = ["hour", "minute", "second", "microsecond", "tzinfo"]
PARTS = {
    "datetime.time": TIME_PARTS,
    "datetime.datetime": ["year", "month", "day", *TIME_PARTS],
    "datetime.timedelta": ["days", "seconds", "microseconds"],
}
# It stands for a mock, and for a function that cannot be written out.
SPY = Code("Mock(return_value=None)", "from unittest.mock import Mock")


class UnspeakableError(Exception):
    """No short expression gives the value."""


def checked_name(name: str) -> str:
    """Any text can be a key of **kwargs or the name of an attribute, but not any can be written with no quotes."""
    if not name.isidentifier() or keyword.iskeyword(name):
        raise UnspeakableError
    return name


def spell(value: Any, known: Callable[[object, int], Node | None] = lambda *_: None, depth: int = 0) -> Node:
    """known spells the project's own objects. It also takes how deep in another value they are."""
    kind = type(value)
    if file := files.spell_temporary(value):
        return file
    if (text := literal(value)) is not None:
        if not files.holds_temporary(value):
            return Literal(text)
        if kind not in BRACKETS:
            raise UnspeakableError
    if node := known(value, depth):
        return node
    if kind.__module__ == "unittest.mock":
        return SPY
    if issubclass(kind, enum.Enum):
        return reference(kind.__module__, f"{kind.__qualname__}.{value._name_}")
    with contextlib.suppress(UnspeakableError):
        if kind is FunctionType and value.__name__ == "<lambda>":
            return _lambda(value.__code__)
        if kind is FunctionType and "<locals>" in value.__qualname__:
            return _lambda_for(value)
        if issubclass(kind, (type, FunctionType, BuiltinFunctionType)):
            return reference(value.__module__, value.__qualname__)
        if kind in (datetime.datetime, datetime.time) and (zone := value.tzinfo and known(value.tzinfo, depth + 1)):
            return _in_zone(_standard_value(value.replace(tzinfo=None)), zone)
        if kind not in BRACKETS and str(kind.__module__).partition(".")[0] in sys.stdlib_module_names:
            return _standard_value(value)
    if kind in (str, bytes) and len(value) <= MAX_WHOLE_TEXT:
        return Literal(repr(value))
    if issubclass(kind, (str, bytes)):
        return Literal(repr((str if issubclass(kind, str) else bytes).__getitem__(value, slice(MAX_TEXT))))
    base = next((each for each in BRACKETS if issubclass(kind, each)), None)
    if base and depth < MAX_DEPTH:
        first = list(itertools.islice(dict.items(value) if base is dict else value, MAX_ITEMS))
        items = [part for pair in first for part in pair] if base is dict else first
        return Items(BRACKETS[base], tuple(spell(item, known, depth + 1) for item in items))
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


def _in_zone(moment: Any, zone: Node) -> Node:
    """The project's own time zone has no repr that gives it back."""
    names = [each.name for each in moment.steps[0].arguments]
    return with_argument(moment, 0, names.index("tzinfo"), zone)


def _node_of(tree: ast.expr, kind: type) -> Node:
    """Takes the repr of a value apart, so that the numbers in a date, say, can be varied."""
    with contextlib.suppress(ValueError):
        return spell(ast.literal_eval(tree))
    if isinstance(tree, ast.Call):
        arguments = [Argument(f"{kind.__name__}_{i}", _node_of(each, kind)) for i, each in enumerate(tree.args)]
        arguments += [Argument(str(each.arg), _node_of(each.value, kind), by_name=True) for each in tree.keywords]
        # A repr leaves out the parts that are at their defaults, which may be worth varying too.
        named = {each.arg for each in tree.keywords}
        parts = PARTS.get(ast.unparse(tree.func), [])[len(tree.args) :]
        arguments += [
            Argument(name, None, True, "None" if name == "tzinfo" else "0", name * (name == "tzinfo"))
            for name in parts
            if name not in named
        ]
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
    name, *_ = map(checked_name, qualified.split("."))
    found = vars(sys.modules[module]) if module in sys.modules else {}
    if name not in found or module == "__main__":
        raise UnspeakableError
    if vars(builtins).get(name) is found[name]:
        return Code(qualified)
    parts = str(module).split(".")
    if parts[0] == "_hashlib" and name.startswith("openssl_"):
        return Code(f"hashlib.{name.removeprefix('openssl_')}", "import hashlib")
    homes = (parts[0].lstrip("_"), *(".".join(parts[:end]) for end in range(1, len(parts) + 1)))
    home = next(each for each in homes if each in sys.modules and vars(sys.modules[each]).get(name) is found[name])
    return Code(qualified, f"from {home} import {name}")


def class_reference(kind: type) -> Code:
    """A class that a test defines inside a function cannot be imported, so its nearest base stands for it."""
    base = next(each for each in kind.__mro__ if "<" not in each.__qualname__)
    if base is not kind and base.__module__.partition(".")[0] in sys.stdlib_module_names:
        raise UnspeakableError
    return reference(base.__module__, base.__qualname__)


def _lambda(code: CodeType) -> Code:
    on_line = _lambdas_in(code.co_filename).get(code.co_firstlineno, [])
    same = [text for text in on_line if _is_same_code(code, text)]
    if not (same and _stands_alone(code)):
        raise UnspeakableError
    return Code(same[0])


def _lambda_for(function: FunctionType) -> Code:
    """Takes the place of a test's own function that only returns something."""
    code = function.__code__
    text = _short_functions_in(code.co_filename).get(code.co_firstlineno)
    if not (text and _stands_alone(code)):
        raise UnspeakableError
    return Code(text)


def _stands_alone(code: CodeType) -> bool:
    read = {each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"}
    return not code.co_freevars and read <= vars(builtins).keys()


@functools.cache
def _short_functions_in(file: str) -> dict[int, str]:
    """Each as a lambda, by its first line."""
    found = {}
    for node in ast.walk(ast.parse("".join(linecache.getlines(file)))):
        if isinstance(node, ast.FunctionDef) and isinstance(last := node.body[-1], ast.Return) and last.value:
            for parameter in ast.walk(node.args):
                if isinstance(parameter, ast.arg):
                    parameter.annotation = None
            if len(node.body) == 1 + bool(ast.get_docstring(node)):
                line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
                found[line] = ast.unparse(ast.Lambda(node.args, last.value))
    return found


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
