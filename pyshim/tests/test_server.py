"""Tracing and switching in a real server."""

import pytest
from shim_project import Project

from mutbox_shim import tracing

LIBRARY = """
    LIMIT = 1
    def called():
        return 2
    def threaded():
        return 3
    def spawned():
        return 4
    def forked():
        return 5
    def shared(value=0):
        return 6
"""
TESTS = """
    import inspect, os, pathlib, subprocess, sys, threading
    import pytest
    import lib

    @pytest.fixture(scope="module")
    def wide(): return lib.shared()
    def test_call(): assert lib.called() + lib.LIMIT == 3
    def test_call_again(): lib.called()
    def test_thread():
        thread = threading.Thread(target=lib.threaded)
        thread.start()
        thread.join()
    def test_child(): subprocess.run([sys.executable, "-c", "import lib; assert lib.spawned() == 4"], check=True)
    def test_fork():
        if not (child := os.fork()):
            os._exit(lib.forked())
        os.waitpid(child, 0)
    def test_wide(wide): pass
    def test_wide_again(wide): pass
    def test_signature(): inspect.signature(lib.shared)
    def test_text(): pathlib.Path(lib.__file__).read_text()
    def test_source(): inspect.getsource(lib.called)
    def test_exec(): exec(compile("pass", lib.__file__, "exec"))
    def test_own_environment(): subprocess.run([sys.executable, "-c", ""], env={})
    def test_state(): lib.NEW = 1
"""
CALLED = {"first": 2, "header": 2, "body": 3, "last": 3, "classes": []}
SPAWNED = {"first": 6, "header": 6, "body": 7, "last": 7, "classes": []}


@pytest.fixture(scope="module", params=["warm", "fresh"])
def served(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("served"), {"lib.py": LIBRARY, "test_lib.py": TESTS})
    with project.serve(request.param) as project.ask:
        project.role, project.baseline = request.param, project.ask(describe=True, trace=True, keep_going=True)
        assert set(project.baseline.outcomes.values()) == {"passed"}
        yield project


def trace_of(project, name):
    return next(trace for trace in project.baseline.events("trace") if trace["test"] == project.baseline.ids[name])


@pytest.mark.parametrize(
    ("name", "hits"),
    [
        ("test_call", {3}),
        ("test_call_again", {3}),
        ("test_thread", {5}),
        ("test_child", {1, 2, 4, 6, 7, 8, 10}),
        ("test_fork", {9}),
        ("test_wide", {11}),
        ("test_wide_again", {11}),
        ("test_signature", {tracing.DEFAULTS_READ | 10}),
        ("test_text", {tracing.READ_AS_TEXT}),
        ("test_source", {tracing.READ_AS_TEXT}),
        ("test_exec", {tracing.RUN_PAST_THE_HOOK, 1}),
        ("test_own_environment", {tracing.SWITCH_LOST}),
    ],
)
def test_trace_holds_what_the_test_reaches(served, name, hits):
    assert set(trace_of(served, name)["lines"]) == hits


def test_trace_names_state_that_is_left(served):
    assert [trace_of(served, name)["state"] for name in ("test_call", "test_state")] == [[], ["lib.NEW"]]


@pytest.mark.parametrize(("old", "function", "killer"), [("2", CALLED, "test_call"), ("4", SPAWNED, "test_child")])
def test_mutant_fails_its_test_and_is_gone_in_the_next_child(served, old, function, killer):
    test = served.baseline.ids[killer]
    on = {"mutant": served.mutate(old, "None"), "function": function}
    report = served.ask(**on, tests=[test], then=[{"after": "failed"}, {**on, "after": "passed"}])
    assert {failure["test"] for failure in report.events("fail")} == {test}
    assert report.steps == ([["failed"], ["passed"], ["failed"]] if served.role == "warm" else [["failed"], [], []])
    assert served.ask(tests=[test]).events("done") == [0]


def test_each_test_reports_the_watched_members_that_it_reaches(served):
    report = served.ask(watch=[[[3, 3]], [[11, 11]], [], [[7, 7], [9, 9]]])
    names = {test: name for name, test in served.baseline.ids.items()}
    reached = {names[line.split()[0]]: line.split()[1:] for line in report.lines("reach")}
    by_member = {"0": ("call", "call_again"), "1": ("wide", "wide_again"), "3": ("child", "fork")}
    assert reached == {f"test_{name}": [member] for member, tests in by_member.items() for name in tests}


def test_only_a_fresh_server_takes_a_mutant_at_import(served):
    report = served.ask(mutant=served.mutate("1", "0"), tests=[served.baseline.ids["test_call"]])
    refused, failed = bool(report.events("unswitchable")), bool(report.events("fail"))
    assert (refused, failed) == (served.role == "warm", served.role == "fresh")


def test_thread_from_import_makes_a_warm_server_refuse(tmp_path):
    starts = "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()"
    with Project(tmp_path, {"lib.py": starts, "test_lib.py": "import lib\ndef test(): pass"}).serve("warm") as ask:
        assert "a thread starts" in ask().events("unswitchable")[0]
