"""The pytest plugin of the switched path. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import os

import pytest

from mutbox_shim import boot, lints
from mutbox_shim.for_pytest import cases, only_tests, rewritten
from mutbox_shim.for_pytest.collection import (
    Narrowing,
    read_bytecode_at_once,
    remember_packages,
    skip_plugins_without_fixtures,
)
from mutbox_shim.for_pytest.conftests import LateConftests
from mutbox_shim.for_pytest.direct import Direct
from mutbox_shim.for_pytest.items import Items
from mutbox_shim.for_pytest.reports import Reports
from mutbox_shim.loop import Loop
from mutbox_shim.server import Server


class Switched:
    def __init__(self, server: Server, recorder: Reports) -> None:
        self._server, self._recorder = server, recorder

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed:
            return None  # pytest reports the collection errors
        by_id = {self._recorder.ids.get(item, ""): item for item in session.items}
        direct = Direct(session, self._recorder)
        with direct.in_force():
            if not self._server.fresh:
                for item in session.items:
                    direct.serves(item)
            self._server.serve()
            if self._server.request.rewind and not self._server.request.trace:
                remember_packages()
            self._recorder.choose(session)
            items = Items(self._server, self._recorder, direct, session)
            Loop(self._server, self._recorder, items).run(session.items, by_id)
        return True


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    server = boot.server
    if server is None:
        raise pytest.UsageError("the interpreter did not load sitecustomize from PYTHONPATH")
    recorder = Reports(server.channel, lambda: server.request)
    if server.fresh:
        skip_plugins_without_fixtures()
        read_bytecode_at_once()
        pluginmanager.register(Narrowing(server, recorder))
    if os.environ.pop("MUTBOX_LATE_CONFTESTS", "") and server.fresh:
        pluginmanager.register(LateConftests(pluginmanager, server, recorder))
    lints.install()
    pluginmanager.register(only_tests)
    pluginmanager.register(cases)
    pluginmanager.register(rewritten)
    pluginmanager.register(recorder)
    pluginmanager.register(Switched(server, recorder))
