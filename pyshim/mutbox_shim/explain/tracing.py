"""Runs a scenario while it follows the lines of one function and of its closures."""

from __future__ import annotations

from collections.abc import Callable
from types import FrameType
from typing import Any

from mutbox_shim.explain import trial
from mutbox_shim.explain.scenario import Scenario

RETURN = -1


def run(scenario: Scenario, file: str, lines: range, visit: Callable[[FrameType, int], None]) -> trial.Outcome:
    """visit is told of each line before it runs, and of each RETURN."""

    def on_line(frame: FrameType, event: str, _argument: object) -> Any:
        visit(frame, RETURN if event == "return" else frame.f_lineno or 0)
        return on_line

    def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        return on_line if code.co_filename == file and code.co_firstlineno in lines else None

    return trial.run(scenario, on_call)
