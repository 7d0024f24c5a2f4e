"""The pytest plugin that keeps coverage floors and linters from failing a run. PYTEST_DONT_REWRITE"""

from __future__ import annotations

import sys
from typing import Any

import pytest
from _pytest.assertion import rewrite

from mutbox_shim.lints import compile_leniently

# These plugins give each source file an item, which fails for the way in which a mutant is written.
LINTERS = frozenset(
    f"pytest_{name}"
    for name in (
        *("black", "codestyle", "docstyle", "flake8", "flakes", "isort", "mccabe", "mypy", "pep8", "pep257"),
        *("pycodestyle", "pydocstyle", "pylint", "ruff", "yapf", "yapf3"),
    )
)
LIMITS = {"cov_fail_under": 0, "max_warnings": sys.maxsize}


def pytest_addoption() -> None:
    """The first hook that pytest calls. It compiles plugins, and source files that hold tests, by itself."""
    strict_rewrite: Any = getattr(rewrite, "_rewrite_test", None)

    def rewrite_leniently(path: object, *more: Any) -> Any:
        return compile_leniently(path, lambda: strict_rewrite(path, *more))

    vars(rewrite)["_rewrite_test"] = rewrite_leniently


def pytest_configure(config: pytest.Config) -> None:
    for options in (vars(config.option), vars(config.known_args_namespace)):
        options.update({name: value for name, value in LIMITS.items() if name in options})


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    items[:] = [item for item in items if type(item).__module__.partition(".")[0] not in LINTERS]
