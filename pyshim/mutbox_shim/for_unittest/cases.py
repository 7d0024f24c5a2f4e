"""Runs test cases in any order and more than once, with the fixtures of their classes and modules."""

from __future__ import annotations

import contextvars
import sys
import weakref
from typing import Any

from mutbox_shim.credit import Credit
from mutbox_shim.for_unittest import django_runner
from mutbox_shim.for_unittest.databases import Databases
from mutbox_shim.for_unittest.results import Results

COPIED = (list, dict, set, contextvars.Context)
PASSED = ("passed", "")


class Case:
    def __init__(self, test: Any, file: str, place: int, results: Results) -> None:
        self.test, self.file, self.place = test, file, place
        self.kind = type(test)
        method = getattr(test, "_testMethodName", "runTest")
        # All doctests share one class and one method, as do all functions that are wrapped as tests.
        name = test.id() if method == "runTest" else f"{self.kind.__qualname__}::{method}"
        self.function = f"{file}::{name}"
        self.id = results.new_id(self.function)
        self._loaded: dict[str, Any] | None = None
        self._doctest_names: dict[str, object] = {}

    def instance(self) -> Any:
        """The test as it was loaded: nothing that one run stores in it may reach the next."""
        test, doctest = self.test, getattr(self.test, "_dt_test", None)
        if self._loaded is None:
            self._loaded, self._doctest_names = dict(vars(test)), dict(doctest.globs if doctest else {})
        # unittest drops a test once it has run. Only one that may be referred to by its own attributes has to stay.
        made_by = type(test).__init__
        if str(made_by.__module__).startswith("unittest.") and not any(map(callable, self._loaded.values())):
            test = object.__new__(self.kind)
        vars(test).clear()
        vars(test).update({name: it.copy() if type(it) in COPIED else it for name, it in self._loaded.items()})
        if doctest:
            doctest.globs = dict(self._doctest_names)
        return test


class Cases:
    """A loop.Framework. The suite's own methods set up and tear down, so the rules of each Python version hold."""

    def __init__(self, suite: Any, result: Any, results: Results, databases: Databases) -> None:
        self._suite, self._result, self._results, self._databases = suite, result, results, databases
        self._credit: Credit | None = None
        # The module and the class that are set up, and how the set-up of each went.
        self._module: str | None = None
        self._class: type | None = None
        self._module_setup = self._class_setup = PASSED
        self._reached_teardown = False
        results.watch(result)

    def report_fixtures_to(self, credit: Credit) -> None:
        self._credit = credit

    def early_loading(self, libraries: list[str]) -> dict[str, object]:
        return {"libraries": django_runner.libraries() or libraries}

    def run(self, case: Case, following: Case | None) -> str:
        results = self._results
        results.start(case.id)
        outcome = self._set_up(case)
        results.end_setup()
        self._reached_teardown = False
        if outcome == PASSED:
            self._call(case)
            outcome = results.take()
        results.record(*outcome)
        self._before_teardown(case)
        results.step(fixtures=True)
        # In the suite, an earlier test never finds the database as a later one leaves it.
        starts_anew = following is not None and following.place < case.place and self._databases.changed()
        self._tear_down(None if starts_anew else following)
        results.record(*results.take())
        if self._credit:
            self._credit.leaves(self._databases.take_changes())
        if starts_anew:
            self._databases.restore()
        return case.id

    def must_stop(self) -> bool:
        return self._results.stopped or self._result.shouldStop

    def tear_down(self) -> None:
        self._tear_down(None)
        outcome, message = self._results.take()
        if outcome == "failed":
            raise RuntimeError(message)
        self._databases.restore()

    def settle(self, *, failed: bool) -> bool:
        self._tear_down(None)
        self._databases.close()
        return failed

    def _set_up(self, case: Case) -> tuple[str, str]:
        """unittest reports a failed or skipped set-up once. Here it is the outcome of each test that needs it."""
        if self._module != case.kind.__module__:
            self._module = case.kind.__module__
            shared = getattr(sys.modules.get(self._module), "__dict__", {})
            self._module_setup = self._set_up_fixture(self._module, shared, self._suite._handleModuleFixture, case)
        if self._class is not case.kind:
            self._class = case.kind
            self._class_setup = self._set_up_fixture(case.kind, case.kind, self._suite._handleClassSetUp, case)
            self._result._previousTestClass = case.kind
        if self._result._moduleSetUpFailed:
            return self._module_setup if self._module_setup != PASSED else ("skipped", "")
        if getattr(case.kind, "_classSetupFailed", False):
            return self._class_setup if self._class_setup != PASSED else ("skipped", "")
        return PASSED

    def _set_up_fixture(self, fixture: object, shared: object, set_up: Any, case: Case) -> tuple[str, str]:
        if self._credit:
            self._credit.before_setup()
        set_up(case.test, self._result)
        if self._credit:
            self._credit.after_setup(fixture)
            self._credit.follow(fixture, str(getattr(fixture, "__name__", fixture)), shared)
        return self._results.take()

    def _call(self, case: Case) -> None:
        test = case.instance()
        if self._credit:
            # A weak reference leaves the test to be freed as soon as it ends.
            tear_down = weakref.WeakMethod(test._callTearDown)

            def call_tear_down() -> None:
                self._before_teardown(case)
                tear_down()()  # type: ignore[misc]

            test._callTearDown = call_tear_down
        test(self._result)

    def _before_teardown(self, case: Case) -> None:
        if self._credit and not self._reached_teardown:
            self._reached_teardown = True
            own = (getattr(case.test, name, None) for name in (case.test._testMethodName, "setUp", "tearDown"))
            self._credit.before_teardown((self._module, self._class), own)

    def _tear_down(self, following: Case | None) -> None:
        """Ends the fixtures that the following test does not share."""
        if self._class and not (following and following.kind is self._class):
            self._release(self._class, lambda: self._suite._tearDownPreviousClass(None, self._result))
            self._class = None
        if self._module and not (following and following.kind.__module__ == self._module):
            self._release(self._module, lambda: self._suite._handleModuleTearDown(self._result))
            self._module = self._result._previousTestClass = None

    def _release(self, fixture: object, tear_down: Any) -> None:
        if self._credit:
            self._credit.before_release(fixture)
        tear_down()
        if self._credit:
            self._credit.after_release(fixture)
