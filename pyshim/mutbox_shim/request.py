"""What the host asks of one test process. internal/lang/shim writes it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TypedDict

NO_BUDGET = (0, 0)


class Function(TypedDict):
    """The outermost function around a mutant, by its lines, and the classes around it."""

    first: int
    header: int
    body: int
    last: int
    classes: list[str]
    inline: bool
    # It is no function, but a statement outside any that holds lambdas. The mutant is in the body of one.
    table: bool


class Step(TypedDict, total=False):
    """A further step. With no mutant it is a control, and with no tests it runs the one that failed last."""

    mutant: str
    function: Function | None
    in_defaults: bool
    tests: list[str]
    # If given, the step is taken only if the one before it had this outcome.
    after: str
    # Run all of the tests, in their order.
    keep_going: bool


@dataclass
class Request:
    mutant: str = ""
    function: Function | None = None
    # The mutant is in the function's default values, not in its body.
    in_defaults: bool = False
    # The tests to run, in this order; None is the whole suite in its own order.
    tests: list[str] | None = None
    skip: list[str] = field(default_factory=list)
    # When given, only these files are collected, and only these names in those that are not among whole_files.
    files: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    whole_files: list[str] = field(default_factory=list)
    then: list[Step] = field(default_factory=list)
    # Before each further step, take the process back to how it was forked, or else end it.
    rewind: bool = False
    # For each member of a group, the first and the last hit of each range of lines that tests should reach.
    watch: list[list[tuple[int, int]]] = field(default_factory=list)
    # Collect even the test functions whose cases are all deselected.
    thorough: bool = False
    # Mutants are written into the files.
    written: bool = False
    keep_going: bool = False
    tidy: bool = False
    tracebacks: bool = False
    describe: bool = False
    trace: bool = False
    # An earlier baseline has shown what these tests write and leave, so only their lines are traced.
    known: list[str] = field(default_factory=list)
    # The patterns to preload, for a server that started before they were known.
    patterns: str = ""
    load_budget: tuple[int, int] = NO_BUDGET
    setup_budget: tuple[int, int] = NO_BUDGET
    test_budget: tuple[int, int] = NO_BUDGET
    slow_tests: dict[str, tuple[int, int]] = field(default_factory=dict)

    def watched_hits(self) -> list[set[int]]:
        return [{hit for first, last in ranges for hit in range(first, last + 1)} for ranges in self.watch]

    @staticmethod
    def parse(line: bytes) -> Request:
        return Request(**json.loads(line))
