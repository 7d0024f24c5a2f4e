"""Sees what a function compares as it runs, and changes a call so that the two sides meet.

Where one side stands in the call, the other is put in its place. Where it does not, the difference is added to each
number and each length, in case the side grows with one of them.
"""

from __future__ import annotations

import ast
import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import CodeType, FrameType
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Code, Items, Literal, Node, Scenario, with_argument, with_item
from mutbox_shim.explain.values import MAX_NUMBER, in_turn, literals

MAX_PAIRS = 12
MAX_MEMBERS = 6
MAX_CHANGES = 100
MAX_WRITTEN_LENGTH = 30
MAX_LENGTH = 1 << 17
FILLERS: dict[type, Any] = {str: "a", bytes: b"a", list: [1]}
# An operand may call these, which change nothing.
PURE = frozenset({"len", "abs", "int", "float", "round", "min", "max", "str", "ord"})

Pair = tuple[Any, Any]


class Comparisons:
    def __init__(self, definition: Any) -> None:
        self._operands: dict[int, list[tuple[CodeType, CodeType]]] = defaultdict(list)
        for node in ast.walk(definition):
            sides = [node.left, *node.comparators] if isinstance(node, ast.Compare) else []
            for left, right in itertools.pairwise(sides):
                if _is_pure(left) and _is_pure(right):
                    both = [(left, right), (right, left)]
                    self._operands[left.lineno] += [(_compiled(a), _compiled(b)) for a, b in both if not _is_fixed(a)]

    def pairs_at(self, frame: FrameType, line: int) -> Iterator[Pair]:
        """Each has a value that the function is about to compare, and the one that it compares this with."""
        for sides in self._operands.get(line, ()):
            with contextlib.suppress(Exception):
                seen, other = (eval(side, frame.f_globals, frame.f_locals) for side in sides)
                is_collection = type(other) in (list, tuple, set, frozenset, dict) and type(seen) is not type(other)
                is_collection |= type(seen) is type(other) is str and len(seen) == 1
                wanted = sorted(other, key=repr)[:MAX_MEMBERS] if is_collection else [other]
                yield from [(seen, each) for each in wanted if _are_alike(seen, each)]


def meeting(scenario: Scenario, pairs: list[Pair]) -> Iterator[Scenario]:
    def changed(way: Callable[[Any, Any, Any], Iterator[object]]) -> Iterator[Any]:
        def for_pair(pair: Pair) -> Iterator[Node]:
            return _with_one_value(scenario, lambda value: way(value, *pair))

        return in_turn(map(for_pair, pairs[:MAX_PAIRS]))

    return itertools.islice(itertools.chain(changed(_substituted), changed(_shifted)), MAX_CHANGES)


def _substituted(value: Any, seen: Any, wanted: Any) -> Iterator[object]:
    is_number = type(seen) in (int, float)
    goals = [wanted + by for by in (0, 1, -1)] if is_number else [wanted]
    if _are_alike(value, seen) and value == seen:
        yield from goals
    elif type(value) is type(seen) and not is_number and seen and seen in value:
        yield from (value.replace(seen, wanted, 1), wanted.join(value.rsplit(seen, 1)))
    elif type(value) is str and type(seen) is int:
        for match in re.finditer("[0-9]{1,18}", value):
            if int(match[0]) == seen:
                yield from (
                    value[: match.start()] + str(each).zfill(len(match[0])) + value[match.end() :] for each in goals
                )
    elif type(value) is bytes and type(seen) is type(wanted) is int:
        for size, goal in itertools.product((1, 2, 4), goals):
            with contextlib.suppress(OverflowError):
                yield _with_last(value, seen.to_bytes(size, "big"), goal.to_bytes(size, "big"))


def _with_last(value: bytes, old: bytes, new: bytes) -> bytes:
    return new.join(value.rsplit(old, 1))


def _shifted(value: Any, seen: Any, wanted: Any) -> Iterator[object]:
    for by in (wanted - seen + each for each in (0, 1, -1)) if type(seen) in (int, float) else ():
        if type(value) is float or type(value) is type(by) is int:
            yield value + by
        elif type(value) in FILLERS and type(by) is int and 0 <= len(value) + by <= MAX_LENGTH:
            filler = value[-1:] or FILLERS[type(value)]
            if by > MAX_WRITTEN_LENGTH:
                yield Code(f"{filler!r} * {len(value) + by}")
            else:
                yield value + filler * by if by > 0 else value[: len(value) + by]


def _with_one_value(node: Node, change: Callable[[Any], Iterator[object]]) -> Iterator[Node]:
    """Changes one of the plain values in it at a time. A default counts as one."""
    if isinstance(node, Literal):
        for other in _with_one_part(ast.literal_eval(node.text), change):
            yield from [other] if isinstance(other, Code) else literals([other])
    elif isinstance(node, Items):
        for index, item in enumerate(node.items):
            yield from (
                replace(node, items=with_item(node.items, index, each)) for each in _with_one_value(item, change)
            )
    elif isinstance(node, Scenario):
        for at, step in reversed(list(enumerate(node.steps))):
            for index, argument in enumerate(step.arguments or ()):
                given = argument.value or Literal(argument.default or "None")
                yield from (with_argument(node, at, index, each) for each in _with_one_value(given, change))
        yield from (Scenario(each, node.steps) for each in _with_one_value(node.subject, change))


def _with_one_part(value: Any, change: Callable[[Any], Iterator[object]]) -> Iterator[object]:
    yield from change(value)
    if type(value) is dict:
        for key, item in value.items():
            yield from ({**value, key: other} for other in _with_one_part(item, change))
            yield from ({other if each is key else each: value[each] for each in value} for other in change(key))
    elif type(value) in (list, tuple):
        for index, item in enumerate(value):
            yield from (type(value)(with_item(tuple(value), index, other)) for other in _with_one_part(item, change))


def _are_alike(one: Any, other: Any) -> bool:
    if type(one) in (int, float) and type(other) in (int, float):
        return bool(abs(one) < MAX_NUMBER**4 and abs(other) < MAX_NUMBER**4)
    return type(one) is type(other) and type(one) in (str, bytes) and literal(other) is not None


def _is_pure(operand: ast.expr) -> bool:
    return not any(
        isinstance(node, (ast.NamedExpr, ast.Await, ast.Yield, ast.YieldFrom, ast.comprehension))
        or (isinstance(node, ast.Call) and ast.unparse(node.func) not in PURE)
        for node in ast.walk(operand)
    )


def _is_fixed(operand: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name) for node in ast.walk(operand))


def _compiled(operand: ast.expr) -> CodeType:
    return compile(ast.Expression(operand), "<operand>", "eval", dont_inherit=True)
