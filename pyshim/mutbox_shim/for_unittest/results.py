"""Tells the recorder what the project's own result object has noted, so that its rules on failure hold."""

from __future__ import annotations

import unittest
from collections.abc import Callable
from typing import Any

from mutbox_shim.channel import Channel
from mutbox_shim.recorder import Recorder, brief
from mutbox_shim.request import Request

NOTES = ("failures", "errors", "unexpectedSuccesses", "skipped", "expectedFailures")


class Results(Recorder):
    def __init__(self, channel: Channel, request: Callable[[], Request]) -> None:
        super().__init__(channel, request)
        self.any_failed = self.stopped = False
        self._result: Any = None
        self._counts: list[int] = []
        self._message, self._failfast, self._successful = "", False, True

    def watch(self, result: Any) -> None:
        self._result, self._failfast, self._successful = result, result.failfast, result.wasSuccessful()
        self._counts = [len(getattr(result, name)) for name in NOTES]
        request, format_error = self._request(), result._exc_info_to_string
        # Formatting a traceback takes longer than most tests. Another kind of result may read it.
        is_unread = type(result) is unittest.TextTestResult and not request.tracebacks

        def exc_info_to_string(error: Any, test: object) -> object:
            self._message = self._message or brief(error[1])
            # One failed subtest is enough. If this were set beforehand, a skipped one would end its test too.
            result.failfast = result.failfast or not request.keep_going
            return self._message if is_unread else format_error(error, test)

        result._exc_info_to_string = exc_info_to_string

    def take(self) -> tuple[str, str]:
        """The outcome of all that has run since the last call, and its message."""
        result, message, self._message = self._result, self._message, ""
        notes = [getattr(result, name) for name in NOTES]
        failures, errors, unexpected, skips, expected = (n[at:] for n, at in zip(notes, self._counts, strict=True))
        self._counts = [len(each) for each in notes]
        was_successful, self._successful = self._successful, result.wasSuccessful()
        result.failfast = self._failfast
        if failures or errors or unexpected or was_successful > self._successful:
            result.shouldStop = False
            return "failed", "it passed, and was expected to fail" if unexpected else message
        # A test goes on after a subtest that is skipped.
        reasons = [str(reason) for test, reason in skips if type(test).__name__ != "_SubTest"]
        return ("skipped", reasons[0]) if reasons else ("xfailed" if expected else "passed", "")

    def record(self, outcome: str, message: str) -> None:
        if outcome == "failed":
            self.failed(message)
        elif outcome == "skipped":
            self.skipped(message)
        elif outcome == "xfailed":
            self.failed_as_expected()

    def failed_to_load(self, message: str) -> None:
        self._fail("", message)

    def is_testing(self) -> bool:
        return bool(self._test)

    def _fail(self, test: str, message: str) -> None:
        self.any_failed = True
        super()._fail(test, message)

    def _stop(self) -> None:
        self.stopped = True
