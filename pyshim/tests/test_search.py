"""The search for a test, from a project's own test to the lines of the new one."""

import json
import subprocess
import sys
import textwrap

import pytest
from shim_project import SHIM

from mutbox_shim.explain.swap import DEFINITIONS, parse


@pytest.fixture
def search(tmp_path):
    """Returns the first test for the mutant that puts one text of a module in the place of another, or nothing.

    That test has passed on the module and failed on the mutant.
    """
    project = tmp_path / "project"
    project.mkdir()

    def run(module, script):
        (project / "shop.py").write_text(module)
        (project / "test_shop.py").write_text(f"import sys\nsys.path.insert(0, {str(SHIM)!r})\n{script}")
        command = [sys.executable, "-B", "test_shop.py"]
        return subprocess.run(command, cwd=project, capture_output=True, text=True, check=False)

    def find(module, old, new, test):
        module, log, task = textwrap.dedent(module), tmp_path / "log", tmp_path / "task"
        start = module.index(old)
        place = {"file": "shop.py", "functionLine": function_line(module, start), "start": start}
        mutant = {"id": "m", **place, "end": start + len(old), "replacement": new}
        settings = {"root": str(project), "log": str(log), "seconds": 60, "unittest": True}
        task.write_text(json.dumps({**settings, "files": {"shop.py": module}, "mutants": [mutant]}))
        watched = f"{module}\nfrom mutbox_shim.explain.suggest import start\nstart({str(task)!r})\n"
        searched = run(watched, SUITE.format(textwrap.indent(textwrap.dedent(test), " " * 8)))
        assert (searched.returncode, "Traceback" in searched.stderr) == (0, False), searched.stderr
        found = json.loads(log.read_text().partition("\n")[0])
        if "code" not in found:
            return ""
        script = "\n".join([*found["imports"], found["code"].replace("\0", "new"), "unittest.main()"])
        assert run(module, script).returncode == 0, script
        assert run(module.replace(old, new, 1), script).returncode == 1, script
        return found["code"]

    return find


SUITE = """
import pathlib, tempfile, unittest
from shop import *
class Test(unittest.TestCase):
    def test(self):
{}
unittest.main()
"""


def function_line(module, offset):
    line = module.count("\n", 0, offset) + 1
    tops = parse(module.encode()).body
    nodes = [node for top in tops for node in ([top] if isinstance(top, DEFINITIONS) else getattr(top, "body", []))]
    return next(node.lineno for node in nodes if node.lineno <= line <= node.end_lineno)


def test_a_call_is_moved_by_the_distance_between_the_sides_of_a_comparison(search):
    module = "def fits(width):\n    used = width + 4711\n    return used < 9000\n"
    assert "fits(4289)" in search(module, "<", "<=", "fits(1)")


def test_a_long_text_is_written_as_a_product(search):
    module = "def fits(name):\n    return len(name) < 5000\n"
    assert "fits('a' * 5000)" in search(module, "<", "<=", "fits('a')")


def test_texts_are_made_up_for_a_pattern(search):
    module = """
        import re
        def price(code):
            if re.fullmatch(r"[K-M]{3}-\\d{4}/[x-z]{2}", code):
                return 5
    """
    assert search(module, "5", "6", "price('a')")


ORDER = """
    class Order:
        def __init__(self):
            self.note, self._count, self._is_gift = "", 0, False
        def wrapped(self):
            self._is_gift = True
            return self
        def add(self, count):
            if count < 0:
                raise ValueError
            self._count += count
        def total(self):
            return self._count * 3
    def fee(order):
        return 7 if order._is_gift and order._count and order.note.isupper() else 0
"""


def test_an_argument_gets_the_calls_and_assignments_that_the_test_gave_it_but_no_failed_one(search):
    test = """
        order = Order().wrapped()
        self.assertRaises(ValueError, order.add, -1)
        order.note = "X"
        order.add(2)
        fee(order)
    """
    lines = [line.strip() for line in search(ORDER, "7", "8", test).splitlines()[2:]]
    assert lines == ["order = Order().wrapped()", "order.note = 'X'", "order.add(2)", "self.assertEqual(fee(order), 7)"]


def test_a_private_change_is_shown_by_a_further_call_on_the_result(search):
    module = ORDER + "    def sample():\n        order = Order()\n        order._count = 9\n        return order\n"
    assert "assertEqual(sample().total(), 27)" in search(module, "9", "8", "sample(); Order().total()")


def test_an_object_whose_making_was_not_seen_is_made_from_its_attributes(search):
    module = """
        import typing
        class Size(typing.NamedTuple):
            width: int
        SIZES = [Size(4)]
        def area(size):
            return size.width * 3
    """
    assert "area(Size(4))" in search(module, "3", "2", "area(SIZES[0])")


def test_a_busy_constructor_is_still_seen_when_a_test_calls_it(search):
    module = """
        class Part:
            def __init__(self, size):
                self._twice = 2 * size
            def cost(self):
                return self._twice + 7
        def bulk():
            return [Part(1) for _ in range(4000)]
    """
    assert "Part(5).cost()" in search(module, "7", "8", "bulk(); Part(5).cost()")


def test_a_mutant_is_put_into_the_closures_that_a_decorator_has_made_already(search):
    module = """
        import functools
        def taxed(function):
            @functools.wraps(function)
            def wrapper(*arguments):
                return function(*arguments) + 7
            return wrapper
        @taxed
        def price(count):
            return count
    """
    assert "assertEqual(price(1), 8)" in search(module, "7", "6", "price(1)")


def test_each_call_starts_from_the_variables_that_the_module_had(search):
    module = "seen = []\ndef ticket():\n    seen.append(1)\n    return len(seen) + 7\n"
    assert "assertEqual(ticket(), 8)" in search(module, "7", "6", "ticket(); seen.clear()")


def test_a_number_that_does_not_come_from_the_clock_is_pinned_though_that_is_read(search):
    module = "from datetime import datetime\ndef stamp():\n    return [datetime.now().year + 1, 7]\n"
    assert "assertEqual(stamp()[1], 7)" in search(module, "1, 7", "2, 8", "stamp()")


def test_what_is_drawn_by_chance_is_not_pinned(search):
    module = "import random\ndice = random.Random(0)\ndef draw():\n    return dice.random() < 0.85\n"
    assert not search(module, "0.85", "0", "draw()")


def test_a_temporary_file_is_written_again(search):
    test = """
        with tempfile.TemporaryDirectory() as folder:
            (path := pathlib.Path(folder, "a.txt")).write_text("pen")
            size(path)
    """
    assert "write_bytes(b'pen')" in search("def size(path):\n    return len(path.read_text()) + 7\n", "7", "8", test)


def test_a_warning_that_only_the_mutant_gives_is_made_an_error(search):
    module = "import warnings\ndef buy():\n    if False:\n        warnings.warn('old')\n"
    assert "simplefilter('error')" in search(module, "False", "True", "buy()")


def test_a_keyword_that_is_only_handed_on_is_taken_from_other_calls(search):
    module = "def price(*, tax=0):\n    return 5 + tax\ndef offer(**options):\n    return price(**options) - 1\n"
    assert "offer(tax=" in search(module, "price(**options)", "price()", "price(tax=2); offer()")


@pytest.mark.parametrize("fatal", ["__import__('os')._exit(1)", "sum(range(10**13))"])
def test_a_search_starts_again_without_a_call_that_ends_its_process_or_hangs_in_c(fatal):
    script = f"""
        from mutbox_shim.explain import supervisor, trial
        from mutbox_shim.explain.scenario import ITSELF, Code, Scenario

        def search():
            print([trial.run(Scenario(Code(each), (ITSELF,))).usable for each in ({fatal!r}, "1")], flush=True)

        supervisor.FATAL_SECONDS = 0.1
        supervisor.supervise(search)
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    assert subprocess.check_output(command, cwd=SHIM, text=True, timeout=60) == "[False, True]\n"


def test_a_fact_that_the_mutant_only_leaves_out_is_not_checked(search):
    module = "def key():\n    return [(1, int)]\n"
    assert "len(key())," not in search(module, "int", "2", "key()")


def test_an_attribute_whose_name_cannot_be_written_spoils_no_later_call(search) -> None:
    test = "order = Order().wrapped(); order.note = 'X'; setattr(order, 'a-b', 1); order.add(2); fee(order)"
    assert "assertEqual(fee(order), 7)" in search(ORDER, "7", "8", test)
