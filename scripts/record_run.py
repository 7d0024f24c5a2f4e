#!/usr/bin/env python3
"""Turn a run of mutbox on a pytest project into the numbers that the simulation of many workers replays.

Run it in the project, with the project's Python, which must be 3.12 or later:

    mutbox run --no-cache --log-level debug --report json=report.json 2>run.log
    python record_run.py report.json run.log OUTPUT.json.gz

It runs the suite twice with no sandbox: once for each test's time, and once for the lines that it reaches.
The output holds no name and no text of the project.
"""

from __future__ import annotations

import ast
import gzip
import json
import os
import re
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

import pytest

# What it has taken to start Python and import pytest.
IMPORT_SECONDS = time.process_time()
Line = tuple[str, int]
SECONDS = {"m": 60, "s": 1, "ms": 1e-3, "µs": 1e-6}
WARM, FRESH, PLAIN = "0", "1", "2"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def unhindered_time() -> float:
    """A clock that stands still while this thread waits for a CPU."""
    return time.monotonic() - int(Path("/proc/thread-self/schedstat").read_text().split()[1]) / 1e9


class Timer:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        # A fresh server is ready before the collection, and a warm one after it.
        self.starts: dict[str, float] = {}
        self._started = unhindered_time() - IMPORT_SECONDS

    def pytest_sessionstart(self) -> None:
        self.starts["freshStart"] = unhindered_time() - self._started

    def pytest_collection_finish(self) -> None:
        self.starts["warmStart"] = unhindered_time() - self._started

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.seconds[nodeid] = -unhindered_time()

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self.seconds[nodeid] += unhindered_time()


class Tracer:
    def __init__(self) -> None:
        self.tests: dict[Line, list[str]] = defaultdict(list)
        self._running = ""
        self._monitoring: Any = vars(sys)["monitoring"]
        self._monitoring.use_tool_id(self._monitoring.COVERAGE_ID, "record")
        self._monitoring.register_callback(self._monitoring.COVERAGE_ID, self._monitoring.events.LINE, self._note)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._running = nodeid
        self._monitoring.set_events(self._monitoring.COVERAGE_ID, self._monitoring.events.LINE)
        self._monitoring.restart_events()

    def _note(self, code: CodeType, line: int) -> object:
        if "-packages" not in code.co_filename:
            self.tests[code.co_filename, line].append(self._running)
        return self._monitoring.DISABLE


def time_tests() -> Timer:
    pytest.main(["-q", "-p", "no:cacheprovider"], plugins=[timer := Timer()])
    return timer


def trace_tests() -> dict[Line, list[str]]:
    pytest.main(["-q", "-p", "no:cacheprovider"], plugins=[tracer := Tracer()])
    return tracer.tests


@dataclass
class Plan:
    fields: dict[str, str]
    took: float
    # Its box had to start a server first.
    starts: bool


def plans_in(log: str) -> Iterator[Plan]:
    modes: dict[str, str] = {}
    for line in re.findall(r"msg=plan .*", log):
        fields = dict(re.findall(r"(\w+)=(\S+)", line))
        took = sum(float(n) * SECONDS[unit] for n, unit in re.findall(r"([\d.]+)(ms|µs|m|s)", fields["took"]))
        yield Plan(fields, took, modes.get(fields["worker"]) != fields["mode"])
        modes[fields["worker"]] = fields["mode"]


def overheads(plans: list[Plan]) -> dict[str, float]:
    """The usual seconds of each kind of plan."""

    def times(*, starts: bool = False, **wanted: str) -> list[float]:
        return [plan.took for plan in plans if wanted.items() <= plan.fields.items() and plan.starts == starts]

    whole = (plan.took for plan in plans if plan.fields["group"] != plan.fields["tests"] == "0")
    # Half of the groups are thorough, and also collect the tests that never run.
    quick, _, slow = statistics.quantiles(whole)
    steps = (plan.took / int(plan.fields["taken"]) for plan in plans if int(plan.fields["taken"]) >= 40)
    return {
        "plain": times(starts=True, mode=PLAIN)[0],
        "traced": times(starts=True, mode=FRESH)[0],
        "backwards": times(starts=True, mode=WARM)[0],
        "group": quick,
        "thorough": slow,
        "fork": min(times(mode=WARM)),
        "step": min(steps),
        "load": statistics.median(times(mode=FRESH, tests="1")),
    }


class Numbers(dict[object, int]):
    """Gives each new thing the next number."""

    def __missing__(self, key: object) -> int:
        return self.setdefault(key, len(self))


def lines_of(node: ast.stmt | None) -> range:
    """Of a statement with a body, only the head counts."""
    if node is None:
        return range(0)
    body = getattr(node, "body", None)
    return range(node.lineno, max(node.lineno + 1, body[0].lineno) if body else (node.end_lineno or 0) + 1)


def mutants_in(report: dict[str, Any], tests: list[str], reach: dict[Line, list[str]], sets: Numbers) -> Iterator[Any]:
    index = {name: number for number, name in enumerate(tests)}
    by_id = {test["id"]: index.get(test["name"]) for file in report["testFiles"].values() for test in file["tests"]}
    for number, (path, file) in enumerate(report["files"].items()):
        statements = [node for node in ast.walk(ast.parse(file["source"])) if isinstance(node, ast.stmt)]
        for mutant in file["mutants"]:
            if mutant["status"] not in ("Killed", "Timeout", "Survived", "NoCoverage"):
                continue
            first, last = (mutant["location"][end]["line"] for end in ("start", "end"))
            around = [node for node in statements if node.lineno <= first <= (node.end_lineno or 0)]
            functions = [node for node in around if isinstance(node, FUNCTIONS)]
            lines = lines_of(around[-1] if around else None)
            # A default value is seen by the tests that run the function.
            if functions and functions[-1] is around[-1]:
                lines = range(first, (around[-1].end_lineno or 0) + 1)
            reaching = {index[test] for line in lines for test in reach.get((os.path.abspath(path), line), ())}
            killer = next((by_id[test] for test in mutant.get("killedBy", ())), None)
            yield {
                "file": number,
                "function": functions[0].lineno if functions else 0,
                "first": first,
                "last": last,
                "reach": sets[() if mutant["status"] == "NoCoverage" else tuple(sorted(reaching))],
                "atLoad": mutant.get("static", False),
                "plain": mutant["mutbox"]["path"] != "switched",
                "status": mutant["status"],
                "killer": -1 if killer is None else killer,
                "tried": mutant.get("testsCompleted", 0),
            }


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    report, log, output = map(Path, sys.argv[1:])
    usual = overheads(list(plans_in(log.read_text())))
    with ProcessPoolExecutor(1) as timing:
        timer = timing.submit(time_tests).result()
    with ProcessPoolExecutor(1) as tracing:
        reach = tracing.submit(trace_tests).result()
    run, sets, files, functions = json.loads(report.read_text()), Numbers(), Numbers(), Numbers()
    recording = {
        "overheads": usual | timer.starts,
        "tests": [
            {
                "file": files[name.split("::")[0]],
                "function": functions[name.split("[")[0]],
                "seconds": round(max(took, 0), 5),
            }
            for name, took in timer.seconds.items()
        ],
        "mutants": list(mutants_in(run, list(timer.seconds), reach, sets)),
        "reaches": list(sets),
    }
    output.write_bytes(gzip.compress(json.dumps(recording, separators=(",", ":")).encode(), mtime=0))


if __name__ == "__main__":
    main()
