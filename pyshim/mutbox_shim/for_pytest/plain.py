"""The pytest plugin of the plain path. It shares nothing with the switch. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import sys
from collections.abc import Generator
from typing import Any

import pytest

from mutbox_shim import lints
from mutbox_shim.channel import Channel
from mutbox_shim.for_pytest import cases, only_tests
from mutbox_shim.for_pytest.reports import Reports
from mutbox_shim.request import Request


class Plain:
    def __init__(self, recorder: Reports, request: Request) -> None:
        self._recorder, self._request = recorder, request

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, Any, None]:
        self._recorder.choose(session)
        if self._request.tests is not None:
            wanted = set(self._request.tests)
            session.items = [item for item in session.items if self._recorder.ids.get(item) in wanted]
        self._recorder.expect(len(session.items))
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self._recorder.begin(item)
        if not (yield).excinfo:
            self._recorder.end()


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """The first hook that pytest calls; it does not capture standard input yet."""
    channel, request = Channel(), Request.parse(sys.stdin.buffer.read())
    channel.step(request.load_budget)
    recorder = Reports(channel, lambda: request)
    lints.install()
    pluginmanager.register(only_tests)
    pluginmanager.register(cases)
    pluginmanager.register(recorder)
    pluginmanager.register(Plain(recorder, request))
