"""Runs an ordinary test without the part of pytest that only reports on it, which costs more than most tests."""

from __future__ import annotations

import contextlib
import functools
import logging
import sys
import warnings
from collections.abc import Iterator
from typing import Any

import pytest
from _pytest.warnings import catch_warnings_for_item

from mutbox_shim.for_pytest.reports import Reports

PHASES = ("pytest_runtest_setup", "pytest_runtest_call", "pytest_runtest_teardown")
# Their work in each phase is done here, or is not needed by the tests that come here.
REPLACED_PLUGINS = ("capturemanager", "logging-plugin", "skipping")
# Whoever else implements one of these hooks may change an outcome, so pytest has to call it.
SKIPPED_HOOKS = (
    *("pytest_runtest_protocol", "pytest_runtest_makereport", "pytest_runtest_logreport", "pytest_assertion_pass"),
    *("pytest_runtest_logstart", "pytest_runtest_logfinish", "pytest_exception_interact", "pytest_warning_recorded"),
)
ONLOOKERS = frozenset({"_pytest", "mutbox_shim", "_hypothesispytest"})
JUDGING_MARKS = frozenset({"skip", "skipif", "xfail", "filterwarnings"})
# pytest's fixtures from its other modules rely on the reports, or on the replaced plugins.
SELF_CONTAINED = frozenset({"_pytest.python", "_pytest.fixtures", "_pytest.monkeypatch", "_pytest.recwarn"})


class Direct:
    def __init__(self, session: pytest.Session, recorder: Reports) -> None:
        self._config, self._recorder = session.config, recorder
        plugins: Any = session.config.pluginmanager
        self._capture = plugins.get_plugin("capturemanager")
        self._logging = plugins.get_plugin("logging-plugin")
        self._usable = all(map(plugins.get_plugin, ("capturemanager", "logging-plugin", "warnings")))
        self._usable = self._usable and self._logging.log_level is None and not self._logging._log_cli_enabled()
        self._replaced = [plugins.get_plugin(name) for name in REPLACED_PLUGINS]
        self._plans: dict[pytest.Item, tuple[list[Any], dict[str, object]] | None] = {}
        self._phases = functools.cache(self._phase_hooks)
        # No conftest is loaded from here on.
        session.gethookproxy = functools.cache(session.gethookproxy)  # type: ignore[assignment]

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        """The configured warning filters are parsed once, and copied for each test."""
        if not self._usable:
            yield
            return
        with catch_warnings_for_item(config=self._config, ihook=self._config.hook, when="runtest", item=None):
            try:
                yield
            finally:
                self._capture.suspend_global_capture(in_=False)

    def serves(self, item: Any) -> bool:
        if item not in self._plans:
            ordinary = self._usable and type(item) is pytest.Function and _needs_no_report(item)
            phases = self._phases(item.ihook) if ordinary else None
            self._plans[item] = (phases, _direct_parameters(item)) if phases else None
        return self._plans[item] is not None

    def _phase_hooks(self, hooks: Any) -> list[Any] | None:
        for name in SKIPPED_HOOKS:
            if any(_package(hook.function) not in ONLOOKERS for hook in getattr(hooks, name).get_hookimpls()):
                return None
        callers = []
        for name in PHASES:
            here = [hook.plugin for hook in getattr(hooks, name).get_hookimpls()]
            everywhere = [hook.plugin for hook in getattr(self._config.hook, name).get_hookimpls()]
            left_out = [plugin for plugin in everywhere if plugin not in here or plugin in self._replaced]
            callers.append(self._config.pluginmanager.subset_hook_caller(name, left_out))
        return callers

    def run(self, item: Any, following: Any) -> bool:
        """Returns False if the test turns out to need pytest's own protocol."""
        plan = self._plans[item]
        assert plan
        (setup, call, teardown), parameters = plan
        if not item._request:
            item._initrequest()
        item.funcargs.update(parameters)
        marks = len(item.own_markers)
        with self._as_in_pytest():
            ordinary, streams = True, (sys.stdout, sys.stderr)
            try:
                self._run_phase(setup, item=item)
                self._recorder.step(fixtures=False)
                self._run_phase(call, item=item)
            except BaseException as error:
                ordinary = self._judge(item, error)
            self._recorder.step(fixtures=True)
            try:
                self._run_phase(teardown, item=item, nextitem=following)
            except BaseException as error:
                ordinary = ordinary and self._judge(item, error)
        item._request, item.funcargs = False, None
        # pytest cannot go on once a test has closed what it captures with.
        ordinary = ordinary and not any(stream.closed for stream in streams)
        return ordinary and (len(item.own_markers) == marks or _needs_no_report(item))

    def _run_phase(self, hook: Any, **arguments: object) -> None:
        """pytest gives each phase its streams anew, and its log handlers, which fail on a bad format."""
        for handler in (self._logging.caplog_handler, self._logging.report_handler):
            if handler not in logging.root.handlers:
                logging.root.addHandler(handler)
        stdout, stderr = sys.stdout, sys.stderr
        try:
            hook(**arguments)
        finally:
            if sys.stdout is not stdout or sys.stderr is not stderr:
                self._capture.suspend_global_capture(in_=False)
                self._capture.resume_global_capture()

    @contextlib.contextmanager
    def _as_in_pytest(self) -> Iterator[None]:
        self._capture.resume_global_capture()
        with warnings.catch_warnings(record=True):
            yield
        for handler in (self._logging.caplog_handler, self._logging.report_handler):
            logging.root.removeHandler(handler)
            if handler.records:
                handler.reset()

    def _judge(self, item: Any, error: BaseException) -> bool:
        if isinstance(error, (KeyboardInterrupt, pytest.exit.Exception)):
            raise error
        if not _needs_no_report(item):
            return False
        self._recorder.raised(error)
        return True


def _package(function: Any) -> str:
    return str(getattr(function, "__module__", "")).partition(".")[0]


def _needs_no_report(item: Any) -> bool:
    """A test can add marks and ask for fixtures as it runs, so this is asked again when it fails."""
    if any(mark.name in JUDGING_MARKS for mark in item.iter_markers()):
        return False
    declared = (fixture for fixtures in item._fixtureinfo.name2fixturedefs.values() for fixture in fixtures)
    used = item._request._fixture_defs.values() if item._request else ()
    functions = (fixture.func for fixture in (*declared, *used))
    return all(_package(function) != "_pytest" or function.__module__ in SELF_CONTAINED for function in functions)


def _direct_parameters(item: Any) -> dict[str, object]:
    """pytest would pass each through a fixture of its own making."""
    fixtures = item._fixtureinfo.name2fixturedefs
    return {
        name: value
        for name, value in (item.callspec.params.items() if hasattr(item, "callspec") else ())
        if name in fixtures and getattr(fixtures[name][-1].func, "__name__", "") == "get_direct_param_fixture_func"
    }
