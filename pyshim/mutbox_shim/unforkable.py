"""Spots what a fork does not copy, so that one child could leave it changed for the next."""

from __future__ import annotations

import contextlib
import gc
import os
import stat
import sys

SHARED_CLASSES = {
    "multiprocessing.heap": "Arena",
    "multiprocessing.shared_memory": "SharedMemory",
    "multiprocessing.synchronize": "SemLock",
}


def connections() -> set[tuple[int, int]]:
    """The open pipes and sockets, by device and inode."""
    found = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):
            status = os.fstat(descriptor)
            if stat.S_ISFIFO(status.st_mode) or stat.S_ISSOCK(status.st_mode):
                found.add((status.st_dev, status.st_ino))
    return found


def shared_by_forks(earlier_connections: set[tuple[int, int]]) -> str | None:
    """Why children of this process would not start alike, if they would not."""
    if connections() - earlier_connections:
        return "a pipe or a socket is opened before the tests start, and forks would share it"
    classes = tuple(
        getattr(sys.modules[module], name) for module, name in SHARED_CLASSES.items() if module in sys.modules
    )
    if classes and any(issubclass(type(thing), classes) for thing in gc.get_objects()):
        return "a lock or memory of multiprocessing is made before the tests start, and forks would share it"
    return None
