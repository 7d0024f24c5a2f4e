"""Proposes shorter calls in the place of one that tells a mutant from the original."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mutbox_shim.explain.scenario import ITSELF, Items, Literal, Node, Scenario, source, with_argument
from mutbox_shim.explain.values import literals, words_in

READABLE_LENGTH = 40


def simpler_than(scenario: Scenario) -> Iterator[Scenario]:
    """The scenario without each of its earlier steps and each optional argument, and with each long value cut short."""
    steps, subject = scenario.steps, scenario.subject
    yield from (replace(scenario, steps=steps[:at] + steps[at + 1 :]) for at in range(len(steps) - 1))
    for at, step in enumerate(steps):
        for index, argument in enumerate(step.arguments or ()):
            omitted = [None] if argument.value and argument.default is not None and argument.by_name else []
            yield from (with_argument(scenario, at, index, each) for each in (*omitted, *_shorter_than(argument.value)))
    if isinstance(subject, Scenario):
        yield from (replace(scenario, subject=other) for other in simpler_than(subject))
        # One link of a chain of calls may not be needed.
        if isinstance(subject.subject, Scenario) and len(subject.steps) == 1:
            yield replace(scenario, subject=subject.subject)


def _shorter_than(node: Node | None) -> Iterator[Node]:
    """A long list, dictionary or text without each half of its parts, and then without each quarter."""
    if isinstance(node, Scenario):
        yield from [node.subject] if node.steps == (ITSELF,) else simpler_than(node)
    if node is None or len(source(node)) <= READABLE_LENGTH:
        return
    if isinstance(node, Items):
        size = 2 if node.brackets == "{}" else 1
        entries = [node.items[at : at + size] for at in range(0, len(node.items), size)]
        yield from (replace(node, items=sum(rest, ())) for rest in _without_parts(entries))
    elif isinstance(node, Literal):
        value = ast.literal_eval(node.text)
        if isinstance(value, str):
            yield from literals(map("".join, _without_parts(words_in(value))))
        elif isinstance(value, (list, dict)):
            parts = list(value.items()) if isinstance(value, dict) else value
            yield from literals(map(type(value), _without_parts(parts)))


def _without_parts(parts: list[Any]) -> Iterator[list[Any]]:
    for size in (len(parts) // 2, len(parts) // 4):
        yield from (parts[:at] + parts[at + size :] for at in (range(0, len(parts), size) if size else ()))
