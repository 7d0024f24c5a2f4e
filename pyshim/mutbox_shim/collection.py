"""Spares a fresh child the parts of pytest's collection that can find nothing."""

from __future__ import annotations

import inspect
import os
import sys
from pathlib import Path
from typing import Any

import pytest
from _pytest.fixtures import FixtureManager, getfixturemarker

from mutbox_shim.server import Server


class Narrowing:
    """Collects only what a few tests need, which is most of the cost of a fresh import."""

    def __init__(self, server: Server) -> None:
        files = [Path(os.path.normpath(Path(server.loader.catalog.root, file))) for file in server.request.files]
        self._paths = {*files, *(folder for file in files for folder in file.parents)}
        self._names = set(server.request.names)

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._paths or collection_path.name == "__init__.py" else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str, obj: object) -> list[pytest.Item] | None:
        return [] if name not in self._names and (inspect.isfunction(obj) or inspect.isclass(obj)) else None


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
