"""The pytest plugin that tells a Credit of the wide fixtures."""

from __future__ import annotations

import functools
from collections.abc import Generator
from typing import Any

import pytest

from mutbox_shim.credit import Credit


class WideFixtures:
    def __init__(self, credit: Credit) -> None:
        self._credit = credit

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Generator[None, Any, None]:
        if fixturedef.scope == "function":
            yield
            return
        for_all = fixturedef.scope == "session" and getattr(fixturedef, "_autouse", False)
        self._credit.before_setup(for_all=for_all)
        outcome = yield
        self._credit.after_setup(fixturedef, for_all=for_all)
        fixturedef.addfinalizer(functools.partial(self._credit.before_release, fixturedef))
        if not outcome.excinfo:
            self._credit.follow(fixturedef, fixturedef.argname, outcome.get_result())

    def pytest_fixture_post_finalizer(self, fixturedef: Any) -> None:
        self._credit.after_release(fixturedef)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        fixtures = getattr(getattr(item, "_request", None), "_fixture_defs", {}).values()
        own = (fixture.func for fixture in fixtures if getattr(fixture, "scope", None) == "function")
        self._credit.before_teardown(fixtures, [getattr(item, "obj", None), *own])
