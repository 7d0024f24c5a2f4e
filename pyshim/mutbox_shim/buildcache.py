"""Keeps what was made of a source file, such as its code, in a folder that the host hands to the boxes of later runs.

An entry holds the digest of its source, and is used only for the same bytes. So the source is always read, which is
also how the host learns that verdicts depend on it. Only a baseline writes entries.
"""

from __future__ import annotations

import _imp
import _thread
import marshal
import os
import sys
import warnings
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from io import FileIO
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

# The folder stays below this size, and below a quarter of the box's free space.
MAX_BYTES = 48 << 20
# A file of this name tells the host that there are new entries.
GROWN = ".grown"


class BuildCache:
    def __init__(self, folder: str, homes: tuple[str, ...], *, fills: bool) -> None:
        """homes are the folders whose files it serves. They may lie elsewhere in the next box."""
        self._folder, self._homes = folder, homes
        self._room = _room_in(folder) if fills else 0

    def install(self) -> None:
        """Serves the modules that have no bytecode in this box yet."""
        plain: Any = SourceFileLoader.source_to_code
        plain_compile = compile

        def source_to_code(importer: SourceFileLoader, data: Any, path: Any, *more: Any, **named: Any) -> Any:
            def build() -> Any:
                return plain(importer, data, path, *more, **named)

            # An import hook may make other code of the same source.
            is_hooked = type(importer) is not SourceFileLoader or compile is not plain_compile
            if is_hooked or type(data) is not bytes or named:
                return build()
            return self.recall(f"code {more}", str(path), data, build)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[assignment]

    def recall(self, kind: str, path: str, source: bytes, build: Callable[[], T]) -> T:
        """What build makes of the source. kind must name all else that this depends on."""
        found: T | None = self.load(kind, path, source)
        return self.make(kind, path, source, build, lambda made: made) if found is None else found

    def load(self, kind: str, path: str, source: bytes) -> Any:
        """None if there is no entry for just this source."""
        if not (entry := self._entry(kind, path)):
            return None
        digest = _digest(source)
        try:
            with FileIO(entry) as file:
                found = marshal.loads(file.readall()) if file.read(len(digest)) == digest else None
        except (OSError, EOFError, ValueError, TypeError):
            return None
        if type(found) is CodeType:
            _imp._fix_co_filename(found, path)  # type: ignore[attr-defined]
        return found

    def make(self, kind: str, path: str, source: bytes, build: Callable[[], T], part: Callable[[T], Any]) -> T:
        """Calls build, and stores a part of its result. A source that causes a warning must do so in every run."""
        entry = self._entry(kind, path)
        # The filters of warnings hold for all threads.
        if self._room <= 0 or not entry or _thread._count():
            return build()
        made: list[T] = []
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            try:  # noqa: SIM105 - a child need not import contextlib
                made.append(build())
            except (SyntaxError, Warning):
                pass
        if not made:
            return build()
        self._store(entry, _digest(source) + marshal.dumps(part(made[0])))
        return made[0]

    def _store(self, entry: str, content: bytes) -> None:
        self._room -= len(content)
        try:
            for name, data in ((entry, content), (f"{self._folder}/{GROWN}", b"")):
                with FileIO(name, "w") as file:
                    file.write(data)
        except OSError:
            self._room = 0

    def _entry(self, kind: str, path: str) -> str:
        """The file for a path, or "" for one that the next run will not have, such as a temporary file."""
        for number, home in enumerate(self._homes):
            if path.startswith(home + "/"):
                name = (kind, number, path[len(home) :], MAGIC_NUMBER, sys.flags.optimize, sys._xoptions)
                return f"{self._folder}/{_digest(ascii(name).encode()).hex()}"
        return ""


def _digest(data: bytes) -> bytes:
    """Twice the hash by which Python checks bytecode. hashlib would take longer to import than this does to run."""
    return _imp.source_hash(1, data) + _imp.source_hash(2, data)


def _room_in(folder: str) -> int:
    try:
        os.makedirs(folder, exist_ok=True)
        space = os.statvfs(folder)
        with os.scandir(folder) as entries:
            used = sum(entry.stat().st_size for entry in entries)
    except OSError:
        return 0
    return min(MAX_BYTES, space.f_bavail * space.f_frsize // 4) - used


# Until the server starts, it serves no path.
current = BuildCache("", (), fills=False)


def start(root: str, tools: str) -> None:
    global current  # the survey and the adapters pick it up from here
    fills = bool(os.environ.pop("MUTBOX_FILL_BUILD_CACHE", ""))
    if folder := os.environ.pop("MUTBOX_BUILD_CACHE", ""):
        current = BuildCache(folder, (root, tools, sys.prefix, sys.base_prefix), fills=fills)
        current.install()
