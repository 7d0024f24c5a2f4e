"""Work that a baseline has shown every child to repeat, and that the server can do once for them all."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import re
import warnings

# These leave room in the variable that carries the patterns, and in re's own cache.
MAX_PATTERN_TEXT = 32_000
MAX_PATTERNS = 300


class Preload:
    def __init__(self) -> None:
        self._modules = os.environ.pop("MUTBOX_PRELOAD", "").split()
        self._patterns = os.environ.pop("MUTBOX_PATTERNS", "") or "[]"

    def load(self) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for name in self._modules:
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
            # A pattern that warns stays out of the cache, so that it still warns in the tests.
            warnings.simplefilter("error")
            for pattern, flags in json.loads(self._patterns):
                with contextlib.suppress(Exception):
                    re.compile(pattern, flags)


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
