"""The pytest plugin that gives the cases of a set one order in every process. PYTEST_DONT_REWRITE

A test is known by its place among its function's cases, and a set's order may depend on addresses in memory.
"""

from __future__ import annotations

import functools
import re
from typing import Any

import pytest

ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def pytest_addoption() -> None:
    """The first hook that pytest calls."""
    parametrize: Any = pytest.Metafunc.parametrize

    @functools.wraps(parametrize)
    def in_order(metafunc: pytest.Metafunc, argnames: Any, argvalues: Any, *more: Any, **named: Any) -> None:
        __tracebackhide__ = True
        if isinstance(argvalues, (set, frozenset)):
            argvalues = sorted(argvalues, key=lambda case: ADDRESS.sub("", repr(case)))
        parametrize(metafunc, argnames, argvalues, *more, **named)

    pytest.Metafunc.parametrize = in_order  # type: ignore[assignment]
