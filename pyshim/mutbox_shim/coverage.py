"""Reports what each test reaches, and what it leaves changed for the tests after it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

from mutbox_shim.credit import Credit
from mutbox_shim.leftovers import Leftovers
from mutbox_shim.preload import loaded_libraries
from mutbox_shim.server import Server
from mutbox_shim.state import StateWatch
from mutbox_shim.survey import survey
from mutbox_shim.writes import Writes


class Coverage(Credit):
    def __init__(self, server: Server, early_loading: Callable[[list[str]], dict[str, object]]) -> None:
        """early_loading gives the adapter's part of the survey, from the libraries that came before the first test."""
        super().__init__(server)
        self._state: set[str] = set()
        self._reported: set[str] = set()
        # The lines and the number of calls of each test's first run.
        self._first_runs: dict[str, tuple[set[int], int]] = {}
        self._watch = server.watch or StateWatch(server.loader.catalog.root)
        self._watch.start()
        self._writes = Writes(server.loader, self._watch) if server.request.describe else None
        self._leftovers = Leftovers(server.loader.catalog.root) if server.request.describe else None
        self._left: list[str] = []
        self._known = False
        self._early_loading = early_loading
        self._libraries = loaded_libraries() if server.request.describe and not _variables_changed(server) else []
        server.channel.event("load", list(self._tracer.take()))
        self._tracer.calls = 0

    def begin(self, *, known: bool) -> None:
        if self._known and not known:
            self._note_state()
            self._take_writes(set())
            self._state = set()
        self._known = known

    def before_setup(self, *, for_all: bool = False) -> None:
        super().before_setup()
        self._note_state()
        if for_all and self._leftovers:
            self._left += self._leftovers.take()

    def after_setup(self, fixture: object, *, for_all: bool = False) -> None:
        # What a fixture of every test leaves is there for a test that runs alone too.
        if for_all and self._leftovers:
            self._leftovers.take()
        super().after_setup(fixture)
        # What a wide fixture changes is the same for each of its tests, whichever comes first or last.
        self._changes()

    def follow(self, fixture: object, name: str, value: object) -> None:
        if self._writes:
            self._writes.follow(fixture, name, value)

    def before_release(self, fixture: object) -> None:
        if self._writes:
            self._writes.forget(fixture)
        self._note_state()

    def after_release(self, fixture: object) -> None:
        if fixture in self._by_fixture:
            super().after_release(fixture)
            self._changes()

    def _changes(self) -> list[str]:
        changes = self._watch.changes()
        if self._writes:
            self._writes.labels.update(changes)
        return changes

    def _note_state(self) -> None:
        self._state.update(self._changes())

    def before_teardown(self, fixtures: Iterable[object], functions: Iterable[object]) -> None:
        super().before_teardown(fixtures, functions)
        if self._writes and not self._known:
            self._writes.before_teardown(functions)

    def leaves(self, names: list[str]) -> None:
        self._left += names if self._leftovers else ()

    def report(self, test: str) -> None:
        if test not in self._reported and not self._known:
            self._note_state()
        state, self._state = self._state, set()
        lines, teardown = self._take()
        run, self._tracer.calls = (lines | teardown, self._tracer.calls), 0
        if self._first_runs.get(test, run) != run:
            self._server.channel.line("remembers")
        if test not in self._reported:
            self._reported.add(test)
            if self._tracer.counting:
                self._first_runs[test] = run
            trace = {"test": test, "lines": list(lines), "teardown": list(teardown), "state": list(state)}
            self._server.channel.event("trace", trace if self._known else trace | self._take_writes(lines | teardown))

    def _take_writes(self, hits: set[int]) -> dict[str, Any]:
        found = self._writes.take(hits) if self._writes else {}
        if self._leftovers:
            found["left"], self._left = [*self._left, *self._leftovers.take()], []
        return found

    def finish(self) -> None:
        super().finish()
        if self._leftovers:
            self._leftovers.stop()
        if self._server.request.describe:
            self._server.channel.event("survey", survey(self._server.loader) | self._early_loading(self._libraries))


def _variables_changed(server: Server) -> bool:
    """A library may read a variable that the project sets before it imports that library."""
    changed = os.environ.items() ^ server.first_variables.items()
    return any(not name.startswith(("MUTBOX_", "PYTEST_")) for name, _ in changed)
