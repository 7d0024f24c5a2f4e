"""Work that a baseline has shown every child to repeat, and that the server can do once for them all."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import sys
import threading
import warnings

from mutbox_shim.state import is_within
from mutbox_shim.unforkable import connections, shared_by_forks

# These leave room in the variable that carries the patterns, and in re's own cache.
MAX_PATTERN_TEXT = 32_000
MAX_PATTERNS = 300


class Preload:
    def __init__(self) -> None:
        self._modules = os.environ.pop("MUTBOX_PRELOAD", "").split()
        self._libraries = os.environ.pop("MUTBOX_LIBRARIES", "").split()
        self._patterns = os.environ.pop("MUTBOX_PATTERNS", "")

    def load(self, root: str) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in self._modules:
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
            libraries = [name for name in self._libraries if name not in sys.modules]
            if libraries and _load_harmlessly(libraries, root):
                for name in libraries:
                    importlib.import_module(name)
        _compile(self._patterns)

    def catch_up(self, request: bytes) -> None:
        """Takes the patterns from the first request that has them."""
        if not self._patterns and b'"patterns":' in request:
            self._patterns = json.loads(request).get("patterns", "")
            _compile(self._patterns)


def _compile(patterns: str) -> None:
    with warnings.catch_warnings():
        # A pattern that warns stays out of the cache, so that it still warns in the tests.
        warnings.simplefilter("error")
        for pattern, flags in json.loads(patterns or "[]"):
            with contextlib.suppress(Exception):
                re.compile(pattern, flags)


def _load_harmlessly(libraries: list[str], root: str) -> bool:
    """An import cannot be undone, so a fork tries first. A library may import the project, and so hide every mutant."""
    trial = os.fork()
    if trial == 0:
        harmless = False
        try:
            modules, earlier, variables = set(sys.modules), connections(), dict(os.environ)
            for name in libraries:
                importlib.import_module(name)
            ours = any(is_within(sys.modules[name], root) for name in sys.modules.keys() - modules)
            harmless = not (ours or threading.active_count() > 1 or shared_by_forks(earlier) or os.environ != variables)
        finally:
            os._exit(int(not harmless))
    return os.waitpid(trial, 0)[1] == 0


def loaded_libraries() -> list[str]:
    """The installed packages that are imported, for MUTBOX_LIBRARIES. Their submodules may need setting up first."""
    return [
        name
        for name, module in list(sys.modules.items())
        if name.isidentifier() and type(module) is type(sys) and "-packages/" in str(vars(module).get("__file__"))
    ]


def compiled_patterns() -> str:
    """The regular expressions that this process has compiled, for MUTBOX_PATTERNS."""
    cache = getattr(re, "_cache", {})
    patterns = [(pattern, int(flags)) for kind, pattern, flags in list(cache) if kind is str]
    # The longest take longest to compile.
    patterns.sort(key=lambda entry: -len(entry[0]))
    chosen, room = [], MAX_PATTERN_TEXT
    for entry in patterns[:MAX_PATTERNS]:
        if (size := len(json.dumps(entry))) <= room:
            chosen.append(entry)
            room -= size
    return json.dumps(chosen)
