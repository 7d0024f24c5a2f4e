"""Spares a fresh child the applying of Django's migrations to SQLite, which can take longer than all its tests.

A child leaves a copy of the migrated database for later ones. All else that makes the test database still runs: the
tables of apps that have no migrations, and whatever listens for the end of migrating.
"""

from __future__ import annotations

import ast
import contextlib
import hashlib
import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mutbox_shim.server import Server
from mutbox_shim.state import is_within

TRACING_SLOWDOWN = 3


class MigratedCopies:
    def __init__(self, server: Server) -> None:
        """Is made before the fork. Copies serve only this server's children, as the next may find other sources."""
        self._server, self._root, self._token = server, server.loader.catalog.root, os.urandom(16)
        self._patched: tuple[Any, object] | None = None

    def install(self) -> None:
        """For the next migration only: any later one is the doing of a test."""
        request, settings = self._server.request, sys.modules["django.conf"].settings
        # A run of the whole suite stands for a cold one. With several databases, a migration may write to another.
        if request.tests is None or request.written or len(settings.DATABASES) != 1:
            return
        kind = importlib.import_module("django.db.migrations.executor").MigrationExecutor
        usual = kind.migrate

        def migrate(executor: Any, targets: Any, plan: Any = None, *more: Any, **named: Any) -> Any:
            self.uninstall()
            if not plan or executor.connection.vendor != "sqlite" or executor.connection.in_atomic_block:
                return usual(executor, targets, plan, *more, **named)
            state = self._migrate(executor.connection, plan, lambda: usual(executor, targets, plan, *more, **named))
            return state or executor.loader.project_state(targets)

        kind.migrate, self._patched = migrate, (kind, usual)

    def uninstall(self) -> None:
        if self._patched:
            kind, usual = self._patched
            kind.migrate = usual
            self._patched = None

    def _migrate(self, wrapper: Any, plan: list[tuple[Any, bool]], apply: Callable[[], Any]) -> Any:
        """Returns what apply does, or None if a copy has stood in for it."""
        wrapper.ensure_connection()
        before = [self._token, *wrapper.connection.iterdump(), *(str(migration) for migration, _ in plan)]
        mutant = self._server.request.mutant
        for_all = self._path("all", before, _settings())
        for_this = self._path("mutant" if mutant else "control", before, mutant)
        for path in filter(Path.exists, (for_all, for_this)):
            with contextlib.closing(wrapper.Database.connect(path)) as copy:
                copy.backup(wrapper.connection)
            return None
        # No mutant can change what the migrations do if they neither import nor call the rest of the project.
        modules = (sys.modules.get(type(migration).__module__) for migration, _ in plan)
        own = {str(module.__file__) for module in modules if module and is_within(module, self._root)}
        is_mutable = any(self._server.loader.catalog.index_of(file) is not None for file in own)
        if is_mutable or any(map(self._imports_project, own)) or sys.gettrace():
            state, path = apply(), for_this
        else:
            with self._files_that_run() as files:
                state = apply()
            others = (file for file in files - own if file.startswith(self._root + "/"))
            path = for_all if all("/site-packages/" in file for file in others) else for_this
        self._keep(wrapper, path)
        return state

    @contextlib.contextmanager
    def _files_that_run(self) -> Iterator[set[str]]:
        files: set[str] = set()
        budget = self._server.request.load_budget
        self._server.channel.step([limit * TRACING_SLOWDOWN for limit in budget])
        sys.settrace(lambda frame, *_: files.add(frame.f_code.co_filename))
        try:
            yield files
        finally:
            sys.settrace(None)
            self._server.channel.step(budget)

    def _imports_project(self, file: str) -> bool:
        for node in ast.walk(ast.parse(Path(file).read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level:
                return True
            names = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            names += [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            for name in names:
                # The real models are a part of the project too. A namespace package has no file.
                module = sys.modules.get(name)
                is_namespace = hasattr(module, "__path__") and not getattr(module, "__file__", None)
                if name == "django.apps" or is_namespace or is_within(module, self._root):
                    return True
        return False

    def _path(self, kind: str, *inputs: object) -> Path:
        digest = hashlib.blake2b(repr(inputs).encode(errors="replace"), digest_size=16).hexdigest()
        return Path(self._server.scratch, f"migrated-{kind}-{digest}")

    def _keep(self, wrapper: Any, path: Path) -> None:
        """Keeps one copy of each kind. A child that is killed meanwhile leaves none that is half made."""
        for older in path.parent.glob(path.name.rpartition("-")[0] + "-*"):
            older.unlink()
        part = path.with_suffix(".part")
        with contextlib.suppress(wrapper.Database.Error):
            wrapper.ensure_connection()
            with contextlib.closing(wrapper.Database.connect(part)) as copy:
                wrapper.connection.backup(copy)
            part.rename(path)


def _settings() -> str:
    holder, layers = sys.modules["django.conf"].settings._wrapped, []
    # Each override, and settings.configure, adds a layer over the defaults.
    while holder is not None:
        layers.append({name: value for name, value in vars(holder).items() if name.isupper()})
        holder = vars(holder).get("default_settings")
    return re.sub(r" at 0x\w+", "", repr(layers))
