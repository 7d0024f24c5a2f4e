"""Gives each test the lines that ran for it, those of the wide fixtures that it uses included."""

from __future__ import annotations

import functools
import os
from collections.abc import Generator
from typing import Any

import pytest

from mutbox_shim.for_pytest.conftests import early_loading
from mutbox_shim.leftovers import Leftovers
from mutbox_shim.preload import loaded_libraries
from mutbox_shim.server import Server
from mutbox_shim.state import StateWatch
from mutbox_shim.survey import survey
from mutbox_shim.writes import Writes


class Coverage:
    def __init__(self, server: Server, config: pytest.Config) -> None:
        assert server.tracer
        self._server, self._tracer = server, server.tracer
        self._lines: set[int] = set()
        self._by_fixture: dict[object, set[int]] = {}
        self._state: set[str] = set()
        self._reported: set[str] = set()
        # The lines and the number of calls of each test's first run.
        self._first_runs: dict[str, tuple[set[int], int]] = {}
        self._watch = server.watch or StateWatch(server.loader.catalog.root)
        self._watch.start()
        self._writes = Writes(server.loader, self._watch) if server.request.describe else None
        self._leftovers = Leftovers(server.loader.catalog.root) if server.request.describe else None
        self._left: list[str] = []
        self._config = config
        self._libraries = loaded_libraries() if server.request.describe and not _variables_changed(server) else []
        server.channel.event("load", list(self._tracer.take()))
        self._tracer.calls = 0
        config.pluginmanager.register(self)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        self._lines |= self._tracer.take()
        self._note_state()
        # What a fixture of every test leaves is there for a test that runs alone too.
        for_all = self._leftovers if fixturedef.scope == "session" and getattr(fixturedef, "_autouse", False) else None
        self._left += for_all.take() if for_all else ()
        outcome = yield
        if for_all:
            for_all.take()
        self._by_fixture[fixturedef] = self._tracer.take()
        self._lines |= self._by_fixture[fixturedef]
        # What a wide fixture changes is the same for each of its tests, whichever comes first or last.
        self._changes()
        fixturedef.addfinalizer(self._note_state)
        if self._writes and not outcome.excinfo:
            self._writes.follow(fixturedef, fixturedef.argname, outcome.get_result())
            fixturedef.addfinalizer(functools.partial(self._writes.forget, fixturedef))

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        if self._by_fixture.pop(fixturedef, None) is not None:
            self._changes()

    def _changes(self) -> list[str]:
        changes = self._watch.changes()
        if self._writes:
            self._writes.labels.update(changes)
        return changes

    def _note_state(self) -> None:
        self._state.update(self._changes())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        self._lines |= self._tracer.take()
        fixtures = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
        if self._writes:
            own = (fixture.func for fixture in fixtures if getattr(fixture, "scope", None) == "function")
            self._writes.before_teardown([getattr(item, "obj", None), *own])
        for fixture in fixtures:
            self._lines |= self._by_fixture.get(fixture, set())

    def report(self, _item: pytest.Item, test: str) -> None:
        """Teardown stands apart, as the last test of a scope also runs that of its fixtures."""
        if test not in self._reported:
            self._note_state()
        lines, state, self._lines, self._state = self._lines, self._state, set(), set()
        teardown = self._tracer.take() - lines
        run, self._tracer.calls = (lines | teardown, self._tracer.calls), 0
        if self._first_runs.get(test, run) != run:
            self._server.channel.line("remembers")
        if test not in self._reported:
            self._reported.add(test)
            if self._tracer.counting:
                self._first_runs[test] = run
            trace = {"test": test, "lines": list(lines), "teardown": list(teardown), "state": list(state)}
            if self._writes:
                trace.update(self._writes.take(lines | teardown))
            if self._leftovers:
                trace["left"], self._left = [*self._left, *self._leftovers.take()], []
            self._server.channel.event("trace", trace)

    def finish(self) -> None:
        self._tracer.stop_auditing()
        if self._leftovers:
            self._leftovers.stop()
        if self._server.request.describe:
            loader = self._server.loader
            found = survey(loader) | early_loading(self._config, loader.catalog, self._libraries)
            self._server.channel.event("survey", found)


def _variables_changed(server: Server) -> bool:
    """A library may read a variable that the project sets before it imports that library."""
    changed = os.environ.items() ^ server.first_variables.items()
    return any(not name.startswith(("MUTBOX_", "PYTEST_")) for name, _ in changed)
