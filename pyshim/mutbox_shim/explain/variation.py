"""Varies calls: their arguments, their subjects, and the steps that come before and after."""

from __future__ import annotations

import ast
import itertools
import keyword
import random
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mutbox_shim.explain.scenario import CALCULATIONS, ITSELF, Argument, Items, Literal, Node, Scenario, Step, with_item
from mutbox_shim.explain.values import EDGES, Values, in_turn, literals
from mutbox_shim.explain.vocabulary import ALLOWED, Vocabulary

MOST_CHANGES = 3
MAX_STEPS = 10
# The calls have run out once so many in a row were known already.
MAX_REPEATS = 1000


class Variation:
    def __init__(self, constants: Iterable[object], vocabulary: Vocabulary, changes: dict[Scenario, int]) -> None:
        """changes has the calls that are known, each with the number of changes that lead there from a test's own."""
        self._chance = random.Random(0)
        self._vocabulary, self._changes = vocabulary, changes
        self._values = Values(constants, vocabulary.texts, self._chance)
        self._objects = list(vocabulary.objects_of(self._values.classes))[:12]
        self.parents: list[Scenario] = []
        # Each has a parent, and the single changes to it that are still to come.
        self._streams: deque[tuple[Scenario, Iterator[Scenario]]] = deque()
        self._waiting: deque[tuple[Scenario, int]] = deque()
        self._is_wide = False

    def favour(self, scenario: Scenario, first: Iterable[Scenario] = ()) -> None:
        """Makes it one of the calls that are varied. first are changes to it that are known to be promising."""
        self.parents.append(scenario)
        self._streams.appendleft((scenario, self._of_scenario(scenario)))
        self._streams.appendleft((scenario, iter(first)))

    def widen(self, *, types: bool) -> None:
        """From now on, several things may change at once. With types, a value may also get another type."""
        self._is_wide, self._values.changes_types = True, types
        self._streams.extend((each, self._of_scenario(each)) for each in self.parents[:4] if types)

    def candidates(self) -> Iterator[Scenario]:
        """Yields calls that are not known yet, and makes them so. The order never varies."""
        repeats = 0
        while self.parents and repeats < MAX_REPEATS and (self._waiting or self._streams or self._is_wide):
            if not self._waiting:
                self._waiting.extend([*self._single_changes(), *(self._several_changes() if self._is_wide else ())])
                repeats += 1
                continue
            scenario, changes = self._waiting.popleft()
            repeats += 1
            if scenario not in self._changes:
                repeats, self._changes[scenario] = 0, changes
                yield scenario

    def _single_changes(self) -> Iterator[tuple[Scenario, int]]:
        for _ in range(40):
            if self._streams:
                parent, stream = self._streams.popleft()
                if scenario := next(stream, None):
                    self._streams.append((parent, stream))
                    yield scenario, self._changes.get(parent, 0) + 1

    def _several_changes(self) -> Iterator[tuple[Scenario, int]]:
        scenario = self._chance.choice(self.parents)
        start = self._changes.get(scenario, 0)
        for changes in range(1, MOST_CHANGES + 1):
            options = list(itertools.islice(self._of_scenario(scenario), self._chance.choice([30, 60, 200])))
            yield from ((each, start + changes) for each in self._chance.sample(options, min(len(options), 12)))
            scenario = self._chance.choice(options or [scenario])

    def _of_node(self, node: Node) -> Iterator[Node]:
        if isinstance(node, Literal):
            yield from literals(self._values.near(ast.literal_eval(node.text)))
        elif isinstance(node, Scenario):
            yield from self._of_parts(node)
        elif isinstance(node, Items):
            items, size = node.items, 2 if node.brackets == "{}" else 1

            def of_item(index: int) -> Iterator[tuple[Node, ...]]:
                others = in_turn([self._of_node(items[index]), self._objects])
                return (with_item(items, index, other) for other in others)

            resized = [items[size:], items[:-size], items + items[:size], items[-size:] + items[:-size]]
            yield from (replace(node, items=each) for each in in_turn([resized, *map(of_item, range(len(items)))]))

    def _of_scenario(self, scenario: Scenario) -> Iterator[Scenario]:
        sequences = (Scenario(scenario.subject, each) for each in self._sequences(scenario))
        subjects = (Scenario(each, scenario.steps) for each in self._vocabulary.subjects_like(scenario))
        parts = self._of_parts(scenario)
        return in_turn([parts, parts, parts, in_turn([sequences, sequences, subjects])])

    def _of_parts(self, scenario: Scenario) -> Iterator[Scenario]:
        """These give a result of the same kind."""

        def of_step(at: int) -> Iterator[Scenario]:
            return (Scenario(scenario.subject, with_item(steps, at, other)) for other in self._of_step(steps[at]))

        steps = scenario.steps
        subjects = (Scenario(other, steps) for other in self._of_node(scenario.subject))
        return in_turn([of_step(len(steps) - 1), subjects, in_turn(map(of_step, range(len(steps) - 1)))])

    def _sequences(self, scenario: Scenario) -> Iterator[tuple[Step, ...]]:
        """What one method does may show only in what another gives, or the second time."""
        steps = scenario.steps
        yield from (steps[:at] + steps[at + 1 :] for at in range(len(steps) - 1))
        if isinstance(scenario.subject, Scenario) and len(steps) < MAX_STEPS and steps[-1] != ITSELF:
            yield from (steps + steps[-1:], steps[:-1] + steps)
            for other in self._vocabulary.steps_after(scenario):
                yield from ((*steps, other), (*steps[:-1], other, steps[-1]))

    def _of_step(self, step: Step) -> Iterator[Step]:
        old = step.arguments or ()

        def of_argument(index: int) -> Iterator[tuple[Argument, ...]]:
            if old[index].is_rest:
                yield old[:index] + old[index + 1 :]
                yield (*old[:index], replace(old[index], name=old[index].name + "_"), *old[index:])
            for each in self._of_argument(old[index]):
                # Nobody would keep a test of what `None - price` does.
                if not (step.name in CALCULATIONS and each == Literal("None")):
                    yield with_item(old, index, replace(old[index], value=each))

        added = ((*old, each) for each in self._keywords(old)) if step.takes_any_keyword else ()
        return (replace(step, arguments=each) for each in in_turn([*map(of_argument, range(len(old))), added]))

    def _keywords(self, given: tuple[Argument, ...]) -> Iterator[Argument]:
        def with_values(argument: Argument) -> Iterator[Argument]:
            given = (replace(argument, value=each) for each in self._of_argument(argument) if each)
            return itertools.islice(given, 3)

        taken = {*keyword.kwlist, *(each.name for each in given)}
        keys = [key for key in self._values.constants[str] if key.isidentifier()]
        named = (
            Argument(key, Literal(text), by_name=True)
            for text in ("1", "'a'", "False", "None")
            for key in (*keys, "other")
        )
        known = in_turn(map(with_values, self._vocabulary.keywords()))
        return (each for each in in_turn([named, known]) if each.name not in taken)

    def _of_argument(self, argument: Argument) -> Iterator[Node | None]:
        known = self._vocabulary.values_for(argument)
        given = argument.value or (Literal(argument.default) if argument.default else None)
        named = set(re.findall(r"\w+", argument.annotation))
        allowed = {kind for name in named for kind in ALLOWED.get(name, ())}
        # With no annotation, any type may suit a parameter that is None by default.
        unknown = not named and argument.default == "None" and not known
        typed = (
            literals([*edges[1:2], *self._values.constants[kind], *edges][: 3 if unknown else None])
            for kind, edges in EDGES.items()
            if kind.__name__ in allowed or unknown
        )
        special: list[Node | None] = [None] if argument.value and argument.default is not None else []
        special += [Literal("None")] * ("NoneType" in allowed)
        if self._values.changes_types and not isinstance(given, Literal):
            special += map(Literal, ("None", "1", "'a'"))
        if isinstance(given, Literal) and given.text[0] not in "[(N" and "list" in allowed:
            special += (Items("[]", (given, other)) for other in itertools.islice(self._of_node(given), 3))
        near = self._of_node(given) if given else iter(())
        return in_turn([near, near, known, special, in_turn(typed), self._objects if argument.value else ()])
