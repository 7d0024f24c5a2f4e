"""Several mutants in one warm process."""

import sys

import pytest
from shim_project import Project

LIBRARY = """
    import functools, itertools
    TABLE, LOG, SEEN, COUNTER, LAST = {}, [], set(), itertools.count(), None
    def value():
        return 2
    @functools.lru_cache(8)
    def memo():
        return object()
    class Holder:
        pass
    def closure():
        held = 0
        def step():
            nonlocal held
            held += 1
            return held
        return step
    step = closure()
    SPARSE = set(range(0, 4000, 7))
    SPARSE -= set(range(3900))
"""
# Each passes only in a process in which it has not run before.
REWOUND = {
    "dictionary": "assert not lib.TABLE; lib.TABLE[1] = 1",
    "list": "assert not lib.LOG; lib.LOG.append(1)",
    "set": "assert not lib.SEEN; lib.SEEN.add(1)",
    "global": "assert lib.LAST is None; lib.LAST = 1",
    "new_global": "assert not hasattr(lib, 'NEW'); lib.NEW = 1",
    "memo": "assert not lib.memo.cache_info().currsize; lib.memo()",
    "class": "assert not hasattr(lib.Holder(), 'mark'); lib.Holder.mark = 1",
    "function": "assert not vars(lib.value); lib.value.mark = 1",
    "cell": "assert lib.step() == 1",
    "doctest": "assert lib.step() == 1; builtins._ = None",
}
SPOILING = {
    "counter": "next(lib.COUNTER)",
    "file": "open('left', 'w').close()",
    "variable": "os.environ['LEFT'] = '1'",
    "folder": "os.chdir('..')",
    "process": "os.system('true')",
    "thread": "threading.Thread(target=threading.Event().wait, daemon=True).start()",
    "logger": "logging.getLogger('lib').addHandler(logging.NullHandler())",
    "import_path": "sys.path.append('more')",
    "builtin": "builtins.left = 1",
    "translation": "builtins._ = str",
    "decimal": "decimal.getcontext().prec = 2",
    "locale": "locale.setlocale(locale.LC_TIME, 'C.UTF-8')",
}
# Each keeps a result of the project's code where no rewind reaches it.
REMEMBERING = {
    "fewer_lines": "sys.kept = getattr(sys, 'kept', 0) or lib.value()",
    "fewer_calls": "sys.kept = getattr(sys, 'kept', 0) or lib.value(); lib.value()",
}
VALUE = {"first": 3, "header": 3, "body": 4, "last": 4, "classes": []}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    bodies = {**REWOUND, **SPOILING, **REMEMBERING, "value": "assert lib.value() == 2", "other": "lib.value()"}
    tests = "".join(f"def test_{name}(): {body}\n" for name, body in bodies.items())
    imports = "import builtins, decimal, locale, logging, os, sys, threading\nimport lib\n"
    project = Project(tmp_path_factory.mktemp("rewound"), {"lib.py": LIBRARY, "test_lib.py": imports + tests})
    with project.serve("warm", MUTBOX_CALLS="1") as project.ask:
        project.ids = project.ask(describe=True, tests=[]).ids
        yield project


def twice(project, name):
    tests = [project.ids[f"test_{name}"]]
    return project.ask(tests=tests, then=[{"tests": tests}], rewind=True).steps


@pytest.mark.parametrize("name", REWOUND)
def test_the_state_of_the_project_is_put_back(served, name):
    assert twice(served, name) == [["passed"], ["passed"]]


@pytest.mark.parametrize("name", SPOILING)
def test_any_other_change_ends_the_process(served, name):
    assert twice(served, name) == [["passed"], []]


def test_each_mutant_is_on_for_its_own_steps_and_meets_the_last_killer_first(served):
    tests, steps = [served.ids["test_other"], served.ids["test_value"]], []
    for replacement in ("3", "1 + 1", "4"):
        on = {"mutant": served.mutate("2", replacement), "function": VALUE}
        steps += [{**on, "tests": tests}, {"after": "failed"}, {**on, "after": "passed"}]
    killed, survived = [["passed"], ["failed"]], [["passed", "passed"], [], []]
    expected = [["passed", "failed"], *killed, *survived, ["failed"], *killed]
    assert served.ask(**steps[0], then=steps[1:], rewind=True).steps == expected


@pytest.mark.parametrize("name", [*REMEMBERING, "memo", "value"])
def test_a_result_that_outlives_the_rewind_is_noticed(served, name):
    tests = [served.ids[f"test_{name}"]]
    report = served.ask(tests=tests, then=[{"tests": tests}], rewind=True, trace=True)
    assert report.steps == [["passed"], ["passed"]]
    assert (["remembers"] in report.all_lines) == (name in REMEMBERING)


@pytest.mark.skipif(sys.version_info < (3, 12), reason="calls are recorded through sys.monitoring")
def test_a_mutant_in_another_function_counts_its_calls_anew(served):
    memo = {"first": 5, "header": 6, "body": 7, "last": 7, "classes": []}
    first = {
        "mutant": served.mutate("2", "1 + 1"),
        "function": VALUE,
        "tests": [served.ids["test_value"], served.ids["test_other"]],
    }
    second = {"mutant": served.mutate("object()", "0"), "function": memo, "tests": [served.ids["test_other"]]}
    lines = served.ask(**first, then=[second], rewind=True).all_lines
    since = lines[lines.index(["recount"]) :]
    called = {name for kind, *rest in since if kind in ("calls", "shared") for name in rest[0].split()}
    assert {"test_other", "value", "closure"} <= called
    assert "test_value" not in called
