"""Spares a child the parts of pytest's collection that can find nothing, or that are slower than they need be."""

from __future__ import annotations

import functools
import inspect
import marshal
import os
import sys
from collections import Counter
from collections.abc import Generator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pytest
from _pytest import python
from _pytest.assertion import rewrite
from _pytest.fixtures import FixtureManager, getfixturemarker

from mutbox_shim.for_pytest.reports import function_of
from mutbox_shim.recorder import Recorder, case_id
from mutbox_shim.server import Server


class Narrowing:
    """Lists folders before the fork, and after it collects only what a few tests need."""

    def __init__(self, server: Server, recorder: Recorder) -> None:
        self._server, self._recorder = server, recorder
        self._generated: Counter[str] = Counter()
        self._command_names_tests = False

    def pytest_configure(self, config: pytest.Config) -> None:
        self._command_names_tests = any("::" in argument for argument in config.args)

    @property
    def _narrows(self) -> bool:
        """pytest refuses to run if it does not find a test that its command names."""
        return bool(self._server.request.files) and not self._command_names_tests

    def _in_project(self, files: list[str]) -> set[Path]:
        return {Path(os.path.normpath(Path(self._server.loader.catalog.root, file))) for file in files}

    @functools.cached_property
    def _paths(self) -> set[Path]:
        files = self._in_project(self._server.request.files)
        return {*files, *(folder for file in files for folder in file.parents)}

    @functools.cached_property
    def _whole_files(self) -> set[Path]:
        return self._in_project(self._server.request.whole_files)

    def _is_needless(self, path: Path) -> bool:
        return self._narrows and path not in self._paths and path.name != "__init__.py"

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> pytest.CollectReport | None:
        if not (self._server.forked or _only_lists(collector)):
            self._server.serve()
        if self._is_needless(collector.path) and collector is not collector.session:
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return self._is_needless(collection_path) or None

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(
        self, collector: pytest.Collector, name: str, obj: object
    ) -> list[pytest.Item] | None:
        unwanted = self._narrows and name not in self._server.request.names and collector.path not in self._whole_files
        return [] if unwanted and (inspect.isfunction(obj) or inspect.isclass(obj)) else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> Generator[None, Any, None]:
        """Keeps only the cases that were asked for, since making an item of each takes longer than running one."""
        yield
        request = self._server.request
        if self._narrows and request.tests:
            function, wanted = function_of(metafunc.definition), set(request.tests)
            cases = dict(enumerate(metafunc._calls, self._generated[function] + 1))
            self._generated[function] += max(len(cases), 1)
            if kept := {number: case for number, case in cases.items() if case_id(function, number) in wanted}:
                self._recorder.uncollected.update((function, number) for number in cases.keys() - kept.keys())
                metafunc._calls = list(kept.values())


def _only_lists(collector: pytest.Collector) -> bool:
    """Whether collecting it runs no code of the project. Before pytest 8, the session itself loads each conftest."""
    if not hasattr(pytest, "Directory") or not isinstance(collector, (pytest.Session, pytest.Directory)):
        return False
    conftest = collector.path / "conftest.py"
    return collector.config.pluginmanager.has_plugin(str(conftest)) or not conftest.exists()


def skip_plugins_without_fixtures() -> None:
    """A child that forks in a conftest would search all of pytest's own modules for fixtures."""
    barren = {
        id(module)
        for name, module in sys.modules.items()
        if name.startswith("_pytest.") and not any(map(getfixturemarker, vars(module).values()))
    }
    search: Any = FixtureManager.parsefactories

    def parsefactories(manager: FixtureManager, *arguments: Any, **named: Any) -> None:
        if id(arguments[0] if arguments else named.get("holder")) not in barren:
            search(manager, *arguments, **named)

    FixtureManager.parsefactories = parsefactories  # type: ignore[assignment]


def read_bytecode_at_once() -> None:
    """pytest has marshal read a test file's bytecode from the open file, which costs a call for each object."""
    quicker = SimpleNamespace(load=lambda file: marshal.loads(file.read()), dumps=marshal.dumps)
    vars(rewrite)["marshal"] = quicker


def remember_packages() -> None:
    """Each set-up of a package of tests searches the disk for its module. Each step would pay for that."""
    import_module: Any = getattr(python, "importtestmodule", None)
    known: dict[Path, Any] = {}

    def importtestmodule(path: Path, config: pytest.Config) -> Any:
        if path not in known or sys.modules.get(known[path].__name__) is not known[path]:
            known[path] = import_module(path, config)
        return known[path]

    if import_module:
        vars(python)["importtestmodule"] = importtestmodule
