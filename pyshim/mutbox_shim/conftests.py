"""Loads the first conftest files only when collection starts, so that pytest has set itself up before the fork."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

import pytest

from mutbox_shim.recorder import Recorder
from mutbox_shim.server import Server

# pytest calls these only after collection has begun, or only for its output.
LATE_HOOKS = frozenset(
    f"pytest_{name}"
    for name in (
        *("assertrepr_compare", "collection_modifyitems", "generate_tests", "ignore_collect", "make_parametrize_id"),
        *("report_header", "runtest_setup", "runtest_teardown", "terminal_summary"),
    )
)


def conftest_files(config: pytest.Config) -> list[str]:
    return [os.path.realpath(str(module.__file__)) for module in config.pluginmanager._conftest_plugins]


def have_early_hooks(config: pytest.Config) -> bool:
    names = (name for module in config.pluginmanager._conftest_plugins for name in vars(module))
    return any(name.startswith("pytest_") and name not in LATE_HOOKS for name in names)


class LateConftests:
    def __init__(self, plugins: Any, server: Server, recorder: Recorder) -> None:
        self._server, self._recorder = server, recorder
        self._put_off: list[Callable[[], None]] = []
        load = plugins._set_initial_conftests
        plugins._set_initial_conftests = lambda *arguments, **named: self._put_off.append(
            functools.partial(load, *arguments, **named)
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        self._server.serve()
        capture = session.config.pluginmanager.get_plugin("capturemanager")
        if capture:
            capture.resume_global_capture()
        try:
            for load in self._put_off:
                load()
        except BaseException as error:
            self._recorder.crashed(error)
            raise
        finally:
            if capture:
                capture.suspend_global_capture()
