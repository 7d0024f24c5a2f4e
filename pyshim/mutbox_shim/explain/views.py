"""What a caller can learn of a value by running its code, such as its properties and its text."""

from __future__ import annotations

import builtins
import contextlib
import functools
import operator
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from mutbox_shim.explain.facts import MAX_TEXT

ADDRESS = re.compile(r" at 0x| id='\d+'")


def is_mock(value: object) -> bool:
    return type(value).__module__ == "unittest.mock"


def views_of(name: str, value: Any) -> Iterator[tuple[str, object]]:
    """Each comes with the expression that gives it."""
    if is_mock(value):
        yield f"{name}.call_count", value.call_count
        if value.called:
            yield from ((f"{name}.call_args.{part}", getattr(value.call_args, part)) for part in ("args", "kwargs"))
    elif type(value) in (str, bytes) and len(value) > MAX_TEXT:
        yield from ((f"len({name})", len(value)), (f"{name}[:60]", value[:60]), (f"{name}[-60:]", value[-60:]))
        yield f"{name}.splitlines()", value.splitlines()
    elif issubclass(type(value), BaseException) and value.__cause__:
        yield f"type({name}.__cause__).__name__", type(value.__cause__).__name__
    readers = _readers(type(value))  # type: ignore[arg-type]  # a class can be hashed
    for form, read in list(readers.items()):
        with contextlib.suppress(Exception):
            # A property that gives the object back is there to change it, and would spoil the views that follow.
            if (view := read(value)) is value:
                del readers[form]
            elif not (isinstance(view, str) and ADDRESS.search(view)):
                yield form.format(name), view


@functools.cache
def _readers(kind: type) -> dict[str, Callable[[Any], object]]:
    special: dict[str, Callable[[Any], object]] = {}
    properties: dict[str, Callable[[Any], object]] = {}
    for owner in kind.__mro__:
        is_standard = str(owner.__module__).partition(".")[0] in sys.stdlib_module_names
        for key, member in () if is_standard else vars(owner).items():
            if isinstance(member, (property, functools.cached_property)) and not key.startswith("_"):
                properties["{}." + key] = operator.attrgetter(key)
            elif key in ("__str__", "__repr__", "__len__"):
                special[key.strip("_") + "({})"] = getattr(builtins, key.strip("_"))
    return special | properties
