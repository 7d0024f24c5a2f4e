"""The tests of one forked child, in the order that the host asked for."""

from __future__ import annotations

from typing import Any

import pytest

from mutbox_shim.coverage import Coverage
from mutbox_shim.direct import Direct
from mutbox_shim.reach import Reach
from mutbox_shim.recorder import Recorder
from mutbox_shim.server import Server


class Loop:
    def __init__(self, server: Server, recorder: Recorder, direct: Direct, session: pytest.Session) -> None:
        self._server, self._recorder, self._direct, self._session = server, recorder, direct, session
        self._request, self._channel = server.request, server.channel
        self._coverage: Coverage | Reach | None = None
        if server.tracer:
            self._coverage = (Reach if server.request.watch else Coverage)(server, session.config)
        self._failed = False

    def run(self, items: list[pytest.Item]) -> None:
        session, request = self._session, self._request
        self._recorder.expect(len(items))
        for index, item in enumerate(items):
            self._recorder.lingering = index == 0 and bool(request.then)
            following = items[index + 1] if index + 1 < len(items) else None
            if self._run_one(item, following) == "failed":
                self._failed = True
                if self._recorder.lingering:
                    self._take_steps(item)
            if session.shouldfail or session.shouldstop:
                raise session.Failed(session.shouldfail or session.shouldstop)
        self._recorder.lingering = False
        if self._coverage:
            self._channel.step(request.load_budget)
            self._coverage.finish()
        if self._failed:
            session.testsfailed = max(session.testsfailed, 1)
        # Only the whole suite stands for a cold run, with all that happens at its end.
        if request.tests is not None and not request.tidy:
            status = int(bool(session.testsfailed))
            self._channel.line(f"done {status}")
            self._channel.leave(status)

    def _take_steps(self, item: pytest.Item) -> None:
        """Runs a test that has failed again, as the request says, and ends the process."""
        try:
            self._session._setupstate.teardown_exact(None)
            outcome = "failed"
            for step in self._request.then:
                if outcome != step["after"] or not self._server.turn(on=step["on"]):
                    break
                outcome = self._run_one(item, None)
                self._channel.line(f"step {outcome}")
        finally:
            self._channel.leave(1)

    def _run_one(self, item: Any, following: Any) -> str:
        # Naming the parent makes pytest tear the test down although it comes again.
        following = item.parent if following is item else following
        doctest = getattr(item, "dtest", None)
        names = dict(doctest.globs) if doctest else None
        self._recorder.begin(item)
        directly = not self._request.describe and self._direct.serves(item)
        if not (directly and self._direct.run(item, following)):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if self._coverage:
            self._coverage.report(item, self._recorder.ids[item])
        if doctest:
            doctest.globs = names  # a doctest empties them as it ends
        return self._recorder.end()
