"""Which files and environment variables a test leaves changed. A later test that runs alone would not find them."""

from __future__ import annotations

import contextlib
import os
import stat
import tempfile
from collections import deque
from typing import Any

from mutbox_shim import audit
from mutbox_shim.calls import STARTS_A_PROCESS

# Bounds the cost of one look at the folders. Those nearest the top come first, and Python's own writes are always seen.
MAX_ENTRIES = 5000
# Audit events that change files, with the number of paths that they start with.
CHANGES = {"os.rename": 2, "os.link": 2, "os.symlink": 2, "sqlite3.connect": 1}
CHANGES |= dict.fromkeys(("os.mkdir", "os.remove", "os.rmdir", "os.chmod", "os.truncate", "os.utime"), 1)
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
# Caches of the tools, and pytest's own temporary folders.
UNWATCHED = ("__pycache__", ".pytest_cache", ".hypothesis", ".git", "site-packages", "node_modules", "pytest-of-")
OUR_VARIABLES = (b"PYTEST_CURRENT_TEST", b"MUTBOX_MUTANT")

Signature = tuple[int, ...] | None


class Leftovers:
    def __init__(self, root: str, most_entries: int = MAX_ENTRIES) -> None:
        self._most_entries = most_entries
        self._temporary = os.path.realpath(tempfile.gettempdir())
        self._tops = [root, os.path.realpath(os.path.expanduser("~")), self._temporary]
        # Tests replace these in their modules.
        self._lstat, self._scandir, self._getcwd, self._environ = os.lstat, os.scandir, os.getcwd, os.environ
        self._watching = False
        self.started_a_process = False
        self._top_times = self._times()
        self._files = self._scan()
        self._touched: dict[str, Signature] = {}
        self._variables = self._current_variables()
        self._watching = True
        audit.listen({"open", *CHANGES, *STARTS_A_PROCESS}, self._audit)

    def take(self) -> list[str]:
        """What has changed since the last call."""
        self._watching = False
        left = {path for path, before in self._touched.items() if self._signature(path) != before}
        # A C library or another program writes with no audit event.
        if self.started_a_process or left or self._times() != self._top_times:
            before, self._files = self._files, self._scan()
            left |= {path for path, _ in before.items() ^ self._files.items()}
        self._top_times, self._touched, self.started_a_process = self._times(), {}, False
        variables, self._variables = self._variables, self._current_variables()
        left |= {"$" + os.fsdecode(name) for name, _ in variables.items() ^ self._variables.items()}
        self._watching = True
        return sorted(left)

    def stop(self) -> None:
        self._watching = False

    def _current_variables(self) -> dict[bytes, object]:
        # Decoding each variable would take longer than many a test.
        variables: dict[bytes, object] = dict(self._environ._data)  # type: ignore[attr-defined]
        for name in OUR_VARIABLES:
            variables.pop(name, None)
        with contextlib.suppress(OSError):
            variables[b"the working folder"] = self._getcwd()
        return variables

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._watching:
            return
        if event in STARTS_A_PROCESS:
            self.started_a_process = True
        elif event in CHANGES or arguments[2] & WRITING:
            for name in arguments[: CHANGES.get(event, 1)]:
                if isinstance(name, (str, bytes, os.PathLike)):
                    with contextlib.suppress(OSError, ValueError):
                        path = os.path.abspath(os.fsdecode(name))
                        if path not in self._touched and self._is_watched(path):
                            self._touched[path] = self._signature(path)

    def _is_watched(self, path: str) -> bool:
        """No later test can know the random name that tempfile gives."""
        top = next((top for top in self._tops if path.startswith(top + "/")), None)
        parts = path[len(top or "") + 1 :].split("/")
        random = top == self._temporary and parts[0].startswith("tmp")
        return top is not None and not random and not any(part.startswith(UNWATCHED) for part in parts)

    def _signature(self, path: str) -> Signature:
        try:
            status = self._lstat(path)
        except (OSError, ValueError):
            return None
        is_folder = stat.S_ISDIR(status.st_mode)
        return (status.st_mode,) if is_folder else (status.st_mode, status.st_size, status.st_mtime_ns)

    def _times(self) -> list[int]:
        times = []
        for top in self._tops:
            with contextlib.suppress(OSError):
                times.append(self._lstat(top).st_mtime_ns)
        return times

    def _scan(self) -> dict[str, Signature]:
        found: dict[str, Signature] = {}
        folders = deque(self._tops)
        while folders and len(found) < self._most_entries:
            with contextlib.suppress(OSError), self._scandir(folders.popleft()) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    if entry.path not in found and self._is_watched(entry.path):
                        found[entry.path] = self._signature(entry.path)
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        return found
