"""The facts about a value, and the calls that the search for a test varies."""

import ast
import collections
import datetime
import decimal
import functools
import io
import itertools
import json
import re
import subprocess
import sys
import textwrap

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from shim_project import SHIM

from mutbox_shim.explain import closures, patterns, testcode, trial
from mutbox_shim.explain.facts import MAX_FACTS, OF_LOAD, changes, facts_of, literal
from mutbox_shim.explain.scenario import Argument, Code, Literal, Scenario, Step, imports_of, source
from mutbox_shim.explain.spelling import spell
from mutbox_shim.explain.variation import Variation, simpler_than

seeded = settings(derandomize=True, database=None, max_examples=40, deadline=None)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=80) | st.binary(max_size=8)
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(scalars, inner), max_leaves=8
)


class Bill:
    __slots__ = ("__dict__", "day")

    def __init__(self, lines):
        self.lines, self.day, self.itself = lines, datetime.date(2020, 1, 2), self

    def __repr__(self):
        raise AssertionError

    def __getattr__(self, name):
        raise AssertionError


@seeded
@given(values)
def test_each_fact_that_is_a_literal_holds(value):
    bill = Bill(value)
    facts = facts_of({"bill": bill})
    assert facts["str(bill.day)"] == "'2020-01-02'"
    for path, text in facts.items():
        assert text.startswith("<") or eval(path, {"bill": bill}) == ast.literal_eval(text)


def test_a_date_of_a_class_of_the_project_is_told_from_another():
    class Day(datetime.date):
        pass

    assert facts_of({"day": Day(2020, 1, 2)}) != facts_of({"day": Day(2020, 1, 3)})


def test_a_value_that_holds_itself_or_very_much_gives_few_facts():
    ring = []
    ring.append(ring)
    assert len(facts_of({"ring": ring, "many": [[object()] * 10_000] * 10_000})) < 2 * MAX_FACTS


@seeded
@given(st.datetimes() | st.timedeltas() | st.decimals(allow_nan=False, max_value=9, min_value=0, places=2))
@example(re.compile("a+"))
@example(memoryview(b"a"))
@example(collections.OrderedDict(a=1))
@example(collections.deque([1, 2], maxlen=3))
@example([decimal.Decimal(1), range(3), datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone.utc)])
def test_a_standard_value_is_spelled_so_that_it_comes_back(value):
    node, names = spell(value, {}), {}
    exec("\n".join(imports_of(node)), names)
    assert eval(source(node), names) == value


def test_a_near_value_stands_for_one_that_cannot_be_spelled():
    spelled = [source(spell(each, {})) for each in ("a" * 999, list(range(999)), io.StringIO("a"), lambda: spell)]
    assert spelled == [repr("a" * 120), repr(list(range(12))), "io.StringIO('a')", "Mock(return_value=None)"]


def call_of(function, *arguments):
    given_values = tuple(Argument(f"a{index}", Literal(text)) for index, text in enumerate(arguments))
    return Scenario(Code(function), (Step("", given_values),))


def variations(seed, constants, most, *, is_wide=False):
    variation = Variation(constants, [seed])
    variation.favour(seed)
    if is_wide:
        variation.widen(types=True)
    return itertools.islice(variation.candidates(set()), most)


@seeded
@given(values.map(literal).filter(bool))
def test_variations_are_calls_that_compile(text):
    for scenario in variations(call_of("f", text), [7, "x"], 60, is_wide=True):
        compile(source(scenario), "", "eval")


@pytest.mark.parametrize(
    ("method", "arguments", "want"),
    [
        ("__sub__", ["1"], "(x - 1)"),
        ("__rsub__", ["1"], "(1 - x)"),
        ("__and__", ["lambda: 1"], "(x & (lambda: 1))"),
        ("__contains__", ["1"], "(1 in x)"),
        ("__getitem__", ["1"], "x[1]"),
        ("__getitem__", ["1", "2"], "x.__getitem__(1, 2)"),
        ("__getattr__", ["'name'"], "x.name"),
        ("__getattr__", ["'a b'"], "x.__getattr__('a b')"),
        ("__len__", [], "len(x)"),
        ("__enter__", [], "x.__enter__()"),
    ],
)
def test_a_special_method_is_called_as_people_would(method, arguments, want):
    [step] = call_of("f", *arguments).steps
    assert source(Scenario(Code("x"), (Step(method, step.arguments),))) == want


def test_a_call_on_the_result_of_an_operator_keeps_its_parentheses():
    one = call_of("f", "1").steps[0].arguments
    total = Scenario(Code("x"), (Step("__add__", one),))
    for scenario, want in {total: "x + 1", Scenario(total, (Step("split", one),)): "(x + 1).split(1)"}.items():
        test = testcode.write(scenario, trial.Outcome(raised=ValueError), trial.Outcome(), testcode.PYTEST)
        assert test.lines == ["with pytest.raises(ValueError):", f"    {want}"]


def test_arguments_are_varied_toward_the_constants():
    tried = set(map(source, variations(call_of("f", "1", "'a'"), [50, "-"], 300)))
    assert {"f(49, 'a')", "f(50, 'a')", "f(51, 'a')", "f(1, 'a-')", "f(1, '')"} <= tried


@seeded
@given(values.map(literal).filter(bool))
@example(repr("one two three four five six seven eight nine ten"))
@example(repr(dict.fromkeys(range(9))))
def test_a_simpler_call_is_shorter_so_that_the_search_for_one_ends(text):
    call = call_of("f", text)
    simpler = list(map(source, simpler_than(call)))
    assert all(len(each) < len(source(call)) for each in simpler)
    assert simpler or not text.startswith(("'one two", "{0: None, 1: None, 2: None, 3: None, 4: None"))


def test_a_call_that_hangs_or_makes_no_sense_is_not_used():
    assert not trial.run(call_of("(lambda: [0 for _ in iter(int, 1) if False])")).usable
    assert not trial.run(call_of("len", "1")).usable
    assert trial.run(call_of("int", "'a'")).raised is ValueError


def test_a_watched_context_manager_still_meets_the_error(tmp_path):
    script = f"""
        import asyncio, contextlib
        from mutbox_shim.explain.observer import watch

        @contextlib.asynccontextmanager
        @watch({str(tmp_path / "log")!r})
        async def transaction(done):
            try:
                yield
            except ValueError:
                done.append("rolled back")

        async def main():
            async with transaction([]):
                raise ValueError

        asyncio.run(main())
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(script)], check=True, cwd=SHIM)
    assert ["done", "['rolled back']"] in json.loads((tmp_path / "log").read_text())["facts"]


def test_a_list_that_outgrows_its_literal_has_changed_only_in_its_items() -> None:
    found = changes(facts_of({"rows": [1]}), facts_of({"rows": [1, object()]}))
    assert found == {"type(rows[1]).__name__": "'object'"}


def test_a_long_table_is_seen_whole_after_a_load() -> None:
    assert facts_of({"table": [[row] for row in range(1000)]}, OF_LOAD)["table[999]"] == "[999]"


def test_what_a_closure_holds_is_seen_through_those_around_it() -> None:
    def above(top):
        return lambda value, margin=2: value > top + margin

    def watched(low):
        return lambda value: value < low

    met = []
    closures.adopt(watched)
    facts_of({"checks": [functools.partial(above(7), 1), watched(3)]}, met=met)
    held, held_by_own = closures.held_by(met)
    assert held_by_own == {"checks[1].<closure>.low": "3"}
    assert held["checks[0].args"] == "(1,)"
    assert held["checks[0].func.<closure>.top"] == "7"
    assert held["checks[0].func.__defaults__"] == "(2,)"


def test_a_watched_pattern_works_as_before_and_logs_what_is_read(tmp_path) -> None:
    log = tmp_path / "log"
    pair = patterns.watch(str(log), "PAIR")(re.compile("(a)(b)"))
    assert isinstance(pair, re.Pattern)
    assert pair == re.compile("(a)(b)")
    assert re.sub(pair, r"\2", "ab") == "b"
    assert [match[1] for match in pair.finditer("ab")] == ["a"]
    assert pair.pattern == "(a)(b)"
    _, *uses, last = map(json.loads, log.read_text().splitlines())
    assert [use["gave"] for use in uses] == ["'b'", "<Match>", "'a'", "None"]
    assert uses[2]["call"] == "next(PAIR.finditer('ab'))[1]"
    assert last["copied"]


def calls_that_lead_to_a_helper(folder, tests):
    """Runs tests of a module whose first function is private, and returns the calls that are kept for that one."""
    (folder / "shop.py").write_text(
        "def _fee(n):\n    return 1\n"
        "def total(items):\n    return sum(_fee(n) for n in items)\n"
        "def bulk(count):\n    return sum(_fee((n,) * (n % 30)) for n in range(count))\n"
        "def endless():\n    return endless()\n"
    )
    script = f"""
        import sys, unittest
        sys.path.insert(0, {str(SHIM)!r})
        import shop
        from mutbox_shim.explain.scenario import source
        from mutbox_shim.explain.seeds import Seeds
        seeds = Seeds(
            lambda file: False,
            lambda file: file.endswith("shop.py"),
            lambda file, line: ("shop.py", 1) if line == 1 else None,
        )
        case = unittest.TestCase()
        seeds.watch()
        {tests}
        seeds.stop()
        print(*map(source, seeds.found["shop.py", 1].scenarios), sep="\\n")
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.splitlines()


def test_calls_are_still_kept_after_a_test_overflows_the_stack(tmp_path):
    tests = "case.assertRaises(RecursionError, shop.endless); shop.total([7])"
    assert calls_that_lead_to_a_helper(tmp_path, tests) == ["total([7])", "_fee(7)"]


def test_a_busy_helper_leaves_room_for_the_public_calls(tmp_path):
    assert calls_that_lead_to_a_helper(tmp_path, "shop.bulk(4000); shop.total([7])")[-1] == "total([7])"
