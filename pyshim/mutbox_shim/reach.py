"""Which members of a group each test reaches. A group counts only for the members that their tests still reach."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator
from typing import Any

import pytest

from mutbox_shim.server import Server


class Reach:
    """Like Coverage, it gives a test the lines of the wide fixtures that it uses."""

    def __init__(self, server: Server, config: pytest.Config) -> None:
        assert server.tracer
        self._tracer, self._channel = server.tracer, server.channel
        self._members: dict[int, list[str]] = defaultdict(list)
        for member, hits in enumerate(server.request.watched_hits()):
            for hit in hits:
                self._members[hit].append(str(member))
        self._hits: set[int] = set()
        self._by_fixture: dict[str, set[int]] = defaultdict(set)
        self._tracer.take()
        config.pluginmanager.register(self)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        self._hits |= self._tracer.take()
        yield
        self._by_fixture[fixturedef.argname] = self._tracer.take()
        self._hits |= self._by_fixture[fixturedef.argname]

    def report(self, item: pytest.Item, test: str) -> None:
        hits, self._hits = self._hits | self._tracer.take(), set()
        for name in self._by_fixture.keys() & getattr(item, "fixturenames", ()):
            hits |= self._by_fixture[name]
        if members := {member for hit in hits & self._members.keys() for member in self._members[hit]}:
            self._channel.line(f"reach {test} {' '.join(members)}")

    def finish(self) -> None:
        self._tracer.stop_auditing()
