"""The pytest plugin that records pytest's items and its reports on them."""

from __future__ import annotations

import itertools
import os
import sys
from collections import Counter
from collections.abc import Callable, Generator
from typing import Any

import pytest

from mutbox_shim.channel import Channel
from mutbox_shim.recorder import MAX_MESSAGE, RANDOM_ORDER_SEED, Recorder, brief
from mutbox_shim.request import Request

# A function with this many cases, all of them deselected, is not worth collecting again.
MANY_CASES = 100


class Reports(Recorder):
    def __init__(self, channel: Channel, request: Callable[[], Request]) -> None:
        super().__init__(channel, request)
        self.ids: dict[pytest.Item, str] = {}
        self._session: pytest.Session | None = None
        self._deselected: Counter[str] = Counter()
        self._never_selected = set(os.environ.pop("MUTBOX_DESELECTED", "").splitlines())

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

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        self._spare_traceback(collector)

    def _spare_traceback(self, node: Any) -> None:
        """Formatting one takes longer than most tests. For a file that skips itself, pytest needs the real thing."""
        if self._request().tracebacks:
            return

        def describe(excinfo: Any, *args: Any, **options: Any) -> Any:
            if isinstance(node, pytest.Collector) and _is_skip(excinfo.value):
                return type(node)._repr_failure_py(node, excinfo, *args, **options)
            return brief(excinfo.value)

        node._repr_failure_py = describe

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.ids[item] = self.new_id(function_of(item))

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[pytest.Item] | None:
        skips = self._never_selected and not self._request().thorough
        return [] if skips and f"{collector.nodeid}::{name}" in self._never_selected else None

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        if self._request().describe:
            self._deselected.update(map(function_of, items))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._fail("", f"{report.nodeid}: {_error_line(report)}")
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
        self.name_runner("pytest")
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

    def begin(self, item: pytest.Item) -> None:
        if item not in self.ids:
            self.pytest_itemcollected(item)
        self._spare_traceback(item)
        self.start(self.ids[item])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self.failed(_error_line(report))
        elif report.skipped and hasattr(report, "wasxfail"):
            self.failed_as_expected()
        elif report.skipped:
            self.skipped(_skip_reason(report))
        if report.when == "setup":
            self.end_setup()
        elif report.when == "call":
            self.step(fixtures=True)

    def raised(self, error: BaseException) -> None:
        """Stands in for the report on a phase that ended in an exception."""
        unittest = sys.modules.get("unittest")
        if isinstance(error, pytest.xfail.Exception):
            self.failed_as_expected()
        elif isinstance(error, pytest.skip.Exception) or (unittest and isinstance(error, unittest.SkipTest)):
            self.skipped("")
        else:
            self.failed(brief(error))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._channel.step(self._request().load_budget)

    def _stop(self) -> None:
        if self._session:
            self._session.shouldfail = "stopping at the first failure"


def function_of(item: pytest.Item) -> str:
    parent = item.parent.nodeid if item.parent else ""
    return f"{parent}::{getattr(item, 'originalname', item.name)}"


def _is_skip(error: BaseException) -> bool:
    unittest_skip = getattr(sys.modules.get("unittest"), "SkipTest", pytest.skip.Exception)
    return isinstance(error, (pytest.skip.Exception, unittest_skip))


def _error_line(report: pytest.TestReport | pytest.CollectReport) -> str:
    """The first line of the last exception. A syntax error quotes its source first, further indented."""
    lines = str(report.longrepr).strip().splitlines() or [""]
    blocks = [list(block) for marked, block in itertools.groupby(lines, lambda line: line.startswith("E ")) if marked]
    errors = [line[1:] for line in blocks[-1] if line[1:].strip()] if blocks else []
    return min(errors, key=lambda line: len(line) - len(line.lstrip()), default=lines[-1]).strip()


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else str(report.longrepr)
    return reason.removeprefix("Skipped: ")[:MAX_MESSAGE]
