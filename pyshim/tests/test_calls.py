"""Which functions the cache is told of."""

import sys

import pytest
from shim_project import Project

pytestmark = pytest.mark.skipif(sys.version_info < (3, 12), reason="calls are recorded through sys.monitoring")

LIBRARY = """
def value():
    return 2
def leaf(): pass
def hot(): pass
def at_load(): pass
at_load()
"""
TESTS = """
import os, lib
def test_first(): lib.leaf(), lib.at_load()
def test_none(): pass
def test_again(): lib.leaf(), [lib.hot() for _ in range(3000)]
def test_process(): os.system("true")
"""
VALUE = {"first": 1, "header": 1, "body": 2, "last": 2, "classes": []}


@pytest.mark.parametrize("role", ["warm", "fresh"])
@pytest.mark.parametrize("traced", [False, True])
def test_each_test_has_its_own_calls_unless_they_are_too_many_to_follow(tmp_path, role, traced):
    project = Project(tmp_path, {"lib.py": LIBRARY, "test_lib.py": TESTS})
    with project.serve(role, MUTBOX_CALLS="1") as ask:
        names = {test: name for name, test in ask(describe=True, tests=[]).ids.items()}
        lines = (ask(trace=True) if traced else ask(mutant=project.mutate("2", "3"), function=VALUE)).all_lines
    shared = {name for kind, *rest in lines if kind == "shared" for name in rest[0].split()}
    ran = [rest[0].split() for kind, *rest in lines if kind == "ran"]
    assert {names[test]: set(called) - {names[test]} for test, *called in ran} == {
        "test_first": {"leaf"},
        "test_none": set(),
        "test_again": {"leaf", "hot"},
        "test_process": {"?"},
    }
    assert shared == {"lib.py", "test_lib.py", "at_load", *([] if traced else ["hot"])}
