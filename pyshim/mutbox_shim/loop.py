"""The steps of one forked child, and their tests, in the order that the host asked for."""

from __future__ import annotations

from typing import Any, Protocol

from mutbox_shim.coverage import Coverage
from mutbox_shim.credit import Credit
from mutbox_shim.endless import LoopWatch
from mutbox_shim.functions import UnswitchableError
from mutbox_shim.reach import Reach
from mutbox_shim.recorder import Recorder
from mutbox_shim.request import Step
from mutbox_shim.rewind import Rewinder
from mutbox_shim.server import Server


class Framework(Protocol):
    """What the loop needs of pytest or unittest. An item is the adapter's own object for a test."""

    def report_fixtures_to(self, credit: Credit) -> None: ...

    def early_loading(self, libraries: list[str]) -> dict[str, object]:
        """The part of the survey that says what a server may load before the project."""

    def run(self, item: Any, following: Any) -> str:
        """Starts a test on the recorder, runs it, and returns its ID. Fixtures stay up only for the following item."""

    def must_stop(self) -> bool:
        """Whether no further test may run. It may raise the framework's own exception to say so."""

    def tear_down(self) -> None:
        """Ends the fixtures that a step has left up."""

    def settle(self, *, failed: bool) -> bool:
        """Is told whether a test failed, and returns whether the run did."""


class Loop:
    def __init__(self, server: Server, recorder: Recorder, framework: Framework) -> None:
        self._server, self._recorder, self._framework = server, recorder, framework
        self._request, self._channel = server.request, server.channel
        self._coverage: Credit | None = None
        if server.tracer:
            self._coverage = Reach(server) if server.request.watch else Coverage(server, framework.early_loading)
            framework.report_fixtures_to(self._coverage)
        self._rewinder = Rewinder(server.loader, server.watch) if server.request.rewind and server.watch else None
        self._loops = LoopWatch(server.loader, self._stop_endless)
        # The tests that have failed, the latest last.
        self._failed: list[Any] = []
        self._known: set[Any] = set()

    def run(self, suite: list[Any], by_id: dict[str, Any]) -> None:
        request = self._request
        items = suite if request.tests is None else [by_id[test] for test in request.tests if test in by_id]
        self._known = {by_id[test] for test in request.known if test in by_id}
        self._recorder.expect(len(items))
        if request.then:
            self._take_steps(items, by_id)
        try:
            self._run_all(items)
        finally:
            self._loops.stop()
        if self._coverage:
            self._channel.step(request.load_budget)
            self._coverage.finish()
        status = int(self._framework.settle(failed=bool(self._failed)))
        # Only the whole suite stands for a cold run, with all that happens at its end.
        if (request.tests is not None or request.files) and not request.tidy:
            self._channel.line(f"done {status}")
            self._channel.leave(status)

    def _run_all(self, items: list[Any], *, keep_going: bool = False) -> str:
        outcome = "passed"
        self._loops.start()
        for index, item in enumerate(items):
            # Unless the process can be rewound, a test is repeated only if no other has run before it.
            self._recorder.lingering = bool(self._request.then) and (index == 0 or bool(self._rewinder))
            if self._run_one(item, items[index + 1] if index + 1 < len(items) else None) == "failed":
                self._failed.append(item)
                if self._recorder.lingering and not keep_going:
                    return "failed"
                outcome = "failed"
            if self._framework.must_stop():
                break
        self._recorder.lingering = False
        return outcome

    def _stop_endless(self, line: int) -> None:
        self._channel.event("endless", line)
        self._channel.leave(1)

    def _take_steps(self, items: list[Any], by_id: dict[str, Any]) -> None:
        """Runs the first tests and each further step that is due, and ends the process."""
        outcome = self._run_step(items)
        try:
            for step in self._request.then:
                self._channel.line("step")
                if step.get("after", outcome) != outcome:
                    outcome = "not taken"
                    continue
                self._framework.tear_down()
                if self._rewinder and not self._rewinder.rewind():
                    break
                outcome = self._take_step(step, by_id)
                # A test that fails with no mutant shows that the process is spoiled.
                if outcome == "failed" and "mutant" not in step:
                    break
        finally:
            self._channel.leave(int(bool(self._failed)))

    def _take_step(self, step: Step, by_id: dict[str, Any]) -> str:
        try:
            self._server.switch_to(step)
        except UnswitchableError as reason:
            self._channel.event("unswitchable", str(reason))
            return "not taken"
        if "tests" not in step:
            return self._run_step(self._failed[-1:])
        if step.get("keep_going"):
            return self._run_step([by_id[test] for test in step["tests"]], keep_going=True)
        # What killed the last mutants is likely to kill this one, and the host could not know that yet.
        recency = {item: -index - 1 for index, item in enumerate(self._failed)}
        return self._run_step(sorted((by_id[test] for test in step["tests"]), key=lambda item: recency.get(item, 0)))

    def _run_step(self, items: list[Any], *, keep_going: bool = False) -> str:
        outcome = self._run_all(items, keep_going=keep_going)
        self._channel.line(f"done {int(outcome == 'failed')}")
        return outcome

    def _run_one(self, item: Any, following: Any) -> str:
        calls = self._server.calls
        if calls:
            calls.start_test()
        if self._coverage:
            self._coverage.begin(known=item in self._known)
        test = self._framework.run(item, following)
        if calls:
            calls.end_test(test)
        if self._coverage:
            self._coverage.report(test)
        return self._recorder.end()
