"""Varies the arguments of calls toward the constants in a function, and toward the edges of their types."""

from __future__ import annotations

import ast
import itertools
import keyword
import random
import re
from collections import defaultdict, deque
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
    Step,
    arguments_of,
    nodes_in,
    shape_of,
    source,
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
MAX_STEPS = 8
MAX_WORDS = 60
READABLE_LENGTH = 40
SPLICES = 24
# The calls have run out once so many in a row were known already.
MAX_REPEATS = 2000


class Variation:
    def __init__(self, constants: Iterable[object], others: Iterable[Scenario]) -> None:
        """others are the calls that the tests make. Their arguments may suit parameters of the same names."""
        self._chance = random.Random(0)
        self._parents: list[Scenario] = []
        # Each has the single changes to one parent that are still to come.
        self._streams: deque[Iterator[Scenario]] = deque()
        self._waiting: deque[Scenario] = deque()
        self._is_wide = self._changes_types = False
        self._constants: dict[type, list[Any]] = defaultdict(list)
        for constant in constants:
            known = self._constants[type(constant)]
            if type(constant) in (int, float, str, bytes) and constant not in known and len(known) < MAX_CONSTANTS:
                known += [constant] if literal(constant, 40) else []
        self._by_name: dict[str, dict[str, Node]] = defaultdict(dict)
        self._steps: dict[str, dict[str, Step]] = defaultdict(dict)
        words: set[str] = set()
        for node in itertools.chain.from_iterable(map(nodes_in, others)):
            if isinstance(node, Scenario):
                self._learn(node)
            elif isinstance(node, Literal) and node.text[0] in "'\"":
                words.update(_words(ast.literal_eval(node.text)))
        self._words = sorted(words, key=lambda word: (len(word), word))[:MAX_WORDS]

    def _learn(self, scenario: Scenario) -> None:
        for argument in arguments_of(scenario):
            if argument.value and len(self._by_name[argument.name]) < MAX_SHAPES:
                self._by_name[argument.name].setdefault(shape_of(argument.value), argument.value)
        if family := _family(scenario):
            self._steps[family].setdefault(scenario.steps[-1].name, scenario.steps[-1])

    def favour(self, scenario: Scenario) -> None:
        """Makes it one of the calls that are varied."""
        self._parents.append(scenario)
        self._streams.append(self._of_scenario(scenario))

    def widen(self, *, types: bool) -> None:
        """From now on, several things may change at once. With types, a value may also get another type."""
        self._is_wide, self._changes_types = True, types
        self._streams.extend(map(self._of_scenario, self._parents if types else ()))

    def candidates(self, seen: set[Scenario]) -> Iterator[Scenario]:
        """Yields calls that are not among those seen, and adds them there. The order never varies."""
        repeats = 0
        while self._parents and repeats < MAX_REPEATS and (self._waiting or self._streams or self._is_wide):
            if not self._waiting:
                self._waiting.extend([*self._single_changes(), *(self._several_changes() if self._is_wide else ())])
            elif (scenario := self._waiting.popleft()) in seen:
                repeats += 1
            else:
                repeats = 0
                seen.add(scenario)
                yield scenario

    def _single_changes(self) -> Iterator[Scenario]:
        for _ in range(40):
            if self._streams and (scenario := next(stream := self._streams.popleft(), None)):
                self._streams.append(stream)
                yield scenario

    def _several_changes(self) -> Iterator[Scenario]:
        scenario = self._chance.choice(self._parents)
        for _ in range(MOST_CHANGES):
            options = list(itertools.islice(self._of_scenario(scenario), 300)) or [scenario]
            yield from self._chance.sample(options, min(len(options), 12))
            scenario = self._chance.choice(options)

    def _of_node(self, node: Node) -> Iterator[Node]:
        if isinstance(node, Literal):
            yield from _literals(self._of_value(ast.literal_eval(node.text)))
        elif isinstance(node, Scenario):
            # An expression has room for only one step.
            yield from (each for each in self._of_scenario(node) if len(each.steps) == 1)
        elif isinstance(node, Items):
            items, size = node.items, 2 if node.brackets == "{}" else 1

            def of_item(index: int) -> Iterator[tuple[Node, ...]]:
                return (_with(items, index, other) for other in self._of_node(items[index]))

            resized = [items[size:], items[:-size], items + items[:size]]
            yield from (replace(node, items=each) for each in _in_turn([resized, *map(of_item, range(len(items)))]))

    def _of_scenario(self, scenario: Scenario) -> Iterator[Scenario]:
        def of_step(at: int) -> Iterator[Scenario]:
            return (replace(scenario, steps=_with(steps, at, other)) for other in self._of_step(steps[at]))

        steps = scenario.steps
        subjects = (replace(scenario, subject=other) for other in self._of_node(scenario.subject))
        earlier = _in_turn(map(of_step, range(len(steps) - 1)))
        sequences = (replace(scenario, steps=each) for each in self._sequences(scenario))
        return _in_turn([of_step(len(steps) - 1), subjects, earlier, sequences])

    def _sequences(self, scenario: Scenario) -> Iterator[tuple[Step, ...]]:
        """What one method does may show only in what another gives, or the second time."""
        steps = scenario.steps
        yield from (steps[:at] + steps[at + 1 :] for at in range(len(steps) - 1))
        if (family := _family(scenario)) and len(steps) < MAX_STEPS:
            yield from (steps + steps[-1:], steps[:-1] + steps)
            for other in self._steps[family].values():
                yield from ((*steps, other), (*steps[:-1], other, steps[-1]))

    def _of_step(self, step: Step) -> Iterator[Step]:
        old = step.arguments or ()

        def of_argument(index: int) -> Iterator[tuple[Argument, ...]]:
            if old[index].is_rest:
                yield old[:index] + old[index + 1 :]
                yield (*old[:index], replace(old[index], name=old[index].name + "_"), *old[index:])
            yield from (_with(old, index, replace(old[index], value=each)) for each in self._of_argument(old[index]))

        taken = {*keyword.kwlist, *(each.name for each in old)}
        keys = [key for key in self._constants[str] if step.takes_any_keyword and key.isidentifier()]
        added = (
            (*old, Argument(key, Literal(text), by_name=True))
            for text in ("1", "'a'", "False", "None")
            for key in (*keys, *["other"] * step.takes_any_keyword)
            if key not in taken
        )
        return (replace(step, arguments=each) for each in _in_turn([*map(of_argument, range(len(old))), added]))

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
        if self._changes_types and not isinstance(given, Literal):
            special += map(Literal, ("None", "1", "'a'"))
        if isinstance(given, Literal) and allowed & {"Iterable", "Sequence", "list"}:
            special += (Items("[]", (given, other)) for other in itertools.islice(self._of_node(given), 3))
        return _in_turn([self._of_node(given) if given else (), known, special, *typed])

    def _of_value(self, value: Any) -> Iterator[object]:
        others = _of_other_types(value) if self._changes_types else ()
        return _in_turn([itertools.chain(self._near(value), EDGES.get(type(value), ())), others])

    def _near(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in (int, float):
            numbers = [each for each in self._constants[int] + self._constants[float] if abs(each) < MAX_NUMBER]
            near = (number + by for number in (*numbers, value) for by in (0, -1, 1))
            yield from (kind(each) for each in _in_turn([near, (0, -value, 2 * value, -1)]))
        elif kind in (str, bytes):
            joined = (each for text in self._constants[kind] for each in (text, text + value, value + text))
            cut = (value[:0], value[:-1], value[1:], value + value, value.swapcase(), *self._resized(value))
            edged = (each for edge in EDGES[kind][::-1] if edge for each in (value + edge, edge + value))
            yield from _in_turn([joined, cut, edged, (self._spliced(value) for _ in range(SPLICES))])
        elif kind in (list, tuple):

            def of_item(index: int) -> Iterator[object]:
                return (kind(_with(tuple(value), index, other)) for other in self._of_value(value[index]))

            resized = (value[:0], value[:-1], value[1:], value[::-1], value + value[:1], *self._resized(value))
            yield from _in_turn([resized, *map(of_item, range(min(len(value), 4)))])
        elif kind is dict:

            def of_key(key: object) -> Iterator[object]:
                rest = {each: item for each, item in value.items() if each != key}
                renamed = ({**rest, other: value[key]} for other in self._near(key))
                changed = ({**value, key: other} for other in self._of_value(value[key]))
                return _in_turn([[rest], changed, itertools.islice(renamed, 8)])

            added = ({**value, key: 1} for key in (*self._constants[str], "other"))
            yield from _in_turn([*map(of_key, list(value)[:4]), added])

    def _spliced(self, value: Any) -> object:
        """Adds, drops, doubles or replaces one word or sign."""
        if isinstance(value, bytes):
            return str(self._spliced(value.decode("latin-1"))).encode("latin-1", "replace")
        pick, words = self._chance.choice, _words(value)
        piece = pick(pick([self._constants[str], self._words, EDGES[str]]) or EDGES[str])
        at = self._chance.randrange(len(words) + 1)
        old, number = "".join(words[at : at + 1]), str(pick(self._constants[int] + EDGES[int]))
        words[at : at + 1] = [pick([piece, piece + old, piece + old, "", old * 2, number])]
        return "".join(words)

    def _resized(self, value: Any) -> Iterator[object]:
        for size in self._constants[int] if value else ():
            yield from ((value * (size + 1))[:length] for length in (size, size + 1, size - 1) if 0 < size < 100)


def _in_turn(sources: Iterable[Iterable[Any]]) -> Iterator[Any]:
    """Takes one from each in turn, so that a limit leaves some of all."""
    missing = object()
    rounds = itertools.zip_longest(*sources, fillvalue=missing)
    return (item for item in itertools.chain.from_iterable(rounds) if item is not missing)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|\W", text)


def _family(scenario: Scenario) -> str:
    """It is equal for the calls on objects that one class or function has made, and empty for other calls."""
    made = scenario.subject
    return f"{source(made.subject)}.{made.steps[-1].name}" if isinstance(made, Scenario) else ""


def _of_other_types(value: object) -> Iterator[object]:
    others: list[object] = [None, [value], "", 0, [], {}, True, 1, "a", (value,), 1.5, {"a": value}]
    if isinstance(value, (str, bytes)):
        others.insert(0, value.encode(errors="replace") if isinstance(value, str) else value.decode("latin-1"))
    elif isinstance(value, (int, float)):
        others.insert(0, str(value))
    return (other for other in others if type(other) is not type(value))


def simpler_than(scenario: Scenario) -> Iterator[Scenario]:
    """The scenario without each of its earlier steps and each optional argument, and with each long value cut short."""
    steps = scenario.steps
    yield from (replace(scenario, steps=steps[:at] + steps[at + 1 :]) for at in range(len(steps) - 1))
    for index, argument in enumerate(old := steps[-1].arguments or ()):
        omitted = [None] if argument.value and argument.default and argument.by_name else []
        for value in (*omitted, *_shorter_than(argument.value)):
            last = replace(steps[-1], arguments=_with(old, index, replace(argument, value=value)))
            yield replace(scenario, steps=(*steps[:-1], last))
    if isinstance(scenario.subject, Scenario):
        yield from (replace(scenario, subject=other) for other in simpler_than(scenario.subject))


def _shorter_than(node: Node | None) -> Iterator[Node]:
    """A long list, dictionary or text without each half of its parts, and then without each quarter."""
    if node is None or len(source(node)) <= READABLE_LENGTH:
        return
    if isinstance(node, Items):
        size = 2 if node.brackets == "{}" else 1
        entries = [node.items[at : at + size] for at in range(0, len(node.items), size)]
        yield from (replace(node, items=sum(rest, ())) for rest in _without_parts(entries))
    elif isinstance(node, Literal):
        value = ast.literal_eval(node.text)
        if isinstance(value, str):
            yield from _literals(map("".join, _without_parts(_words(value))))
        elif isinstance(value, (list, dict)):
            parts = list(value.items()) if isinstance(value, dict) else value
            yield from _literals(map(type(value), _without_parts(parts)))


def _without_parts(parts: list[Any]) -> Iterator[list[Any]]:
    for size in (len(parts) // 2, len(parts) // 4):
        yield from (parts[:at] + parts[at + size :] for at in (range(0, len(parts), size) if size else ()))


def _literals(values: Iterable[object]) -> Iterator[Node]:
    return (Literal(text) for text in map(literal, values) if text)


def _with(items: tuple[Any, ...], index: int, item: object) -> tuple[Any, ...]:
    return (*items[:index], item, *items[index + 1 :])
