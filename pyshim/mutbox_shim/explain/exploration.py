"""Seeks, for the mutants of one function, calls that tell each from the original.

The calls for each mutant are varied from those that reach its line, or else from those that come nearest.
A call that takes a new way through the function is varied further, which leads into branches that no test takes.
"""

from __future__ import annotations

import ast
import contextlib
import itertools
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from types import FrameType, FunctionType
from typing import Any, NamedTuple

from mutbox_shim.explain import comparisons, hints, testcode, tracing, trial
from mutbox_shim.explain.scenario import Scenario, shape_of, source, texture_of
from mutbox_shim.explain.swap import SettingSwap, Swap
from mutbox_shim.explain.target import Target
from mutbox_shim.explain.values import in_turn
from mutbox_shim.explain.variation import MAX_STEPS, Variation
from mutbox_shim.explain.vocabulary import Vocabulary
from mutbox_shim.functions import UnswitchableError

MAX_SCOPES = 3
FIRST_PARENTS = 12
MAX_PARENTS = 60
# So many calls that show a mutant only in a private value are followed by other calls, in the hope that one shows it.
MAX_FOLLOWED = 8
MAX_FOLLOW_UPS = 40
SEEDS_IN_TURN = 150

_clock = time.monotonic


class Run(NamedTuple):
    """A sensible call that reaches the function, with what the original does in it."""

    scenario: Scenario
    outcome: trial.Outcome
    jumps: frozenset[tuple[int, int]]
    lines: set[int]
    is_new_way: bool


class Exploration:
    def __init__(
        self,
        function: FunctionType,
        definition: Any,
        seeds: list[Scenario],
        vocabulary: Vocabulary,
        dialect: testcode.Dialect,
    ) -> None:
        """seeds are the calls that lead to the function."""
        self._function, self._definition, self._vocabulary, self._dialect = function, definition, vocabulary, dialect
        self._file = function.__code__.co_filename
        self._lines = range(function.__code__.co_firstlineno, definition.end_lineno + 1)
        self._seeds = deque(_unlike_first(seeds))
        self._changes = dict.fromkeys(seeds, 0)
        self._comparisons = comparisons.Comparisons(definition)
        self.targets: list[Target] = []
        self._turns = 0
        self._runs: list[Run] = []
        self._jumps: set[tuple[int, int]] = set()
        self._scopes: list[Mapping[str, Any]] = [function.__globals__]

    def aim_at(self, mutant: dict[str, Any], text: bytes, closures: list[FunctionType]) -> None:
        before, after = text[: mutant["start"]], text[mutant["end"] :]
        line = len((before + b".").splitlines())
        target = Target(
            mutant["id"], line, None, _lines_around(self._definition, line), self._vocabulary, self._dialect
        )
        with contextlib.suppress(UnswitchableError, SyntaxError):
            if "setting" in mutant:
                target.keys = hints.keys_in((before + after).splitlines()[line - 1 : line])
                target.swap = SettingSwap(self._function, mutant["setting"], mutant["value"])
            else:
                target.swap = Swap(self._function, before + mutant["replacement"].encode() + after, closures)
        self.targets.append(target)

    def turn(self, size: int, seconds: float, end: float) -> Iterator[object]:
        """Tries so many more calls for each mutant, and yields the records of those that are done.

        seconds is the time for this turn, and end is when the whole search must be over.
        """
        self._turns += 1
        start = _clock()
        for _ in range(min(SEEDS_IN_TURN + 2 * size, len(self._seeds))):
            if _clock() < start + seconds / 2:
                self._run(self._seeds.popleft())
        for index, target in enumerate(due := list(self.targets)):
            self._pursue(target, size, _clock() + (start + seconds - _clock()) / (len(due) - index))
            target.turns_with_test += bool(target.tests)
            if target.is_done():
                self.targets.remove(target)
                yield from target.records(end)

    def finish(self, end: float) -> Iterator[object]:
        return (record for target in self.targets for record in target.records(end))

    def _pursue(self, target: Target, size: int, deadline: float) -> None:
        self._catch_up(target, deadline)
        if self._turns == 3 and target.variation:
            target.variation.widen(types=hints.checks_types(self._definition))
        for left in range(size if not target.telling else 0, 0, -1):
            if _clock() > deadline or not target.wants_more() or (target.telling and left % 50 == 0):
                return
            target.variation = target.variation or self._variation_for(target)
            if not (scenario := next(target.variation.candidates(), None)):
                return
            self._run(scenario)
            self._catch_up(target, deadline)

    def _catch_up(self, target: Target, deadline: float) -> None:
        """Tries the mutant on the calls that it has not met, whichever mutant they were made for."""
        while target.position < len(self._runs) and target.wants_more() and _clock() < deadline:
            run = self._runs[target.position]
            target.position += 1
            is_reached, is_shown = target.is_reached_by(run.lines), False
            if is_reached:
                # The calls that only came near it are of no more use.
                target.variation = target.variation if target.tried else None
                is_shown = target.try_on(run.scenario, run.outcome, self._changes[run.scenario])
            if is_shown and target.differing <= MAX_FOLLOWED:
                self._follow(run)
            is_promising = (is_shown and target.differing <= 2 * MAX_FOLLOWED) or run.is_new_way
            if is_promising and (is_reached or not target.tried) and target.variation:
                self._favour(target, target.variation, run.scenario)

    def _follow(self, run: Run) -> None:
        """Takes one more step, on the subject or on the result."""
        scenario, outcome = run.scenario, run.outcome
        if outcome.raised or len(scenario.steps) >= MAX_STEPS:
            return
        steps_for = self._vocabulary.steps_for
        on_subject = (Scenario(scenario.subject, (*scenario.steps, each)) for each in steps_for(outcome.subject_kind))
        on_result = (Scenario(scenario, (each,)) for each in steps_for(outcome.result_kind))
        for longer in itertools.islice(in_turn([on_subject, on_result]), MAX_FOLLOW_UPS):
            if longer not in self._changes:
                self._changes[longer] = self._changes[scenario] + 1
                self._run(longer)

    def _variation_for(self, target: Target) -> Variation:
        definitions = [self._definition, *([target.swap.definition] if isinstance(target.swap, Swap) else [])]
        constants = in_turn(hints.constants(each, [target.line], self._scopes) for each in definitions)
        variation = Variation(itertools.chain(target.keys, constants), self._vocabulary, self._changes)
        for parent in reversed(self._first_parents(target)):
            self._favour(target, variation, parent)
        if self._turns >= 3:
            variation.widen(types=hints.checks_types(self._definition))
        return variation

    def _first_parents(self, target: Target) -> list[Scenario]:
        """Those that show the mutant, and some that take different ways or are written differently."""
        runs = [each for each in self._runs if target.is_reached_by(each.lines)]
        runs.sort(key=lambda run: (self._vocabulary.is_inner(run.scenario), bool(run.outcome.raised)))
        runs = runs or sorted(self._runs, key=lambda run: min(abs(line - target.line) for line in run.lines))
        groups = (
            [scenario for scenario, _ in target.tests[:4]],
            _one_of_each({run.scenario: run.jumps for run in runs}),
            _one_of_each({run.scenario: shape_of(run.scenario) for run in runs[:200]}),
            [run.scenario for run in runs if self._vocabulary.is_inner(run.scenario)][:2],
            [run.scenario for run in runs],
        )
        # If no test's call makes sense by itself, a changed one may.
        return list(dict.fromkeys(in_turn(groups)) or self._changes)[:FIRST_PARENTS]

    def _favour(self, target: Target, variation: Variation, scenario: Scenario) -> None:
        def meeting() -> Iterator[Scenario]:
            pairs: dict[comparisons.Pair, int] = {}

            def visit(frame: FrameType, line: int) -> None:
                if len(pairs) < 100:
                    pairs.update(dict.fromkeys(self._comparisons.pairs_at(frame, line), abs(line - target.line)))

            tracing.run(scenario, self._file, self._lines, visit)
            yield from comparisons.meeting(scenario, sorted(pairs, key=pairs.__getitem__))

        if len(variation.parents) < MAX_PARENTS:
            variation.favour(scenario, meeting())

    def _run(self, scenario: Scenario) -> None:
        """Runs the original, and keeps the call if that is a sensible one."""
        path, scope = [0], dict[str, Any]()

        def visit(frame: FrameType, line: int) -> None:
            path.append(line)
            if line == tracing.RETURN and not scope and len(self._scopes) <= MAX_SCOPES:
                scope.update(frame.f_locals)

        outcome = tracing.run(scenario, self._file, self._lines, visit)
        if outcome.usable and len(path) > 1:
            jumps = frozenset(itertools.pairwise(path))
            if is_new := not jumps <= self._jumps:
                self._jumps |= jumps
                self._scopes += [scope] * bool(scope)
            self._runs.append(Run(scenario, outcome, jumps, set(path), is_new))
            self._vocabulary.note(scenario, outcome, is_seed=not self._changes[scenario])


def _unlike_first(seeds: list[Scenario]) -> Iterator[Scenario]:
    """There may be no time for all. Among those that are alike, the short ones come first."""
    groups: dict[str, dict[str, list[Scenario]]] = defaultdict(lambda: defaultdict(list))
    for seed in sorted(seeds, key=lambda each: (len(each.steps), len(source(each)))):
        groups[shape_of(seed)][texture_of(seed)].append(seed)
    return in_turn(in_turn(textures.values()) for textures in groups.values())


def _one_of_each(keys: Mapping[Scenario, object]) -> list[Scenario]:
    first: dict[object, Scenario] = {}
    for scenario, key in keys.items():
        first.setdefault(key, scenario)
    return list(first.values())


def _lines_around(definition: Any, line: int) -> frozenset[int]:
    """Those of the innermost statement or handler around a line, in a function's body."""
    inside = (node for statement in definition.body for node in ast.walk(statement))
    parts = (node for node in inside if isinstance(node, (ast.stmt, ast.ExceptHandler)))
    spans = [range(node.lineno, (node.end_lineno or 0) + 1) for node in parts]
    return frozenset(min((span for span in spans if line in span), key=len, default=()))
