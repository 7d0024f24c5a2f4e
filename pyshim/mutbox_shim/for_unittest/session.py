"""Takes over the one suite that the test command runs."""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import unittest
from typing import Any

from mutbox_shim import command
from mutbox_shim.channel import Channel
from mutbox_shim.for_unittest import django_runner
from mutbox_shim.for_unittest.cases import Case, Cases
from mutbox_shim.for_unittest.databases import Databases
from mutbox_shim.for_unittest.discovery import Discovery, walk
from mutbox_shim.for_unittest.migrations import MigratedCopies
from mutbox_shim.for_unittest.results import Results
from mutbox_shim.loop import Loop
from mutbox_shim.recorder import brief
from mutbox_shim.request import Request
from mutbox_shim.server import Server

# A suite that overrides one of these does more than hold its tests.
RUNNING_METHODS = (
    *("run", "__call__", "_handleClassSetUp", "_tearDownPreviousClass"),
    *("_handleModuleFixture", "_handleModuleTearDown"),
)
NO_TESTS_RAN = 5
# Starts the reason why the command can only be run as a whole. pyshim/launch.go knows it.
RUNS_WHOLE = "whole: "


class Session:
    """With no server it serves the plain path: one request from standard input, and no switch."""

    def __init__(self, server: Server | None) -> None:
        self._server = server
        self._channel = server.channel if server else Channel()
        self._plain_request = None if server else Request.parse(sys.stdin.buffer.read())
        if self._plain_request:
            self._channel.step(self._plain_request.load_budget)
        self._results = Results(self._channel, self._request)
        self._discovery = Discovery(os.path.realpath(os.environ["MUTBOX_SOURCES"]), self._wanted_files)
        self._copies = MigratedCopies(server) if server and server.fresh else None
        self._usual_run = unittest.TestSuite.run
        self._running = False
        # The result of the suite, once that has begun.
        self._result: unittest.TestResult | None = None

    def install(self) -> None:
        def run(suite: unittest.TestSuite, result: unittest.TestResult, debug: bool = False) -> unittest.TestResult:
            # A suite inside a test, or in a process that the command has forked, runs as usual.
            if self._running or debug or not self._channel.owned():
                return self._usual_run(suite, result, debug)
            self._running = True
            try:
                self._run(suite, result)
            finally:
                self._running = False
            return result

        unittest.TestSuite.run = run  # type: ignore[assignment]
        self._discovery.install()
        command.start({django_runner.MODULE: self._patch_django})
        self._usual_excepthook, sys.excepthook = sys.excepthook, self._on_crash
        atexit.register(self._on_exit)

    def _request(self) -> Request:
        request = self._server.request if self._server else self._plain_request
        assert request
        return request

    def _patch_django(self, module: object) -> None:
        django_runner.patch(module, self._before_django_loads, self._results.failed_to_load)

    def _before_django_loads(self) -> None:
        self._fork_if_fresh()
        if self._copies:
            self._copies.install()

    def _fork_if_fresh(self) -> None:
        if self._server and self._server.fresh:
            self._server.serve()

    def _wanted_files(self) -> list[str]:
        self._fork_if_fresh()
        return [] if self._running else self._request().files

    def _run(self, suite: unittest.TestSuite, result: Any) -> None:
        obstacle = "the command runs several suites" if self._result else _obstacle(suite, result)
        self._result = result
        if self._copies:
            self._copies.uninstall()
        tests = [] if obstacle else [test for test in walk(suite) if isinstance(test, unittest.TestCase)]
        cases = [Case(test, self._discovery.file_of(test), place, self._results) for place, test in enumerate(tests)]
        databases = Databases(in_use=bool(self._server and cases))
        if self._server:
            self._server.serve()
        if obstacle:
            self._channel.event("unswitchable", RUNS_WHOLE + obstacle)
            self._channel.leave(0)
        if self._request().describe:
            self._results.name_runner("django" if django_runner.is_used() else "unittest")
        if unloaded := [test for test in tests if type(test).__name__ == "_FailedTest"]:
            for test in unloaded:
                self._results.failed_to_load(f"{test._testMethodName}: {_cause(test)}")
            self._usual_run(unittest.TestSuite(unloaded), result)
            return
        databases.open()
        result._testRunEntered = True
        self._run_cases(cases, Cases(suite, result, self._results, databases))
        result._testRunEntered = False
        self._channel.step(self._request().load_budget)

    def _run_cases(self, cases: list[Case], framework: Cases) -> None:
        request = self._request()
        for case in cases if request.describe else ():
            test = {"id": case.id, "name": case.test.id(), "file": case.file, "function": case.function}
            self._channel.event("test", test)
        skip = set(request.skip)
        suite = [case for case in cases if case.id not in skip]
        if self._server:
            Loop(self._server, self._results, framework).run(suite, {case.id: case for case in cases})
            return
        if request.tests is not None:
            wanted = set(request.tests)
            suite = [case for case in suite if case.id in wanted]
        self._results.expect(len(suite))
        for case, following in zip(suite, [*suite[1:], None], strict=False):
            framework.run(case, following)
            self._results.end()
            if framework.must_stop():
                break
        framework.settle(failed=self._results.any_failed)

    def _on_crash(self, kind: type[BaseException], error: BaseException, traceback: Any) -> None:
        self._usual_excepthook(kind, error, traceback)
        if not self._results.is_testing():
            self._results.crashed(error)

    def _on_exit(self) -> None:
        """The exit status is not known here. A process that ends early for no known reason says nothing."""
        if self._results.is_testing():
            return
        if self._results.any_failed:
            self._channel.line("done 1")
        elif self._result:
            self._channel.line(f"done {0 if self._result.testsRun else NO_TESTS_RAN}")


def _obstacle(suite: unittest.TestSuite, result: object) -> str | None:
    """Why the tests cannot be run one by one, if they cannot."""
    if not isinstance(result, unittest.TestResult) or not hasattr(result, "failfast"):
        return f"its results go to a {type(result).__name__}, which is not built on unittest's"
    for inner in suite:
        for test in walk(inner):
            kind = type(test)
            usual = (getattr(kind, name, None) is getattr(unittest.TestSuite, name) for name in RUNNING_METHODS)
            if not (isinstance(test, unittest.TestCase) or all(usual)):
                return f"a {kind.__name__} runs tests in its own way"
    return None


def _cause(unloaded: Any) -> str:
    """unittest words the error of an import as a traceback, inside an error of its own."""
    error = unloaded._exception
    with contextlib.suppress(StopIteration):
        _, _, traceback = str(error).rpartition("Traceback (most recent call last):\n")
        if traceback != str(error):
            return next(line for line in traceback.splitlines() if line[:1].strip())
    return brief(error)
