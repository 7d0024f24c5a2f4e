"""Tries calls on one mutant, and keeps the best tests among those that tell it from the original."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mutbox_shim.explain import testcode, trial
from mutbox_shim.explain.scenario import Scenario
from mutbox_shim.explain.simplification import simpler_than
from mutbox_shim.explain.swap import SettingSwap, Swap
from mutbox_shim.explain.variation import Variation
from mutbox_shim.explain.vocabulary import Vocabulary

# The best test is chosen among so many. The host gets a few, as the best may prove unsteady.
ENOUGH_TESTS = 12
MAX_TESTS = 200
OFFERED = 3
MAX_LATE = 4
MAX_SIMPLER = 120
# So many of the facts that differ in one call are tried for a test.
MAX_FACTS = 4

_clock = time.monotonic


@dataclass
class Target:
    """A mutant that has no good test yet."""

    id: str
    line: int
    swap: Swap | SettingSwap | None
    # A call can show the mutant only if it runs one of these lines. They are empty for a mutant outside the body.
    lines: frozenset[int]
    vocabulary: Vocabulary
    dialect: testcode.Dialect
    # These come before the function's own constants.
    keys: list[str] = field(default_factory=list)
    variation: Variation | None = None
    # It has been through so many of the calls, and was tried on those of them that reach it.
    position: int = 0
    tried: int = 0
    late: int = 0
    # So many calls have told it from the original, and so many turns have ended since the first test was found.
    differing: int = 0
    turns_with_test: int = 0
    tests: list[tuple[Scenario, testcode.Test]] = field(default_factory=list)
    telling: int = 0

    def is_reached_by(self, lines: set[int]) -> bool:
        return not self.lines or not self.lines.isdisjoint(lines)

    def wants_more(self) -> bool:
        return bool(self.swap) and self.telling < ENOUGH_TESTS and self.late < MAX_LATE

    def is_done(self) -> bool:
        """A test that is not telling gets one more turn to be bettered, and one that is private or odd gets three."""
        is_poor = all(test.is_private() or test.is_odd for _, test in self.tests)
        return bool(self.telling) or self.turns_with_test > (3 if is_poor else 1) or not self.wants_more()

    def try_on(self, scenario: Scenario, original: trial.Outcome, changes: int) -> bool:
        """Returns whether the call shows the mutant, but not in a way that a user would meet and mind."""
        self.tried += 1
        mutated = self._run(scenario)
        if not testcode.differ(original, mutated):
            return False
        before = self.differing
        test = self._test_of(scenario, mutated, changes)
        if test and (test.is_telling() or len(self.tests) < MAX_TESTS):
            self.tests.append((scenario, test))
            self.telling += test.is_telling()
        return self.differing > before and not (test and test.is_telling())

    def records(self, end: float) -> Iterator[object]:
        """Past the end of the search it simplifies no test, since the host may soon stop the process."""
        for index, (scenario, found) in enumerate(self._best()):
            test = self._simplest(scenario, found, MAX_SIMPLER // (1 + 3 * index), end)
            example = "\n".join(test.lines) * test.is_telling() * test.stands_alone()
            yield {"mutant": self.id, "imports": test.imports, "code": test.code(self.dialect), "example": example}
        unreached = self.position > 0 and not self.tried
        yield {"mutant": self.id, "tried": self.tried, "differs": self.differing > 0, "unreached": unreached}

    def _best(self) -> Iterator[tuple[Scenario, testcode.Test]]:
        """Tests that are alike are mostly unsteady alike, so it offers one for each function that is called last."""
        ranked = sorted(self.tests, key=lambda each: each[1].awkwardness())
        by_name = {scenario.steps[-1].name: index for index, (scenario, _) in reversed(list(enumerate(ranked)))}
        chosen = dict.fromkeys([*sorted(by_name.values()), *range(len(ranked))])
        return (ranked[index] for index in sorted(itertools.islice(chosen, OFFERED)))

    def _run(self, scenario: Scenario, only: str = "") -> trial.Outcome:
        with self.swap.on() if self.swap else contextlib.nullcontext():
            mutated = trial.run(scenario, only=only)
        self.late += mutated.raised is trial.OutOfTime
        return mutated

    def _test_of(self, scenario: Scenario, mutated: trial.Outcome, changes: int) -> testcode.Test | None:
        original = trial.steady(scenario)
        if not (original and testcode.differ(original, mutated)):
            return None
        self.differing += 1
        for _ in range(MAX_FACTS):
            if not (test := testcode.write(scenario, original, mutated, self.dialect)):
                break
            if not test.fact or self._is_told_by(test.fact, scenario, original):
                test.changes, test.is_inner = changes, self.vocabulary.is_inner(scenario)
                test.is_odd = not original.is_refusal and self.vocabulary.is_odd(scenario)
                return test
            original = replace(original, dated=original.dated | {test.fact})
        return None

    def _is_told_by(self, fact: str, scenario: Scenario, original: trial.Outcome) -> bool:
        """A fact may differ only because a property that was read before it has changed it, or only be left out."""
        mutated, text = self._run(scenario, only=fact), original.facts[fact]
        is_told = mutated.facts.get(fact) != text or mutated.raised != original.raised
        return is_told and trial.run(scenario, only=fact).facts.get(fact) == text

    def _simplest(self, scenario: Scenario, test: testcode.Test, tries: int, end: float) -> testcode.Test:
        options = simpler_than(scenario)
        for _ in range(tries):
            if _clock() > end or self.late >= 2 * MAX_LATE or not (simpler := next(options, None)):
                break
            other = self._test_of(simpler, self._run(simpler), test.changes)
            if other and other.awkwardness()[:2] <= test.awkwardness()[:2]:
                test, options = other, simpler_than(simpler)
        return test
