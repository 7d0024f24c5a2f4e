"""Turns off coverage floors and lints under any test command but pytest itself."""

from __future__ import annotations

import os
import sys
from _frozen_importlib_external import PathFinder

from mutbox_shim import lints

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from typing import Any


def _drop_floor(results: Any) -> None:
    results.should_fail_under = lambda *_, **__: False


def _add_plugin(config: Any) -> None:
    """Only the first run gets it. A later one in the same process is the doing of a test."""
    usual_get_config = config.get_config

    def get_config(*arguments: Any, **named: Any) -> Any:
        from mutbox_shim.for_pytest import only_tests

        config.get_config = usual_get_config
        made = usual_get_config(*arguments, **named)
        made.pluginmanager.register(only_tests)
        return made

    config.get_config = get_config


PATCHES = {"coverage.results": _drop_floor, "_pytest.config": _add_plugin}


class Patcher:
    """Changes an installed module once it has loaded. Where the project is that module, its tests need it whole."""

    def __init__(self, patches: dict[str, Callable[[Any], None]]) -> None:
        self._patches = patches

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self._patches else None
        if spec is None or "-packages/" not in str(spec.origin):
            return None
        loader: Any = spec.loader
        execute = loader.exec_module

        def exec_module(module: object) -> None:
            execute(module)
            self._patches[name](module)

        loader.exec_module = exec_module
        return spec


def start(more_patches: dict[str, Callable[[Any], None]] | None = None) -> None:
    # A program that a test starts may be meant to fail.
    if "PYTEST_CURRENT_TEST" not in os.environ:
        lints.install()
        sys.meta_path.insert(0, Patcher(PATCHES | (more_patches or {})))
