"""Sees what tests commit to Django's SQLite test databases, and puts those back as they were made.

A fork has its own copy of a database in memory, and the supervisor restores one in a file. This is for the steps of one
fork. Django's TestCase rolls its work back, so only other kinds of test ever make it necessary.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any


def _test_databases() -> Iterator[Any]:
    if "django.test" not in sys.modules or not sys.modules["django.conf"].settings.configured:
        return
    for wrapper in sys.modules["django.db"].connections.all():
        is_sqlite = wrapper.vendor == "sqlite" and not wrapper.in_atomic_block
        if is_sqlite and wrapper.settings_dict["NAME"] == wrapper.creation._get_test_db_name():
            yield wrapper


class Database:
    def __init__(self, wrapper: Any) -> None:
        self.wrapper = wrapper
        self._original = wrapper.Database.connect(":memory:")
        self.open()
        self._own.backup(self._original, progress=_refuse_to_wait)
        self.close()
        # SQLite's locks do not survive a fork. Django connects again when it needs to, and keeps memory open.
        wrapper.close()

    def open(self) -> None:
        self._own: Any = self.wrapper.Database.connect(str(self.wrapper.settings_dict["NAME"]), uri=True, timeout=0)
        self._version: int = 0
        self.original_version = self.reported_version = self.version()

    def close(self) -> None:
        self._own.close()

    def version(self) -> int:
        """A number that changes whenever another connection commits."""
        if not self.wrapper.in_atomic_block:
            try:
                (self._version,) = self._own.execute("PRAGMA data_version").fetchone()
            except self.wrapper.Database.Error:
                self._version = -1  # a test has left it locked, or has damaged it
        return self._version

    def restore(self) -> None:
        self._original.backup(self._own, progress=_refuse_to_wait)
        self.original_version = self.reported_version = self.version()


def _refuse_to_wait(status: int, _remaining: int, _total: int) -> None:
    """Python would try again for ever."""
    if status in (5, 6):  # SQLITE_BUSY and SQLITE_LOCKED
        raise RuntimeError("a test has left the database locked")


class Databases:
    def __init__(self, *, in_use: bool) -> None:
        """Is made before a warm server forks, and opened after."""
        self._all = [Database(wrapper) for wrapper in _test_databases()] if in_use else []

    def open(self) -> None:
        for database in self._all:
            database.open()

    def close(self) -> None:
        while self._all:
            self._all.pop().close()

    def changed(self) -> list[Database]:
        return [database for database in self._all if database.version() != database.original_version]

    def take_changes(self) -> list[str]:
        """Names the databases that were changed since the last call."""
        names = []
        for database in self._all:
            before, database.reported_version = database.reported_version, database.version()
            if before != database.reported_version:
                names.append(f"the database {database.wrapper.alias}")
        return names

    def restore(self) -> None:
        for database in self.changed():
            database.restore()
            # These remember rows, which a flush makes anew under other keys.
            for module, model in (("contenttypes", "ContentType"), ("sites", "Site")):
                if models := sys.modules.get(f"django.contrib.{module}.models"):
                    getattr(models, model).objects.clear_cache()
