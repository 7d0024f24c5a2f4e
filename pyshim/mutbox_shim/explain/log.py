"""Numbers the calls in each test, and writes the log that internal/explain reads."""

from __future__ import annotations

import functools
import json
import os
import sys
from collections import Counter
from types import FrameType

MAX_CALLS_IN_TEST = 200
MAX_CALLS = 5000
MAX_CALLS_OF_ALL_SUBJECTS = 100_000
LOADING = "the loading of the tests"

# Tests replace these in their modules.
_open, _write, _dumps, _variables = os.open, os.write, json.dumps, os.environ
_calls: Counter[tuple[str, ...]] = Counter()
_cut: set[str] = set()


def start_record(log: str, subject: str) -> dict[str, object] | None:
    """Returns None for a call that is past a limit."""
    test = running_test()
    limits = {(subject, test): MAX_CALLS_IN_TEST, (subject,): MAX_CALLS, (): MAX_CALLS_OF_ALL_SUBJECTS}
    if all(_calls[key] < limit for key, limit in limits.items()):
        _calls.update(limits.keys())
        return {"subject": subject, "test": test, "index": _calls[subject, test]}
    if subject not in _cut:
        _cut.add(subject)
        append(log, {"subject": subject, "cut": True})
    return None


def running_test() -> str:
    if current := _variables.get("PYTEST_CURRENT_TEST"):
        return current.rpartition(" (")[0]
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_code.co_name == "run" and frame.f_globals.get("__name__") == "unittest.case":
            return str(frame.f_locals["self"].id())
        frame = frame.f_back
    return LOADING


@functools.cache
def _descriptor(log: str) -> int:
    return _open(log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def append(log: str, record: dict[str, object]) -> None:
    _write(_descriptor(log), _dumps(record).encode() + b"\n")
