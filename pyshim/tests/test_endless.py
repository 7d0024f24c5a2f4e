"""Loops that are proved endless, and look-alikes that end."""

import pytest
from shim_project import Project

# Each function is its own test. The mutant is elsewhere in the file.
ENDLESS = {
    "counter": "i = 0\nwhile i < 3:\n    i = 1",
    "cycle": "i = 0\nwhile i < 3:\n    i = 1 - i",
    "search": "text, parts, at = 'a<b', [], 0\nwhile (at := text.find('<', at)) != -1:\n    parts.append(text[:at])",
    "halving": "items, lo = (1, object()), 0\nwhile lo < len(items):\n    if items[lo] is None:\n        lo += 1",
    "outer": "i = 0\nwhile i < 3:\n    j = 0\n    while j < 5:\n        j += 1",
}
FINITE = {
    "long": "i = 0\nwhile i < 1_500_000:\n    i += 1",
    "clock": "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end:\n    pass",
    "named_clock": "from time import process_time as now\nend = now() + 0.1\nwhile now() < end:\n    pass",
    "growing": "parts = []\nwhile len(parts) < 1_500_000:\n    parts.append(1)",
    "alias": "parts = same = []\nwhile len(same) < 1_500_000:\n    parts.append(1)",
    "draining": "items = [0] * 1_500_000\nwhile items:\n    items.pop()",
    "restarted": "for _ in range(500_000):\n    j = 0\n    while j < 2:\n        j += 1",
    "private": "class C:\n  def f(self):\n    __i = 0\n    while __i < 1_500_000:\n      __i += 1\nC().f()",
    "signal": (
        "import signal\ndone = []\nsignal.signal(signal.SIGPROF, lambda *_: done.append(1))\n"
        "signal.setitimer(signal.ITIMER_PROF, 0.1)\nwhile not done:\n    pass"
    ),
    "thread": (
        "import threading\ndone = []\nthreading.Timer(0.2, done.append, [1]).start()\nwhile not done:\n    pass"
    ),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    bodies = {**ENDLESS, **FINITE}
    library = "UNUSED = 77\n"
    library += "".join(
        f"def {name}():\n    {body.replace(chr(10), chr(10) + '    ')}\n" for name, body in bodies.items()
    )
    tests = "import lib\n" + "".join(f"def test_{name}(): lib.{name}()\n" for name in bodies)
    project = Project(tmp_path_factory.mktemp("loops"), {"lib.py": library, "test_lib.py": tests})
    with project.serve("fresh") as ask:
        ids, mutant = ask(describe=True, tests=[]).ids, project.mutate("77", "78")
        yield lambda name: ask(mutant=mutant, tests=[ids[f"test_{name}"]])


@pytest.mark.parametrize("name", ENDLESS)
def test_loop_whose_state_repeats_is_stopped(served, name):
    assert len(served(name).events("endless")) == 1


@pytest.mark.parametrize("name", FINITE)
def test_loop_that_ends_is_left_to_run(served, name):
    assert served(name).steps == [["passed"]]


def test_lines_that_a_mutant_drops_do_not_move_other_loops(tmp_path):
    library = """
        def first():
            print(
            )
        def second(n=0):
            for _ in range(3_000_000): pass
            while n:
                n -= 1
    """
    project = Project(tmp_path, {"lib.py": library, "test_lib.py": "import lib\ndef test(): lib.second()"})
    function = {"first": 1, "header": 1, "body": 2, "last": 3, "classes": []}
    with project.serve("warm") as ask:
        assert ask(mutant=project.mutate("print(\n    )", "pass"), function=function).steps == [["passed"]]


def test_the_watch_does_not_outlive_the_tests(tmp_path):
    slow_exit = "class Slow:\n    def __del__(self, sum=sum, range=range): sum(range(9_000_000))\nslow = Slow()"
    library = f"UNUSED = 77\nwhile False:\n    pass\nimport sys\n{slow_exit}\nsys.slow = slow"
    project = Project(tmp_path, {"lib.py": library, "test_lib.py": "import lib\ndef test(): pass"})
    with project.serve("fresh") as ask:
        assert ask(mutant=project.mutate("77", "78")).status == 0
