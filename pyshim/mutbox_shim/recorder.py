"""Names the tests, sets their budgets and reports how each went. An adapter tells it what its framework does."""

from __future__ import annotations

import contextlib
import hashlib
import platform
import resource
import time
import traceback
from collections import Counter
from collections.abc import Callable

from mutbox_shim.channel import Channel
from mutbox_shim.request import Request

MAX_MESSAGE = 300
# Every process must run the suite in one order.
RANDOM_ORDER_SEED = 1


class Recorder:
    def __init__(self, channel: Channel, request: Callable[[], Request]) -> None:
        """The request is a function, because a server learns it only after the fork."""
        self._channel, self._request = channel, request
        self._cases: Counter[str] = Counter()
        # The cases that are left out of this process, by function and number. The others keep their numbers.
        self.uncollected: set[tuple[str, int]] = set()
        self._test, self._outcome = "", ""
        self._ended = self._expected = 0
        self._started = (0.0, 0.0)
        self._setup = (0.0, 0.0)
        # While this is set, a failure does not end the process.
        self.lingering = False
        self._clock, self._usage = time.clock_gettime, resource.getrusage

    def new_id(self, function: str) -> str:
        """A name may differ at each collection, so a test is known by its function and its place among the cases."""
        self._cases[function] += 1
        while (function, self._cases[function]) in self.uncollected:
            self._cases[function] += 1
        return case_id(function, self._cases[function])

    def name_runner(self, framework: str) -> None:
        self._channel.event("runner", f"python {'.'.join(platform.python_version_tuple()[:2])}, {framework}")

    def expect(self, tests: int) -> None:
        self._expected = tests
        self._channel.progress(0, tests)

    def start(self, test: str) -> None:
        self._test, self._outcome = test, "passed"
        self._channel.line(f"start {test}")
        self.step(fixtures=True)
        if self._request().describe:
            self._started = self._setup = self._now()

    def end_setup(self) -> None:
        self.step(fixtures=False)
        if self._request().describe:
            self._setup = self._now()

    def step(self, *, fixtures: bool) -> None:
        """Alone, a test pays for the wide fixtures that another one set up or tore down in the baseline."""
        request = self._request()
        cpu, wall = request.slow_tests.get(self._test, request.test_budget)
        extra_cpu, extra_wall = request.setup_budget if fixtures else (0, 0)
        self._channel.step((cpu + extra_cpu, wall + extra_wall))

    def failed(self, message: str) -> None:
        self._outcome = "failed"
        self._fail(self._test, message)

    def skipped(self, reason: str) -> None:
        if self._outcome == "passed":
            self._outcome = "skipped"
            if self._request().describe:
                self._channel.event("skip", {"test": self._test, "message": reason[:MAX_MESSAGE]})

    def failed_as_expected(self) -> None:
        if self._outcome == "passed":
            self._outcome = "xfailed"

    def crashed(self, error: BaseException) -> None:
        if not isinstance(error, SystemExit):
            self._fail("", brief(error))

    def end(self) -> str:
        """Returns the test's outcome."""
        times = ""
        if self._request().describe:
            spent = [at[clock] - self._started[clock] for at in (self._now(), self._setup) for clock in (0, 1)]
            times = "".join(f" {seconds * 1e6:.0f}" for seconds in spent)
        self._channel.line(f"end {self._test} {self._outcome}{times}")
        self._test, self._ended = "", self._ended + 1
        self._channel.progress(self._ended, self._expected)
        return self._outcome

    def _now(self) -> tuple[float, float]:
        children = self._usage(resource.RUSAGE_CHILDREN)
        cpu = self._clock(time.CLOCK_PROCESS_CPUTIME_ID) + children.ru_utime + children.ru_stime
        return cpu, self._clock(time.CLOCK_MONOTONIC)

    def _fail(self, test: str, message: str) -> None:
        request = self._request()
        self._channel.event("fail", {"test": test, "message": message[:MAX_MESSAGE]})
        # Chosen tests cannot run once loading has failed, so there is nothing to go on to.
        if (request.keep_going and (test or request.tests is None or request.describe)) or self.lingering:
            return
        if not (request.tidy or request.tracebacks):
            self._channel.leave(1)
        self._stop()

    def _stop(self) -> None:
        """Has the framework run no further test, and end in its usual way."""
        raise NotImplementedError


def case_id(function: str, number: int) -> str:
    return hashlib.blake2b(f"{function}#{number}".encode(errors="replace"), digest_size=6).hexdigest()


def brief(error: BaseException) -> str:
    """The type and the first line of the message, which a mutant may have made unprintable."""
    if type(error).__name__ == "ConftestImportFailure":
        error = error.__cause__ or error
    with contextlib.suppress(Exception):
        message = str(error).strip()
        if not message and isinstance(error, AssertionError):
            # Outside pytest, a bare assert says nothing, so its source stands for the message.
            message = traceback.extract_tb(error.__traceback__, -1)[0].line or ""
        return f"{type(error).__name__}: {message.splitlines()[0]}"
    return type(error).__name__
