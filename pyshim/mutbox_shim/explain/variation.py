"""Varies the arguments of calls toward the constants in a function, and toward the edges of their types."""

from __future__ import annotations

import ast
import itertools
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import (
    Argument,
    Items,
    Literal,
    Node,
    Scenario,
    arguments_of,
    nodes_in,
    source,
    subject_name,
)

EDGES: dict[type, list[Any]] = {
    bool: [True, False],
    int: [0, 1, -1, 2, 3, 10, 100],
    float: [0.0, 0.5, 1.0, -0.5, 1.5],
    str: ["", "a", "a b", " a ", "A", "é", "a.b", "1"],
    bytes: [b"", b"a", b"a.b", b"\xff"],
    list: [[], [1], [2, 1], ["a"]],
    tuple: [(), (1,), (2, 1)],
    dict: [{}, {"a": 1}],
}
MAX_CONSTANTS = 24
MAX_SHAPES = 10
# A larger number may be a size, and fill the memory.
MAX_NUMBER = 1 << 33
MOST_CHANGES = 3


class Variation:
    def __init__(self, seeds: list[Scenario], constants: Iterable[object], others: Iterable[Scenario]) -> None:
        """others are further calls that the tests make, whose arguments may suit parameters of the same names."""
        self._seeds = seeds
        self._constants: dict[type, list[Any]] = defaultdict(list)
        for constant in constants:
            known = self._constants[type(constant)]
            if type(constant) in (int, float, str, bytes) and constant not in known and len(known) < MAX_CONSTANTS:
                known += [constant] if literal(constant, 40) else []
        self._by_name: dict[str, dict[str, Node]] = defaultdict(dict)
        for node in itertools.chain.from_iterable(map(nodes_in, [*seeds, *others])):
            for argument in arguments_of(node) if isinstance(node, Scenario) else ():
                if argument.value and len(self._by_name[argument.name]) < MAX_SHAPES:
                    self._by_name[argument.name].setdefault(_shape(argument.value), argument.value)

    def candidates(self, most: int) -> list[Scenario]:
        """The seeds, then single changes to one of each shape, then a few changes at once. The order never varies."""
        found, by_shape = dict.fromkeys(self._seeds), dict[str, Scenario]()
        for seed in sorted(self._seeds, key=lambda each: len(repr(each))):
            by_shape.setdefault(_shape(seed), seed)
        varied = list(dict.fromkeys([*by_shape.values(), *self._seeds]))[:MAX_SHAPES]
        found.update(dict.fromkeys(itertools.islice(_in_turn(map(self._of_scenario, varied)), most * 2 // 3)))
        chance, singles = random.Random(0), list(found)
        for _ in range(most // 30 if singles else 0):
            scenario = chance.choice(singles)
            for _ in range(1, MOST_CHANGES):
                options = list(self._of_scenario(scenario)) or [scenario]
                found.update(dict.fromkeys(chance.sample(options, min(len(options), 5))))
                scenario = chance.choice(options)
        return list(found)

    def _of_node(self, node: Node) -> Iterator[Node]:
        if isinstance(node, Literal):
            yield from _literals(self._of_value(ast.literal_eval(node.text)))
        elif isinstance(node, Scenario):
            yield from self._of_scenario(node)
        elif isinstance(node, Items):
            for index, item in enumerate(node.items):
                yield from (replace(node, items=_with(node.items, index, other)) for other in self._of_node(item))

    def _of_scenario(self, scenario: Scenario) -> Iterator[Scenario]:
        def of_argument(at: int, index: int) -> Iterator[Scenario]:
            step = scenario.steps[at]
            old = step.arguments or ()
            for value in self._of_argument(old[index]):
                changed = replace(step, arguments=_with(old, index, replace(old[index], value=value)))
                yield replace(scenario, steps=_with(scenario.steps, at, changed))

        steps = list(enumerate(scenario.steps))
        shorter = (replace(scenario, steps=scenario.steps[:at] + scenario.steps[at + 1 :]) for at, _ in steps[:-1])
        subjects = (replace(scenario, subject=other) for other in self._of_node(scenario.subject))
        arguments = [of_argument(at, index) for at, step in steps[::-1] for index in range(len(step.arguments or ()))]
        # A method may behave otherwise the second time.
        twice = [replace(scenario, steps=scenario.steps + scenario.steps[-1:])] if subject_name(scenario) else []
        return _in_turn([twice, *arguments, subjects, shorter])

    def _of_argument(self, argument: Argument) -> Iterator[Node | None]:
        known = list(self._by_name.get(argument.name, {}).values())
        given = argument.value or (Literal(argument.default) if argument.default else None)
        allowed = set(re.findall(r"\w+", argument.annotation))
        # With no annotation, any type may suit a parameter that is None by default.
        unknown = not allowed and argument.default == "None" and not known
        typed = (
            _literals([*self._constants[kind], *edges][: 3 if unknown else None])
            for kind, edges in EDGES.items()
            if kind.__name__ in allowed or unknown
        )
        special: list[Node | None] = [None] if argument.value and argument.default else []
        special += [Literal("None")] * bool(allowed & {"None", "Optional"})
        if isinstance(given, Literal) and allowed & {"Iterable", "Sequence", "list"}:
            special += (Items("[]", (given, other)) for other in itertools.islice(self._of_node(given), 3))
        return _in_turn([self._of_node(given) if given else (), known, special, *typed])

    def _of_value(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in (int, float):
            numbers = [each for each in self._constants[int] + self._constants[float] if abs(each) < MAX_NUMBER]
            near = (number + by for number in (*numbers, value) for by in (0, -1, 1))
            yield from (kind(each) for each in (*near, -value, 2 * value))
        elif kind in (str, bytes):
            joined = (each for text in self._constants[kind] for each in (text, text + value, value + text))
            cut = (value[:-1], value[1:], value + value, value.swapcase(), *self._resized(value))
            yield from _in_turn([joined, cut, (value + edge for edge in EDGES[kind][::-1] if edge)])
        elif kind in (list, tuple):
            yield from (value[:-1], value[1:], value[::-1], value + value[:1], *self._resized(value))
            for index, item in enumerate(value[:3]):
                yield from (kind(_with(tuple(value), index, other)) for other in self._of_value(item))
        elif kind is dict:
            for key in list(value)[:3]:
                yield {each: item for each, item in value.items() if each != key}
                yield from ({**value, key: other} for other in self._of_value(value[key]))
            yield from ({**value, key: 1} for key in (*self._constants[str], "other"))
        yield from EDGES.get(kind, ())

    def _resized(self, value: Any) -> Iterator[object]:
        for size in self._constants[int] if value else ():
            yield from ((value * (size + 1))[:length] for length in (size, size + 1, size - 1) if 0 < size < 100)


def _in_turn(sources: Iterable[Iterable[Any]]) -> Iterator[Any]:
    """Takes one from each in turn, so that a limit leaves some of all."""
    missing = object()
    rounds = itertools.zip_longest(*sources, fillvalue=missing)
    return (item for item in itertools.chain.from_iterable(rounds) if item is not missing)


def _shape(node: Node) -> str:
    """It is equal for calls that differ only in the values of their numbers and texts."""
    return re.sub(r"""'[^']*'|"[^"]*"|\d+""", "_", source(node))


def _literals(values: Iterable[object]) -> Iterator[Node]:
    return (Literal(text) for text in map(literal, values) if text)


def _with(items: tuple[Any, ...], index: int, item: object) -> tuple[Any, ...]:
    return (*items[:index], item, *items[index + 1 :])
