"""Watches the tests call some functions. As the process ends, it seeks calls that tell a mutant from the original."""

from __future__ import annotations

import ast
import atexit
import contextlib
import functools
import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import CodeType, FunctionType
from typing import Any

from mutbox_shim.explain import swap, testcode, trial
from mutbox_shim.explain.scenario import Scenario
from mutbox_shim.explain.seeds import Seeds, function_of
from mutbox_shim.explain.variation import Variation
from mutbox_shim.functions import UnswitchableError

MAX_CANDIDATES = 1500
# The best test is chosen among so many. The host gets a few, as the best may prove unsteady.
ENOUGH_TESTS = 25
OFFERED = 2
TEST_FILE = re.compile(r"(^|/)(tests?|testing)/|(^|/)(test_[^/]*|[^/]*_tests?|tests?|conftest)\.py$")

_clock = time.monotonic
_real_path: Callable[[str], str] = functools.cache(os.path.realpath)


@functools.cache
def start(task_file: str) -> None:
    """Each mutated file calls this as it is imported. internal/lang/python/runner/explain.go writes the task."""
    with open(task_file, encoding="utf-8") as file:
        search = Search(json.load(file))
    sys.setprofile(search.seeds.profile)
    atexit.register(search.run)


class Search:
    def __init__(self, task: dict[str, Any]) -> None:
        self._task, self._root, self._process = task, task["root"] + "/", os.getpid()
        self._dialect = testcode.UNITTEST if task["unittest"] else testcode.PYTEST
        self._by_function: dict[tuple[str, int], list[dict[str, Any]]] = {}
        for mutant in task["mutants"]:
            self._by_function.setdefault((mutant["file"], mutant["functionLine"]), []).append(mutant)
        self.seeds = Seeds(self._is_test, self._is_ours, lambda code: self._place_of(code) in self._by_function)

    def _name_of(self, file: str) -> str:
        return _real_path(file).removeprefix(self._root)

    def _is_ours(self, file: str) -> bool:
        return not file.startswith("<") and not self._name_of(file).startswith("/") and "-packages/" not in file

    def _is_test(self, file: str) -> bool:
        return self._name_of(file) not in self._task["files"] and bool(TEST_FILE.search(self._name_of(file)))

    def _place_of(self, code: CodeType) -> tuple[str, int] | None:
        return (self._name_of(code.co_filename), code.co_firstlineno) if code.co_name.isidentifier() else None

    def run(self) -> None:
        sys.setprofile(None)
        if os.getpid() != self._process:
            return
        reached = {self._place_of(code): code for code, seeds in self.seeds.found.items() if seeds}
        due, end = [place for place in self._by_function if place in reached], _clock() + self._task["seconds"]
        with open(self._task["log"], "a", encoding="utf-8", buffering=1) as log:
            for index, place in enumerate(due):
                # A function may take more than its share, as most need much less.
                deadline = _clock() + (end - _clock()) / min(len(due) - index, 4)
                if function := function_of(reached[place]):
                    for record in self._search(function, self._by_function[place], deadline):
                        log.write(json.dumps(record) + "\n")

    def _search(self, function: FunctionType, mutants: list[dict[str, Any]], deadline: float) -> Iterator[object]:
        text = self._task["files"][mutants[0]["file"]].encode()
        others = (seed for seeds in self.seeds.found.values() for seed in seeds)
        variation = Variation(list(self.seeds.found[function.__code__]), _constants(function, text), others)
        originals: dict[Scenario, trial.Outcome] = {}
        share = (deadline - _clock()) / (len(mutants) + 1)
        for scenario in _until(_clock() + share, variation.candidates(MAX_CANDIDATES)):
            if (outcome := trial.run(scenario)).usable:
                originals[scenario] = outcome
        for mutant in mutants:
            changed = text[: mutant["start"]] + mutant["replacement"].encode() + text[mutant["end"] :]
            differing: list[tuple[Scenario, trial.Outcome]] = []
            tried = 0
            with contextlib.suppress(UnswitchableError, SyntaxError), swap.mutated(function, changed):
                for scenario in _until(_clock() + 2 * share, list(originals)):
                    outcome, tried = trial.run(scenario), tried + 1
                    if outcome != originals[scenario] and outcome.raised is not trial.OutOfTime:
                        differing.append((scenario, outcome))
                    if len(differing) == ENOUGH_TESTS:
                        break
                # The earlier steps are mostly needless.
                for scenario in [replace(each, steps=each.steps[-1:]) for each, _ in differing if each.steps[1:]]:
                    differing.append((scenario, trial.run(scenario)))
            found = [(scenario, steady, other) for scenario, other in differing if (steady := _steady(scenario))]
            tests = [test for each in found if (test := self._test_of(*each))]
            for test in sorted(tests, key=testcode.Test.awkwardness)[:OFFERED]:
                yield {"mutant": mutant["id"], "imports": test.imports, "code": test.code(self._dialect)}
            yield {"mutant": mutant["id"], "tried": tried, "differs": any(_differ(a, b) for _, a, b in found)}

    def _test_of(self, scenario: Scenario, original: trial.Outcome, mutated: trial.Outcome) -> testcode.Test | None:
        test = testcode.write(scenario, original, mutated, self._dialect)
        if test:
            seeds = (seed for seeds in self.seeds.found.values() for seed in seeds)
            test.is_varied = all(
                (seed.subject, seed.steps[-1]) != (scenario.subject, scenario.steps[-1]) for seed in seeds
            )
        return test


def _steady(scenario: Scenario) -> trial.Outcome | None:
    """What the original does, without what differs between two runs, such as the time."""
    first, again = trial.run(scenario), trial.run(scenario)
    again.facts = {path: text for path, text in again.facts.items() if first.facts.get(path) == text}
    return again if again.raised is first.raised else None


def _differ(original: trial.Outcome, mutated: trial.Outcome) -> bool:
    return original.raised is not mutated.raised or not original.facts.items() <= mutated.facts.items()


def _until(deadline: float, scenarios: list[Scenario]) -> Iterator[Scenario]:
    return (scenario for scenario in scenarios if _clock() < deadline)


def _constants(function: FunctionType, text: bytes) -> Iterator[object]:
    """The literals in a function, and the values and keys of the constants that it names."""
    for node in ast.walk(swap.definition_at(_parsed(text), function.__code__.co_firstlineno)):
        if isinstance(node, ast.Constant):
            yield node.value
        elif isinstance(node, ast.Name):
            value: Any = function.__globals__.get(node.id)
            yield from sorted(value, key=repr) if type(value) in (list, tuple, set, frozenset, dict) else [value]


_parsed = functools.cache(swap.parse)
