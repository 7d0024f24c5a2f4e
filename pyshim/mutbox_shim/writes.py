"""Which shared state a test writes, even if it puts the old value back or writes the same one.

With a mutant the old value may be another, so that such a write undoes the mutant for the tests that follow.
"""

from __future__ import annotations

import dis
import functools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, MethodType

from mutbox_shim.loader import Loader, walk
from mutbox_shim.state import StateWatch
from mutbox_shim.tracing import LINE_BITS

STORE_GLOBAL, STORE_ATTR, STORE_SUBSCR = (dis.opmap[name] for name in ("STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR"))
# These can leave a container as it is with no mutant, and put it right with one.
CHANGING_METHODS = frozenset({"update", "setdefault", "add", "discard", "clear", "pop", "sort"})


class Writes:
    def __init__(self, loader: Loader, watch: StateWatch) -> None:
        self._loader, self._watch = loader, watch
        self._fixtures: dict[object, StateWatch] = {}
        # What each line in scope assigns, by its hit.
        self._globals: dict[int, list[str]] = defaultdict(list)
        self._attributes: dict[int, list[str]] = defaultdict(list)
        self._scanned: set[int] = set()
        self._assigned: set[str] = set()
        # labels has what is left changed, and _seen also what may have been put back.
        self.labels: set[str] = set()
        self._seen: set[str] = set()

    def follow(self, fixture: object, name: str, value: object) -> None:
        self._fixtures[fixture] = self._watch.of(name, value)

    def forget(self, fixture: object) -> None:
        if watch := self._fixtures.pop(fixture, None):
            self.labels.update(watch.changes())

    def before_teardown(self, functions: Iterable[object]) -> None:
        """Takes the test's function and those of its fixtures, whose lines are not traced."""
        self._seen.update(self._watch.peek())
        self._note_fixtures()
        for function in functions:
            if isinstance(function, (FunctionType, MethodType)) and hasattr(function, "__code__"):
                self._assigned.update(_assigned_by(function.__code__))
                self._seen.update(_assigned_through_globals(function.__code__))

    def take(self, hits: set[int]) -> dict[str, object]:
        """What was written since the last call, and the names that were assigned in objects which may not be shared."""
        self._note_fixtures()
        for file in self._loader.loaded.keys() - self._scanned:
            self._scan(file)
        assigned = self._assigned.union(*(self._attributes[hit] for hit in hits & self._attributes.keys()))
        # The test that first imports a module may have changed any of its data, and all that it assigned may lie there.
        if (imported := self._watch.take_in_imports()) is not None:
            self.labels.update(imported, assigned)
        written = self.labels.union(self._seen, *(self._globals[hit] for hit in hits & self._globals.keys()))
        undone = written - self.labels
        self.labels, self._seen, self._assigned = set(), set(), set()
        # The survey has only the modules that were imported.
        pinned = imported is not None
        return {"written": list(written), "undone": list(undone), "assigned": list(assigned), "pinned": pinned}

    def _note_fixtures(self) -> None:
        for watch in self._fixtures.values():
            self.labels.update(watch.changes())

    def _scan(self, file: int) -> None:
        self._scanned.add(file)
        for code in list(walk(self._loader.loaded[file][0]))[1:]:
            for opcode, line, name in _stores(code):
                if opcode == STORE_GLOBAL:
                    self._globals[file << LINE_BITS | line].append(f"{file}:{name}")
                elif code.co_name != "__init__":
                    self._attributes[file << LINE_BITS | line].append(name)


def _stores(code: CodeType) -> Iterator[tuple[int, int, str]]:
    """The opcode, line and name of each assignment to a global or an attribute."""
    opcodes = code.co_code[::2]
    if STORE_GLOBAL in opcodes or STORE_ATTR in opcodes:
        lines = {at: line for start, end, line in code.co_lines() for at in range(start, end, 2)}
        for step in dis.get_instructions(code):
            if step.opcode in (STORE_GLOBAL, STORE_ATTR) and (line := lines.get(step.offset)):
                yield step.opcode, line, step.argval


@functools.cache
def _assigned_by(function: CodeType) -> set[str]:
    names: set[str] = set()
    for code in walk(function):
        names.update(name for _, _, name in _stores(code))
        if STORE_SUBSCR in code.co_code[::2] or "setattr" in code.co_names:
            names.update(text for text in code.co_consts if isinstance(text, str) and text.isidentifier())
    return names


@functools.cache
def _assigned_through_globals(function: CodeType) -> set[str]:
    """LIMIT in `shop.LIMIT = 3`, eu in `RATES["eu"] = 3` and RATES in `RATES.update(eu=3)`, whatever their values."""
    names: set[str] = set()
    for code in walk(function):
        if {STORE_ATTR, STORE_SUBSCR}.isdisjoint(code.co_code[::2]) and CHANGING_METHODS.isdisjoint(code.co_names):
            continue
        shared, key = "", None
        for step in dis.get_instructions(code):
            if shared and step.opcode == STORE_ATTR:
                names.add(step.argval)
            elif key and step.opcode == STORE_SUBSCR:
                names.add(key)
            elif shared and step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval in CHANGING_METHODS:
                names.add(shared)
            if step.opname != "EXTENDED_ARG":
                key = step.argval if shared and step.opname == "LOAD_CONST" and type(step.argval) is str else None
                shared = step.argval if step.opname == "LOAD_GLOBAL" or (shared and step.opname == "LOAD_ATTR") else ""
    return names
