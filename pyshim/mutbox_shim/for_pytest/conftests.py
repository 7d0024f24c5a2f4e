"""Loads the first conftest files only when collection starts, so that pytest has set itself up before the fork."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable
from typing import Any

import pytest

from mutbox_shim.catalog import Catalog
from mutbox_shim.imports import writing_files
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


def early_loading(config: pytest.Config, catalog: Catalog, libraries: list[str]) -> dict[str, object]:
    """The part of the survey that says what a server may load before the conftest files."""
    modules = config.pluginmanager._conftest_plugins
    # What a conftest sets may be meant for a library or a plugin that is loaded after it.
    if writing_files(catalog, (os.path.realpath(str(module.__file__)) for module in modules)):
        return {}
    hooks = {name for module in modules for name in vars(module) if name.startswith("pytest_")}
    return {"libraries": libraries, "late": bool(modules) and hooks <= LATE_HOOKS}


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
