"""The pytest plugin that keeps test modules, with their assertions rewritten, in the build cache."""

from __future__ import annotations

import contextlib
from pathlib import Path
from typing import Any

import pytest
from _pytest.assertion import rewrite

from mutbox_shim import buildcache


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    read_pyc: Any = getattr(rewrite, "_read_pyc", None)
    rewrite_test: Any = getattr(rewrite, "_rewrite_test", None)
    if not (read_pyc and rewrite_test and "-packages/" in rewrite.__file__):
        return
    kind = f"rewritten {pytest.__version__} {early_config.getini('enable_assertion_pass_hook')}"

    def read_or_load(path: Path, *more: Any) -> Any:
        code = read_pyc(path, *more)
        if code is None and _rewrites_as_usual():
            with contextlib.suppress(OSError):
                return buildcache.current.load(kind, str(path), path.read_bytes())
        return code

    def rewrite_and_store(path: Path, config: pytest.Config) -> Any:
        def build() -> Any:
            return rewrite_test(path, config)

        if config is not early_config or not _rewrites_as_usual():
            return build()
        return buildcache.current.make(kind, str(path), path.read_bytes(), build, lambda made: made[1])

    vars(rewrite).update(_read_pyc=read_or_load, _rewrite_test=rewrite_and_store)


def _rewrites_as_usual() -> bool:
    """A plugin that changes the rewriting may itself be edited before the next run."""
    parts = (rewrite.rewrite_asserts, rewrite.AssertionRewriter, *vars(rewrite.AssertionRewriter).values())
    return all(getattr(part, "__module__", rewrite.__name__) == rewrite.__name__ for part in parts if callable(part))
