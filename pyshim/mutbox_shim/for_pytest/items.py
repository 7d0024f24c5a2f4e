"""Runs pytest's items for the loop."""

from __future__ import annotations

from typing import Any

import pytest

from mutbox_shim.credit import Credit
from mutbox_shim.for_pytest.conftests import early_loading
from mutbox_shim.for_pytest.direct import Direct
from mutbox_shim.for_pytest.fixtures import WideFixtures
from mutbox_shim.for_pytest.reports import Reports
from mutbox_shim.server import Server


class Items:
    """A loop.Framework."""

    def __init__(self, server: Server, reports: Reports, direct: Direct, session: pytest.Session) -> None:
        self._server, self._reports, self._direct, self._session = server, reports, direct, session
        self._known = set(server.request.known)

    def report_fixtures_to(self, credit: Credit) -> None:
        self._session.config.pluginmanager.register(WideFixtures(credit))

    def early_loading(self, libraries: list[str]) -> dict[str, object]:
        return early_loading(self._session.config, self._server.loader.catalog, libraries)

    def run(self, item: Any, following: Any) -> str:
        # Naming the parent makes pytest tear the test down although it comes again.
        following = item.parent if following is item else following
        doctest = getattr(item, "dtest", None)
        names = dict(doctest.globs) if doctest else None
        self._reports.begin(item)
        timed = self._server.request.describe and self._reports.ids[item] not in self._known
        directly = not timed and self._direct.serves(item)
        if not (directly and self._direct.run(item, following)):
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        if doctest:
            doctest.globs = names  # a doctest empties them as it ends
        return self._reports.ids[item]

    def must_stop(self) -> bool:
        session = self._session
        if session.shouldfail or session.shouldstop:
            raise session.Failed(session.shouldfail or session.shouldstop)
        return False

    def tear_down(self) -> None:
        self._session._setupstate.teardown_exact(None)

    def settle(self, *, failed: bool) -> bool:
        self._session.testsfailed = max(self._session.testsfailed, int(failed))
        return bool(self._session.testsfailed)
