"""Shared memory through which a test process reports, and tells the supervisor its budget.

It survives closed descriptors, and the supervisor reads it however the process ends.
"""

from __future__ import annotations

import json
import mmap
import os
import struct
from collections.abc import Sequence

DESCRIPTOR = 4
STEP = struct.Struct("<Q")
BUDGET = struct.Struct("<QQ")
LENGTH = struct.Struct("<Q")
PROGRESS = struct.Struct("<QQ")
BUDGET_AT, LENGTH_AT, PROGRESS_AT, REPORT_AT = 8, 24, 32, 64


class Channel:
    def __init__(self) -> None:
        self._memory = mmap.mmap(DESCRIPTOR, 0)
        os.close(DESCRIPTOR)
        # Tests replace these in their modules.
        self._getpid, self._dumps, self._exit = os.getpid, json.dumps, os._exit
        self.claim()

    def claim(self) -> None:
        """Starts a new report. A process that the tests fork does not own it, and writes nothing."""
        self._owner, self._length, self._step = self._getpid(), 0, 0

    def owned(self) -> bool:
        return self._getpid() == self._owner

    def line(self, text: str) -> None:
        if not self.owned():
            return
        data = text.encode() + b"\n"
        start = REPORT_AT + self._length
        if start + len(data) > len(self._memory):
            raise OverflowError(f"the tests' report to mutbox passes the limit of {len(self._memory) >> 20} MiB")
        self._memory[start : start + len(data)] = data
        self._length += len(data)
        LENGTH.pack_into(self._memory, LENGTH_AT, self._length)

    def event(self, kind: str, payload: object) -> None:
        self.line(f"{kind} {self._dumps(payload)}")

    def step(self, budget: Sequence[int]) -> None:
        """Restarts the supervisor's clocks, with a CPU and a wall budget in microseconds."""
        if self.owned():
            self._step += 1
            # A long step must never be measured against the short budget of the next one.
            BUDGET.pack_into(self._memory, BUDGET_AT, 0, 0)
            STEP.pack_into(self._memory, 0, self._step)
            BUDGET.pack_into(self._memory, BUDGET_AT, *budget)

    def progress(self, done: int, total: int) -> None:
        if self.owned():
            PROGRESS.pack_into(self._memory, PROGRESS_AT, done, total)

    def leave(self, status: int) -> None:
        """Ends the process at once: nothing that it could still do would change the verdict."""
        if self.owned():
            self._exit(status)
