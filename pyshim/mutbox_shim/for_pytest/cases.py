"""The pytest plugin that gives the cases of a set one order in every process. PYTEST_DONT_REWRITE

A test is known by its place among its function's cases, and a set's order may depend on addresses in memory.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import re
import sys
from typing import Any

import pytest

ADDRESS = re.compile(r" at 0x[0-9a-f]+")
# With a fixed seed, these have the same hash in every process.
STEADY = (int, float, str, bytes, bool)
MAX_DEPTH = 4


def pytest_addoption() -> None:
    """The first hook that pytest calls."""
    parametrize: Any = pytest.Metafunc.parametrize

    @functools.wraps(parametrize)
    def in_order(metafunc: pytest.Metafunc, argnames: Any, argvalues: Any, *more: Any, **named: Any) -> None:
        __tracebackhide__ = True
        ids = more[1] if len(more) > 1 else named.get("ids")
        # A list of IDs is in the set's own order.
        may_sort = type(argvalues) in (set, frozenset) and (ids is None or callable(ids))
        if may_sort and not all(map(_is_steady, argvalues)):
            argvalues = sorted(argvalues, key=_describe)
        parametrize(metafunc, argnames, argvalues, *more, **named)

    pytest.Metafunc.parametrize = in_order  # type: ignore[assignment]


def _is_steady(value: Any) -> bool:
    return all(map(_is_steady, value)) if type(value) is tuple else type(value) in STEADY


def _describe(value: Any, depth: int = 0) -> str:
    """It leaves the project's own repr alone, which may hold a mutant."""
    with contextlib.suppress(Exception):
        if isinstance(value, (tuple, list)):
            return str([_describe(part, depth + 1) for part in value if depth <= MAX_DEPTH])
        if isinstance(value, enum.Enum):
            return value._name_
        if type(value).__module__.partition(".")[0] in sys.stdlib_module_names:
            return ADDRESS.sub("", repr(value))
        return type(value).__qualname__ + _describe(sorted(vars(value).items()), depth + 1)
    return type(value).__qualname__
