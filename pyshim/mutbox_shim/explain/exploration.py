"""Seeks, for the mutants of one function, calls that tell each from the original.

A call that takes a new way through the function is varied further, which leads into branches that no test takes.
"""

from __future__ import annotations

import ast
import contextlib
import itertools
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import FrameType, FunctionType
from typing import Any

from mutbox_shim.explain import hints, testcode, trial
from mutbox_shim.explain.scenario import Scenario, callee_of, shape_of
from mutbox_shim.explain.swap import SettingSwap, Swap
from mutbox_shim.explain.variation import MAX_SHAPES, Variation, simpler_than
from mutbox_shim.functions import UnswitchableError

# The best test is chosen among so many. The host gets a few, as the best may prove unsteady.
ENOUGH_TESTS = 25
OFFERED = 2
MAX_LATE = 3
MAX_SCOPES = 3

_clock = time.monotonic


@dataclass
class Target:
    """A mutant that has no good test yet."""

    id: str
    line: int
    swap: Swap | SettingSwap | None
    # A call can show the mutant only if it runs one of these lines. They are empty for a mutant outside the body.
    lines: frozenset[int]
    # It has been through so many of the calls, and was tried on those of them that reach it.
    position: int = 0
    tried: int = 0
    late: int = 0
    differs: bool = False
    tests: list[tuple[Scenario, testcode.Test]] = field(default_factory=list)


class Exploration:
    def __init__(
        self,
        function: FunctionType,
        definition: Any,
        seeds: list[Scenario],
        others: list[Scenario],
        entered: set[str],
        dialect: testcode.Dialect,
    ) -> None:
        """seeds are the calls that lead to the function, and others all calls that were seen.

        entered names the functions that the tests call themselves.
        """
        self._entered = entered
        self._function, self._definition, self._others, self._dialect = function, definition, others, dialect
        self._seeds = sorted(seeds, key=lambda each: len(repr(each)))
        self._as_tested = {(seed.subject, seed.steps[-1]) for seed in others}
        self.targets: list[Target] = []
        self._row_keys: list[str] = []
        self._turns = 0
        self._variation: Variation | None = None
        self._seen = set(seeds)
        # The sensible calls that reach the function, with what the original does in each, and on which lines.
        self._calls: list[tuple[Scenario, trial.Outcome, set[int]]] = []
        self._steady: dict[Scenario, trial.Outcome | None] = {}
        self._jumps: set[tuple[int, int]] = set()
        self._scopes: list[Mapping[str, Any]] = [function.__globals__]

    def aim_at(self, mutant: dict[str, Any], text: bytes) -> None:
        before, after = text[: mutant["start"]], text[mutant["end"] :]
        line = len((before + b".").splitlines())
        swap: Swap | SettingSwap | None = None
        with contextlib.suppress(UnswitchableError, SyntaxError):
            if "setting" in mutant:
                self._row_keys += hints.keys_in((before + after).splitlines()[line - 1 : line])
                swap = SettingSwap(self._function, mutant["setting"], mutant["value"])
            else:
                swap = Swap(self._function, before + mutant["replacement"].encode() + after)
        self.targets.append(Target(mutant["id"], line, swap, _lines_of_statement(self._definition, line)))

    def turn(self, size: int, seconds: float) -> Iterator[object]:
        """Tries so many more calls, and yields the records of the mutants that are done."""
        self._turns += 1
        end = _clock() + seconds
        self._explore(size, _clock() + seconds / 2)
        for index, target in enumerate(due := list(self.targets)):
            self._seek(target, _clock() + (end - _clock()) / min(len(due) - index, 3))
            # A test that is not telling gets one more turn to be bettered.
            is_found = any(self._turns > 1 or test.is_telling() for _, test in target.tests)
            if is_found or not target.swap or target.late == MAX_LATE:
                self.targets.remove(target)
                yield from self._records(target)

    def finish(self) -> Iterator[object]:
        return (record for target in self.targets for record in self._records(target))

    def _explore(self, size: int, deadline: float) -> None:
        if self._variation is None:
            self._variation = self._start(deadline)
        elif self._turns == 2:
            self._variation.widen(types=hints.checks_types(self._definition))
        for scenario in itertools.islice(self._variation.candidates(self._seen), size):
            if _clock() > deadline:
                break
            if self._takes_new_way(scenario):
                self._variation.favour(scenario)

    def _start(self, deadline: float) -> Variation:
        parents = [seed for seed in self._seeds if _clock() < deadline and self._takes_new_way(seed)]
        by_shape = {shape_of(seed): seed for seed, _, _ in reversed(self._calls)}
        parents += [*list(by_shape.values())[::-1], *self._seeds][:MAX_SHAPES]
        lines = [target.line for target in self.targets]
        constants = itertools.chain(self._row_keys, hints.constants(self._definition, lines, self._scopes))
        variation = Variation(constants, [*self._seeds, *self._others])
        for parent in dict.fromkeys(parents):
            variation.favour(parent)
        return variation

    def _takes_new_way(self, scenario: Scenario) -> bool:
        """Runs the original, and keeps the call if that is a sensible one."""
        code, last_line = self._function.__code__, self._definition.end_lineno
        jumps: set[tuple[int, int]] = set()
        scope: dict[str, Any] = {}
        previous = 0

        def on_line(frame: FrameType, event: str, _argument: object) -> Any:
            nonlocal previous
            line = -1 if event == "return" else frame.f_lineno or 0
            jumps.add((previous, line))
            previous = line
            if event == "return" and len(self._scopes) <= MAX_SCOPES:
                scope.update(frame.f_locals)
            return on_line

        def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
            is_inside = code.co_firstlineno <= frame.f_code.co_firstlineno <= last_line
            return on_line if is_inside and frame.f_code.co_filename == code.co_filename else None

        sys.settrace(on_call)
        outcome = trial.run(scenario)
        sys.settrace(None)
        if not (outcome.usable and jumps):
            return False
        self._calls.append((scenario, outcome, {line for _, line in jumps}))
        if is_new := not jumps <= self._jumps:
            self._jumps |= jumps
            self._scopes += [scope] * bool(scope)
        return is_new

    def _seek(self, target: Target, deadline: float) -> None:
        for scenario, original, lines in self._calls[target.position :] if target.swap else ():
            if _clock() > deadline or len(target.tests) >= ENOUGH_TESTS or target.late == MAX_LATE:
                return
            target.position += 1
            if target.lines and not target.lines & lines:
                continue
            target.tried += 1
            if test := self._test_of(scenario, target, original):
                target.tests.append((scenario, test))

    def _test_of(self, scenario: Scenario, target: Target, first: trial.Outcome | None = None) -> testcode.Test | None:
        """first is what the original did in one run. It spares more of them where the mutant does the same."""
        with target.swap.on() if target.swap else contextlib.nullcontext():
            mutated = trial.run(scenario)
        target.late += mutated.raised is trial.OutOfTime and target.late < MAX_LATE
        if first and not testcode.differ(first, mutated):
            return None
        if scenario not in self._steady:
            self._steady[scenario] = trial.steady(scenario)
        original = self._steady[scenario]
        if not (original and testcode.differ(original, mutated)):
            return None
        target.differs = True
        if test := testcode.write(scenario, original, mutated, self._dialect):
            test.is_varied = (scenario.subject, scenario.steps[-1]) not in self._as_tested
            test.is_inner = callee_of(scenario) not in self._entered
        return test

    def _simplest(self, scenario: Scenario, test: testcode.Test, target: Target) -> testcode.Test:
        for simpler in simpler_than(scenario):
            other = self._test_of(simpler, target)
            if other and other.awkwardness()[:2] <= test.awkwardness()[:2]:
                return self._simplest(simpler, other, target)
        return test

    def _records(self, target: Target) -> Iterator[object]:
        for scenario, found in sorted(target.tests, key=lambda each: each[1].awkwardness())[:OFFERED]:
            test = self._simplest(scenario, found, target)
            example = "\n".join(test.lines) * test.is_telling()
            yield {"mutant": target.id, "imports": test.imports, "code": test.code(self._dialect), "example": example}
        unreached = target.position > 0 and not target.tried
        yield {"mutant": target.id, "tried": target.tried, "differs": target.differs, "unreached": unreached}


def _lines_of_statement(definition: Any, line: int) -> frozenset[int]:
    """Those of the innermost statement around a line, in a function's body."""
    inside = (node for statement in definition.body for node in ast.walk(statement) if isinstance(node, ast.stmt))
    spans = [range(node.lineno, (node.end_lineno or 0) + 1) for node in inside]
    return frozenset(min((span for span in spans if line in span), key=len, default=()))
