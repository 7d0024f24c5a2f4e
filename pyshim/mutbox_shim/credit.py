"""Gives each test the lines that ran for it, those of the wide fixtures that it uses included.

A wide fixture is one that outlasts a test: pytest's of any scope but function, or unittest's of a class or a module.
"""

from __future__ import annotations

from collections.abc import Iterable

from mutbox_shim.server import Server


class Credit:
    """An adapter calls these methods as its tests run. Coverage and Reach report on the lines."""

    def __init__(self, server: Server) -> None:
        assert server.tracer
        self._server, self._tracer = server, server.tracer
        self._lines: set[int] = set()
        self._by_fixture: dict[object, set[int]] = {}

    def begin(self, *, known: bool) -> None:
        """A test is about to start. known says that the host has all of its trace but the lines."""

    def before_setup(self, *, for_all: bool = False) -> None:
        """for_all says that every test has the fixture."""
        self._lines |= self._tracer.take()

    def after_setup(self, fixture: object, *, for_all: bool = False) -> None:
        self._by_fixture[fixture] = self._tracer.take()
        self._lines |= self._by_fixture[fixture]

    def follow(self, fixture: object, name: str, value: object) -> None:
        """Takes what a fixture shares among its tests."""

    def before_release(self, fixture: object) -> None:
        """The fixture is about to be torn down."""

    def after_release(self, fixture: object) -> None:
        self._by_fixture.pop(fixture, None)

    def before_teardown(self, fixtures: Iterable[object], functions: Iterable[object]) -> None:
        """Takes the fixtures that the running test used, and the functions that ran for it alone."""
        self._lines |= self._tracer.take()
        for fixture in fixtures:
            self._lines |= self._by_fixture.get(fixture, set())

    def leaves(self, names: list[str]) -> None:
        """Takes what the running test leaves changed, where only the adapter can see that."""

    def report(self, test: str) -> None:
        raise NotImplementedError

    def finish(self) -> None:
        self._tracer.stop_auditing()

    def _take(self) -> tuple[set[int], set[int]]:
        """The test's lines. Its teardown's stand apart, as the last test of a scope also runs that of its fixtures."""
        lines, self._lines = self._lines, set()
        return lines, self._tracer.take() - lines
