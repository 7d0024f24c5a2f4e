"""Which shared state a test writes, even if it puts the old value back or writes the same one.

With a mutant the old value may be another, so that such a write undoes the mutant for the tests that follow.
"""

from __future__ import annotations

import dis
from collections.abc import Iterator

from mutbox_shim.loader import Loader, walk
from mutbox_shim.state import StateWatch
from mutbox_shim.tracing import LINE_BITS

STORE_GLOBAL = dis.opmap["STORE_GLOBAL"]


class Writes:
    def __init__(self, loader: Loader, watch: StateWatch) -> None:
        self._loader, self._watch = loader, watch
        self._fixtures: dict[object, StateWatch] = {}
        self._stores: dict[int, list[str]] = {}
        self._scanned: set[int] = set()
        self.labels: set[str] = set()

    def follow(self, fixture: object, name: str, value: object) -> None:
        self._fixtures[fixture] = self._watch.of(name, value)

    def forget(self, fixture: object) -> None:
        if watch := self._fixtures.pop(fixture, None):
            self.labels.update(watch.changes())

    def before_teardown(self) -> None:
        self.labels.update(self._watch.peek())
        self._note_fixtures()

    def take(self, hits: set[int]) -> list[str]:
        """The labels since the last call, with the globals that these lines assign."""
        self._note_fixtures()
        for file in self._loader.loaded.keys() - self._scanned:
            self._scanned.add(file)
            for line, name in self._global_stores(file):
                self._stores.setdefault(file << LINE_BITS | line, []).append(f"{file}:{name}")
        labels, self.labels = self.labels, set()
        return list(labels.union(*(self._stores[hit] for hit in hits & self._stores.keys())))

    def _note_fixtures(self) -> None:
        for watch in self._fixtures.values():
            self.labels.update(watch.changes())

    def _global_stores(self, file: int) -> Iterator[tuple[int, str]]:
        for code in list(walk(self._loader.loaded[file][0]))[1:]:
            if STORE_GLOBAL in code.co_code[::2]:
                lines = {at: line for start, end, line in code.co_lines() for at in range(start, end, 2)}
                for step in dis.get_instructions(code):
                    if step.opcode == STORE_GLOBAL and (line := lines.get(step.offset)):
                        yield line, step.argval
