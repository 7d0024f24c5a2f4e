"""Gathers the numbers, texts, patterns and classes that a function may compare its input with."""

from __future__ import annotations

import ast
import contextlib
import inspect
import itertools
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

MAX_PARTS = 20
SAMPLES = {r"\s": " ", r"\d": "1", r"\w": "a", r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\b": ""}
TYPE_CHECK = re.compile(r"\b(isinstance|type|hasattr|callable|int|float|str|bytes|list|tuple)\(|\b(None|except|or)\b")


def checks_types(definition: Any) -> bool:
    """Whether a function seems ready for values of several types."""
    return any(TYPE_CHECK.search(ast.unparse(statement)) for statement in definition.body)


def constants(definition: Any, lines: list[int], scopes: list[Mapping[str, Any]]) -> Iterator[object]:
    """A function's literals, and what its names stand for in each scope. Those nearest to the lines come first."""
    nodes = [node for node in ast.walk(definition) if isinstance(node, (ast.Constant, ast.Name, ast.Attribute))]
    nodes.sort(key=lambda node: min((abs(node.lineno - line) for line in lines), default=0))
    checks = (node for node in ast.walk(definition) if _is_check(node))
    checked = {part for check in checks for part in ast.walk(check)}
    for node, scope in itertools.product(nodes, scopes):
        yield from (each for each in _parts(_value_of(node, scope), 0) if node in checked or not inspect.isclass(each))


def _is_check(node: ast.AST) -> bool:
    """A class that is named anywhere else says little of what the function is given."""
    return isinstance(node, ast.Compare) or (isinstance(node, ast.Call) and ast.unparse(node.func) == "isinstance")


def keys_in(rows: list[bytes]) -> list[str]:
    """The words by which these rows of a table may be looked up."""
    return [key for row in rows for key in re.findall(r"""["']([^"'\\]+)["']\s*:""", row.decode(errors="replace"))]


def _value_of(node: ast.expr, scope: Mapping[str, Any]) -> object:
    if isinstance(node, ast.Attribute):
        return inspect.getattr_static(_value_of(node.value, scope), node.attr, None)
    return scope.get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)


def _parts(value: Any, depth: int) -> Iterator[object]:
    kind = type(value)
    if kind is re.Pattern and isinstance(value.pattern, str):
        yield value
        yield from _pieces(value.pattern)
    elif kind is str and re.search(r"\\[dsw]|\[.+\][*+]|^\^|\(\?", value):
        with contextlib.suppress(re.error), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield re.compile(value)
        yield from _pieces(value)
    elif kind in (list, tuple, set, frozenset, dict) and depth < 2:
        for part in itertools.islice(sorted(value, key=str) if kind in (set, frozenset) else value, MAX_PARTS):
            yield from _parts(part, depth + 1)
    else:
        yield value


def _pieces(pattern: str) -> Iterator[str]:
    """The words and characters that a regular expression looks for."""
    bare = re.sub(r"\(\?(P<\w+>|<?[:=!])|\{[\d,]+\}", "(", pattern)
    return (SAMPLES.get(each, each.removeprefix("\\")) for each in re.findall(r"\\.|\w+|[^$()*+?\[\]^|]", bare))
