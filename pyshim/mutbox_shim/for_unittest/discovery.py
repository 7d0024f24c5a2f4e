"""Which file each test was found in. A child that needs a few tests imports only their files."""

from __future__ import annotations

import os
import sys
import unittest
from collections.abc import Callable, Iterator
from typing import Any


class Discovery:
    def __init__(self, root: str, wanted_files: Callable[[], list[str]]) -> None:
        """wanted_files is asked before each file or package is imported. An empty list stands for all."""
        self._root, self._wanted_files = root, wanted_files
        # The test is kept too, so that no other object gets its id.
        self._found: dict[int, tuple[object, str]] = {}
        self._within_a_file = False

    def install(self) -> None:
        loader: Any = unittest.TestLoader
        find = loader._find_test_path

        def find_test_path(this: unittest.TestLoader, path: str, *more: Any, **named: Any) -> Any:
            wanted, file = self._wanted_files(), self._relative(path)
            # All that a file's load_tests finds belongs to that file.
            if self._within_a_file or not os.path.isfile(path):
                return find(this, path, *more, **named)
            if wanted and file not in wanted:
                return None, False
            self._within_a_file = True
            try:
                found = find(this, path, *more, **named)
            finally:
                self._within_a_file = False
            self._found.update((id(test), (test, file)) for test in walk(found[0]))
            return found

        loader._find_test_path = find_test_path

    def file_of(self, test: object) -> str:
        if id(test) in self._found:
            return self._found[id(test)][1]
        doctest = getattr(test, "_dt_test", None)
        file = doctest.filename if doctest else getattr(sys.modules.get(type(test).__module__), "__file__", None)
        return self._relative(file or self._root)

    def _relative(self, path: str) -> str:
        return os.path.relpath(path, self._root)


def walk(test: object) -> Iterator[Any]:
    """A test or a suite, and all that is nested in it."""
    yield test
    if isinstance(test, unittest.BaseTestSuite):
        for inner in test:
            yield from walk(inner)
