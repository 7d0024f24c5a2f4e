"""The pytest plugin that names the tests, sets their budgets and reports how each went."""

from __future__ import annotations

import contextlib
import hashlib
import os
import platform
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable, Generator
from typing import Any

import pytest

from mutbox_shim.channel import Channel
from mutbox_shim.request import Request

MAX_MESSAGE = 300
RANDOM_ORDER_SEED = 1
# A function with this many cases, all of them deselected, is not worth collecting again.
MANY_CASES = 100


class Recorder:
    def __init__(self, channel: Channel, request: Callable[[], Request]) -> None:
        """The request is a function, because a server learns it only after the fork."""
        self._channel, self._request = channel, request
        self.ids: dict[pytest.Item, str] = {}
        self._cases: Counter[str] = Counter()
        self._session: pytest.Session | None = None
        self._test, self._outcome = "", ""
        self._ended = self._expected = 0
        self._started = (0.0, 0.0)
        self._setup = (0.0, 0.0)
        # While this is set, a failure does not end the process.
        self.lingering = False
        self._deselected: Counter[str] = Counter()
        self._never_selected = set(os.environ.pop("MUTBOX_DESELECTED", "").splitlines())
        self._clock, self._usage = time.clock_gettime, resource.getrusage

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, Any, None]:
        # Measuring coverage costs time, and would take the place of our tracer.
        early_config.known_args_namespace.cov_source = []
        self._note_crash((yield))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        options = vars(config.option)
        overrides = {"numprocesses": 0, "dist": "no", "tx": [], "distload": False, "looponfail": False}
        overrides |= {"cov_source": [], "maxfail": 0, "stepwise": False, "usepdb": False}
        options.update({name: value for name, value in overrides.items() if name in options})
        # Every process must run the suite in one order.
        for seed in ("randomly_seed", "random_order_seed"):
            if str(options.get(seed)).startswith("default"):
                options[seed] = RANDOM_ORDER_SEED if seed == "randomly_seed" else f"default:{RANDOM_ORDER_SEED}"
        outcome = yield
        if outcome.excinfo:
            self._note_crash(outcome)
        else:
            self._channel.line(f"done {int(outcome.get_result() or 0)}")

    def _note_crash(self, outcome: Any) -> None:
        if outcome.excinfo:
            self.crashed(outcome.excinfo[1])

    def crashed(self, error: BaseException) -> None:
        if not isinstance(error, SystemExit):
            self._fail("", _brief(error))

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._spare_traceback(collector)

    def _spare_traceback(self, node: Any) -> None:
        """Formatting one takes longer than most tests."""
        if not self._request().tracebacks:
            node._repr_failure_py = lambda excinfo, *_, **__: _brief(excinfo.value)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """A node ID may differ at each collection, so a test is known by its function and its place among the cases."""
        function = function_of(item)
        self._cases[function] += 1
        key = f"{function}#{self._cases[function]}".encode(errors="replace")
        self.ids[item] = hashlib.blake2b(key, digest_size=6).hexdigest()

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[pytest.Item] | None:
        skips = self._never_selected and not self._request().thorough
        return [] if skips and f"{collector.nodeid}::{name}" in self._never_selected else None

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        if self._request().describe:
            self._deselected.update(map(function_of, items))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._fail("", f"{report.nodeid}: {_last_line(report)}")
        elif report.skipped and self._request().describe:
            self._channel.event("skip", {"test": "", "message": f"{report.nodeid}: {_skip_reason(report)}"})

    def choose(self, session: pytest.Session) -> None:
        """Leaves in the session the tests that the request asks for."""
        request = self._request()
        if request.describe:
            self._describe(session)
        if request.skip:
            skip = set(request.skip)
            session.items = [item for item in session.items if self.ids.get(item) not in skip]

    def _describe(self, session: pytest.Session) -> None:
        self._channel.event("runner", f"python {'.'.join(platform.python_version_tuple()[:2])}, pytest")
        for function, cases in self._deselected.items():
            if MANY_CASES <= cases == self._cases[function]:
                self._channel.event("deselected", function)
        folder = session.config.invocation_params.dir
        for item in session.items:
            if item not in self.ids:
                self.pytest_itemcollected(item)
            file = os.path.relpath(item.path, folder)
            test = {"id": self.ids[item], "name": item.nodeid, "file": file, "function": function_of(item)}
            self._channel.event("test", test)

    def expect(self, tests: int) -> None:
        self._expected = tests
        self._channel.progress(0, tests)

    def begin(self, item: pytest.Item) -> None:
        if item not in self.ids:
            self.pytest_itemcollected(item)
        self._spare_traceback(item)
        self._test, self._outcome = self.ids[item], "passed"
        self._channel.line(f"start {self._test}")
        self.step(fixtures=True)
        if self._request().describe:
            self._started = self._setup = self._now()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        request = self._request()
        if report.failed:
            self._outcome = "failed"
            self._fail(self._test, _last_line(report))
        elif report.skipped and self._outcome == "passed":
            self._outcome = "xfailed" if hasattr(report, "wasxfail") else "skipped"
            if request.describe and self._outcome == "skipped":
                self._channel.event("skip", {"test": self._test, "message": _skip_reason(report)})
        if report.when == "setup":
            self.step(fixtures=False)
            if request.describe:
                self._setup = self._now()
        elif report.when == "call":
            self.step(fixtures=True)

    def raised(self, error: BaseException) -> None:
        """Stands in for the report on a phase that ended in an exception."""
        unittest = sys.modules.get("unittest")
        xfailed = isinstance(error, pytest.xfail.Exception)
        skipped = isinstance(error, pytest.skip.Exception) or (unittest and isinstance(error, unittest.SkipTest))
        if not (xfailed or skipped):
            self._outcome = "failed"
            self._fail(self._test, _brief(error))
        elif self._outcome == "passed":
            self._outcome = "xfailed" if xfailed else "skipped"

    def step(self, *, fixtures: bool) -> None:
        """Alone, a test pays for the wide fixtures that another one set up or tore down in the baseline."""
        request = self._request()
        cpu, wall = request.slow_tests.get(self._test, request.test_budget)
        extra_cpu, extra_wall = request.setup_budget if fixtures else (0, 0)
        self._channel.step((cpu + extra_cpu, wall + extra_wall))

    def end(self) -> str:
        """Returns the test's outcome."""
        times = ""
        if self._request().describe:
            spent = [at[clock] - self._started[clock] for at in (self._now(), self._setup) for clock in (0, 1)]
            times = "".join(f" {seconds * 1e6:.0f}" for seconds in spent)
        self._channel.line(f"end {self._test} {self._outcome}{times}")
        self._test, self._ended = "", self._ended + 1
        self._channel.progress(self._ended, self._expected)
        return self._outcome

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._channel.step(self._request().load_budget)

    def _now(self) -> tuple[float, float]:
        children = self._usage(resource.RUSAGE_CHILDREN)
        cpu = self._clock(time.CLOCK_PROCESS_CPUTIME_ID) + children.ru_utime + children.ru_stime
        return cpu, self._clock(time.CLOCK_MONOTONIC)

    def _fail(self, test: str, message: str) -> None:
        request = self._request()
        self._channel.event("fail", {"test": test, "message": message[:MAX_MESSAGE]})
        if request.keep_going or self.lingering:
            return
        if not (request.tidy or request.tracebacks):
            self._channel.leave(1)
        if self._session:
            self._session.shouldfail = "stopping at the first failure"


def function_of(item: pytest.Item) -> str:
    parent = item.parent.nodeid if item.parent else ""
    return f"{parent}::{getattr(item, 'originalname', item.name)}"


def _brief(error: BaseException) -> str:
    """The type and the first line of the message, which a mutant may have made unprintable."""
    if type(error).__name__ == "ConftestImportFailure":
        error = error.__cause__ or error
    with contextlib.suppress(Exception):
        return f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
    return type(error).__name__


def _last_line(report: pytest.TestReport | pytest.CollectReport) -> str:
    lines = str(report.longrepr).strip().splitlines() or [""]
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return errors[-1] if errors else lines[-1]


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else str(report.longrepr)
    return reason.removeprefix("Skipped: ")[:MAX_MESSAGE]
