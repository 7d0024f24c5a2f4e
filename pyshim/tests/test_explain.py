"""The facts about a value, and what is logged of a watched function."""

import ast
import datetime
import functools
import json
import re
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given
from plain_values import seeded, values
from shim_project import SHIM

from mutbox_shim.explain import closures, patterns
from mutbox_shim.explain.facts import MAX_FACTS, OF_LOAD, changes, facts_of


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


def test_a_private_attribute_goes_by_the_property_that_only_returns_it():
    class Box:
        def __init__(self):
            self._size = self._weight = 1

        size = property(lambda self: self._size)
        weight = property(lambda self: self._weight * 2)

    assert facts_of({"box": Box()}).keys() == {"type(box).__name__", "box.size", "box._weight"}


def test_a_value_that_holds_itself_or_very_much_gives_few_facts():
    ring = []
    ring.append(ring)
    assert len(facts_of({"ring": ring, "many": [[object()] * 10_000] * 10_000})) < 2 * MAX_FACTS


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
    assert [use["gave"] for use in uses] == ["'b'", "None", "<Match>", "'a'", "None"]
    assert uses[3]["call"] == "PAIR.finditer('ab')[0][1]"
    assert last["copied"]


@pytest.mark.parametrize(
    ("caller", "call", "fact"),
    [
        ("def add(): _fee()", "add()", ["shop.SEEN", "[1]"]),
        ("def add(): _inner()\ndef _inner(): global LAST; LAST = _fee()", "add()", ["shop.LAST", "7"]),
        ("def add(*args): args[0].append(_fee())", "add([])", ["args[0]", "[7]"]),
        ("def add(**named): named['to'].append(_fee())", "add(to=[])", ["named['to']", "[7]"]),
        ("def add():\n with open('out', 'w') as file: file.write(str(_fee()))", "add()", ["<file>", "<opaque>"]),
    ],
)
def test_the_record_of_a_helpers_caller_has_all_that_a_test_could_check(caller, call, fact, tmp_path) -> None:
    helper = "SEEN = []\n@watch('log')\ndef _fee():\n    SEEN.append(1)\n    return 7\n"
    (tmp_path / "shop.py").write_text(f"from mutbox_shim.explain.observer import watch\n{helper}{caller}\n")
    (tmp_path / "test_shop.py").write_text(f"import sys\nsys.path.insert(0, {str(SHIM)!r})\nimport shop\nshop.{call}\n")
    subprocess.run([sys.executable, "test_shop.py"], check=True, cwd=tmp_path)
    facts = json.loads((tmp_path / "log").read_text().splitlines()[-1])["facts"]
    assert fact in facts
    assert all(text != "<opaque>" for path, text in facts if path != fact[0])


def test_a_set_in_a_table_is_told_member_by_member():
    facts = facts_of({"ALLOWED": {str: {f"method_{number}" for number in range(50)}}}, OF_LOAD)
    assert facts["'method_49' in ALLOWED[str]"] == "True"


def test_only_a_module_that_was_not_imported_is_looked_into():
    made = type(json)("api")
    made.limit, made.json = 3, json
    facts = facts_of({"result": made})
    assert facts["result.limit"] == "3"
    assert [name for name in facts if name.startswith("result.json.")] == ["result.json.__name__"]
