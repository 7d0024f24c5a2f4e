"""Which of the project's globals a test leaves changed.

A test that sets up shared state when it runs alone, but finds it in place in the suite, can fail alone
for a mutant that the whole suite lets through. Its lines are the same both ways, so coverage cannot tell.
"""

from __future__ import annotations

import copy
import gc
import itertools
import random
import sys
from collections import deque
from functools import lru_cache
from operator import is_
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GeneratorType,
    GetSetDescriptorType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

# Bounds the cost for each test.
MAX_REFERENCES = 100_000
MAX_DEPTH = 6
# Holders are compared this many at a time, and one by one only where something has changed.
BLOCK = 64
MEMO = type(lru_cache(len))
CONTAINERS = (dict, list, set, deque)
DEFINITIONS = (FunctionType, BuiltinFunctionType, ModuleType, type)
# These move on without a change in what they refer to.
STREAMS = (GeneratorType, itertools.count, random.Random)
# What a framework keeps on the classes of tests, and sets anew before it reads it.
BOOKKEEPING = {
    "unittest.case.TestCase": {"._classSetupFailed", ".tearDown_exceptions"},
    "django.test.testcases.SimpleTestCase": {".client", ".async_client", ".databases", "._pre_setup_ran_eagerly"},
    "django.test.testcases.TestCase": {".atomics", ".cls_atomics"},
}


class StateWatch:
    def __init__(self, root: str) -> None:
        self._labels: list[str] = []
        self.holders: list[Any] = []
        # The class of each holder that is the dictionary of one, by the id of that holder.
        self.classes: dict[int, Any] = {}
        self._streams: dict[str, Any] = {}
        self._seen: set[int] = set()
        self._room = MAX_REFERENCES
        self._root, self._modules, self._modules_seen = root, frozenset[str](), 0
        self._visit_new_modules()
        self._contents: list[Any] = []
        self._references: dict[int, list[object]] = {}
        self._positions: dict[str, object] = {}

    def _visit_new_modules(self) -> dict[str, dict[str, object]]:
        """Returns the globals of each."""
        if len(sys.modules) == self._modules_seen:
            return {}
        self._modules_seen = len(sys.modules)
        loaded = list(sys.modules.items())
        new = {
            name: vars(module) for name, module in loaded if name not in self._modules and is_within(module, self._root)
        }
        self._modules = self._modules.union(new)
        for name in sorted(new):
            self._visit(name, new[name], 0)
        return new

    def take_in_imports(self) -> list[str] | None:
        """Watches the modules that were imported meanwhile, and labels their data. Returns None if there are none."""
        new = self._visit_new_modules()
        if not new:
            return None
        self.start()
        held = ((name, key, value) for name, names in new.items() for key, value in names.items())
        return [
            f"{name}.{key}" for name, key, value in held if _is_state(key) and not issubclass(type(value), DEFINITIONS)
        ]

    def of(self, label: str, thing: object) -> StateWatch:
        """A running watch on one more value, such as a fixture's."""
        other = copy.copy(self)
        other._labels, other.holders, other._streams, other._seen, other._room = [], [], {}, set(), MAX_REFERENCES
        other._positions = {}
        other._visit(label, thing, 0)
        other.start()
        return other

    def start(self) -> None:
        """Holding the references keeps objects alive, so only a traced child does it."""
        self._contents = [_contents(holder) for holder in self.holders]
        self._references = {first: self._referents(first) for first in range(0, len(self.holders), BLOCK)}
        self.moved_streams()

    def peek(self) -> list[str]:
        """What changes() would say now."""
        other = copy.copy(self)
        other._contents, other._references = self._contents[:], dict(self._references)
        return other.changes()

    def changes(self) -> list[str]:
        """What has changed since the last call."""
        changed = self.moved_streams()
        for first, references in self._references.items():
            if same_items(now := self._referents(first), references):
                continue
            self._references[first] = now
            for index, holder in enumerate(self.holders[first : first + BLOCK], first):
                before = self._contents[index]
                if not same_items(before[0], gc.get_referents(holder)):
                    after = self._contents[index] = _contents(holder)
                    keys = _changed_keys(before[1], after[1]) - _bookkeeping(self.classes.get(id(holder), object))
                    changed += [f"{self._labels[index]}{key}" for key in keys]
        return changed

    def _referents(self, first: int) -> list[object]:
        return gc.get_referents(*self.holders[first : first + BLOCK])

    def moved_streams(self) -> list[str]:
        before, self._positions = self._positions, {label: _position(thing) for label, thing in self._streams.items()}
        return [label for label, position in before.items() if position != self._positions[label]]

    def _visit(self, label: str, thing: object, depth: int) -> None:
        if depth > MAX_DEPTH or id(thing) in self._seen or self._room <= 0:
            return
        kind = type(thing)
        if any(kind is stream for stream in STREAMS):
            self._streams[label] = thing
            return
        if kind is FunctionType or issubclass(kind, type):
            if _module_name(thing) not in self._modules:
                return
        elif not (
            issubclass(kind, (*CONTAINERS, tuple))
            or kind in (MEMO, CellType, SimpleNamespace)
            or _module_name(kind) in self._modules
        ):
            return
        self._seen.add(id(thing))
        children = _children(thing)
        self._room -= len(children)
        if issubclass(kind, type):
            self.classes[id(children[0][1])] = thing
        if not issubclass(kind, (type, tuple, FunctionType)):
            self._labels.append(label)
            self.holders.append(thing)
        for key, child in children:
            self._visit(label + key, child, depth + 1)


def is_within(module: object, root: str) -> bool:
    file = vars(module).get("__file__") if type(module) is ModuleType else None
    return isinstance(file, str) and file.startswith(root + "/") and "/site-packages/" not in file


def _module_name(thing: object) -> object:
    """Asks no metaclass, since that would run the project's code."""
    if isinstance(thing, FunctionType):
        return thing.__globals__.get("__name__")
    name = type.__dict__["__module__"].__get__(thing)
    return name if isinstance(name, str) else None


def _bookkeeping(kind: type) -> set[str]:
    bases = type.__dict__["__mro__"].__get__(kind)
    names = (f"{_module_name(base)}.{type.__dict__['__name__'].__get__(base)}" for base in bases)
    return {key for name in names for key in BOOKKEEPING.get(name, ())}


def _children(thing: Any) -> list[tuple[str, object]]:
    kind = type(thing)
    if kind is FunctionType:
        held = [*(thing.__closure__ or ()), *(thing.__defaults__ or ())]
        return [("", vars(thing)), ("", thing.__kwdefaults__), *((f"({at})", item) for at, item in enumerate(held))]
    if issubclass(kind, type):
        return [("", gc.get_referents(type.__dict__["__dict__"].__get__(thing))[0])]
    if issubclass(kind, dict):
        items = enumerate(list(dict.items(thing)))
        return [(f".{key}" if type(key) is str else f"[{at}]", value) for at, (key, value) in items if _is_state(key)]
    attributes = _attributes(thing)
    held = [(f"[{index}]", item) for index, item in enumerate(gc.get_referents(thing)) if item is not kind]
    return held if attributes is None else [("", attributes), *held]


def _attributes(thing: object) -> object:
    """An instance's dictionary, unless the project's code would have to run to give it."""
    for kind in type.__dict__["__mro__"].__get__(type(thing)):
        descriptor = type.__dict__["__dict__"].__get__(kind).get("__dict__")
        if descriptor is not None:
            return descriptor.__get__(thing) if type(descriptor) is GetSetDescriptorType else None
    return None


def _is_state(key: object) -> bool:
    """Python keeps its own caches under dunder names, and unittest a list on each class that it always empties."""
    return not (type(key) is str and ((key.startswith("__") and key.endswith("__")) or key == "_class_cleanups"))


def _position(stream: Any) -> object:
    if type(stream) is random.Random:
        return stream.getstate()
    if type(stream) is itertools.count:
        return repr(stream)
    frame = stream.gi_frame
    return frame and (frame.f_lasti, [item if type(item) is int else id(item) for item in frame.f_locals.values()])


def _contents(holder: Any) -> tuple[list[object], dict[Any, object] | None]:
    keyed = None
    if issubclass(type(holder), dict):
        keyed = {key if type(key) is str else id(key): value for key, value in list(dict.items(holder))}
    return gc.get_referents(holder), keyed


def same_items(one: list[object], other: list[object]) -> bool:
    return len(one) == len(other) and all(map(is_, one, other))


def _changed_keys(before: dict[Any, object] | None, after: dict[Any, object] | None) -> set[str]:
    if before is None or after is None:
        return {""}
    keys = (key for key in before.keys() | after.keys() if before.get(key, before) is not after.get(key, before))
    return {f".{key}" if type(key) is str else "" for key in keys if _is_state(key)}
