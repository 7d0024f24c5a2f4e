"""Stops a varied call that would start a process, or change a file outside its own temporary folder.

Such a call may pass in the sandbox, but the user would run the test outside it.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mutbox_shim import audit

PROCESSES = frozenset(
    {"subprocess.Popen", "_posixsubprocess.fork_exec"}
    | {f"os.{name}" for name in ("system", "exec", "fork", "forkpty", "posix_spawn", "spawn", "kill", "killpg")}
)
# For each path that an event changes, this has its index among the arguments, and that of its dir_fd if it has one.
CHANGES: dict[str, list[tuple[int, int | None]]] = {
    **{name: [(0, None)] for name in ("open", "sqlite3.connect", "shutil.rmtree")},
    **{f"os.{name}": [(0, None)] for name in ("truncate", "chflags", "setxattr", "removexattr")},
    **{f"os.{name}": [(0, -1)] for name in ("remove", "rmdir", "mkdir", "chmod", "chown", "utime")},
    **{f"os.{name}": [(0, 2), (1, 3)] for name in ("rename", "link")},
    "os.symlink": [(1, 2)],
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


class Forbidden(BaseException):
    """No handler of the project should catch it."""


@dataclass
class _Confinement:
    folder: Path | None
    is_broken: bool = False


_current: _Confinement | None = None


@contextlib.contextmanager
def confined(folder: Path | None) -> Iterator[None]:
    """Raises Forbidden at its end too, in case the code has caught that."""
    global _current
    _listen()
    confinement = _current = _Confinement(folder and folder.resolve())
    # An import would write its bytecode outside the folder.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        _current, sys.dont_write_bytecode = None, before
        if confinement.is_broken:
            raise Forbidden


@functools.cache
def _listen() -> None:
    audit.listen({*PROCESSES, *CHANGES}, _check)


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    if (confinement := _current) and not _is_allowed(event, arguments, confinement.folder):
        confinement.is_broken = True
        raise Forbidden


def _is_allowed(event: str, arguments: tuple[Any, ...], folder: Path | None) -> bool:
    if event in PROCESSES:
        return False
    if event == "open" and (not arguments[2] & WRITING or isinstance(arguments[0], int) or arguments[0] == os.devnull):
        return True
    if event == "sqlite3.connect" and arguments[0] == ":memory:":
        return True
    paths = (_resolved(arguments[at], -1 if base is None else arguments[base]) for at, base in CHANGES[event])
    return folder is not None and all(path.is_relative_to(folder) for path in paths)


def _resolved(path: Any, dir_fd: int) -> Path:
    """On a system with no /proc, all that is named through a descriptor counts as outside the folder."""
    name = f"/proc/self/fd/{path}" if isinstance(path, int) else os.fsdecode(path)
    return Path(os.path.realpath(os.path.join(f"/proc/self/fd/{dir_fd}" if dir_fd >= 0 else "", name)))
