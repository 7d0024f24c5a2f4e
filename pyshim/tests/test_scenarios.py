"""How the calls of a test are kept, written out and varied."""

import collections
import datetime
import decimal
import io
import itertools
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from plain_values import seeded, values
from shim_project import SHIM

from mutbox_shim.explain import samples, signatures, testcode, trial
from mutbox_shim.explain.facts import literal
from mutbox_shim.explain.scenario import Argument, Code, Literal, Scenario, Step, imports_of, source
from mutbox_shim.explain.seeds import Seeds
from mutbox_shim.explain.simplification import simpler_than
from mutbox_shim.explain.spelling import UnspeakableError, spell
from mutbox_shim.explain.target import Target
from mutbox_shim.explain.variation import Variation
from mutbox_shim.explain.vocabulary import Vocabulary


@seeded
@given(st.datetimes() | st.timedeltas() | st.decimals(allow_nan=False, max_value=9, min_value=0, places=2))
@example(re.compile("a+"))
@example(memoryview(b"a"))
@example(collections.OrderedDict(a=1))
@example(collections.deque([1, 2], maxlen=3))
@example([decimal.Decimal(1), range(3), datetime.datetime(2020, 1, 2, tzinfo=datetime.timezone.utc)])
def test_a_standard_value_is_spelled_so_that_it_comes_back(value):
    node, names = spell(value), {}
    exec("\n".join(imports_of(node)), names)
    assert eval(source(node), names) == value


def test_a_near_value_stands_for_one_that_cannot_be_spelled():
    spelled = [source(spell(each)) for each in ("a" * 999, list(range(999)), io.StringIO("a"), lambda: spell)]
    assert spelled == [repr("a" * 120), repr(list(range(12))), "io.StringIO('a')", "Mock(return_value=None)"]


def call_of(function, *arguments):
    given_values = tuple(Argument(f"a{index}", Literal(text)) for index, text in enumerate(arguments))
    return Scenario(Code(function), (Step("", given_values),))


def variations(seed, constants, most, *, is_wide=False):
    variation = Variation(constants, Vocabulary(Seeds(bool, bool, lambda *_: None)), {seed: 0})
    variation.favour(seed)
    if is_wide:
        variation.widen(types=True)
    return itertools.islice(variation.candidates(), most)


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


def test_no_sum_is_made_with_none():
    seed = Scenario(Code("x"), (Step("__rsub__", call_of("f", "1").steps[0].arguments),))
    tried = set(map(source, variations(seed, [], 300, is_wide=True)))
    assert "('a' - x)" in tried
    assert "(None - x)" not in tried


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


@pytest.mark.parametrize("pattern", [r"^[A-C]{2}-\d+(:(on|off))?$", r"\w+\s*=.?"])
def test_the_texts_for_a_pattern_match_it(pattern):
    texts = set(samples.texts_for(re.compile(pattern), random.Random(0)))
    assert len(texts) > 5
    assert all(re.fullmatch(pattern, text) for text in texts)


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
            lambda file: file == "<string>",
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


@pytest.mark.parametrize("key", ["data-id", "class", "a=print(), b"])
def test_a_keyword_that_is_no_name_is_not_written(key: str) -> None:
    def tag(**attributes: int) -> None: ...

    with pytest.raises(UnspeakableError):
        signatures.step_of("", tag, signatures.parameters_of(tag), {"attributes": {key: 1}}, spell)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are not lazy yet")
def test_an_annotation_may_name_what_only_a_type_checker_imports() -> None:
    names = {}
    exec("def total(cart: Cart): ...", names)
    assert [each.annotation for each in signatures.parameters_of(names["total"])] == ["Cart"]


def test_a_temporary_path_in_a_container_is_spelled_as_a_bare_one() -> None:
    path = os.path.join(tempfile.gettempdir(), "absent.txt")
    assert source(spell({"files": [path, 1]})) == "{'files': [str(tmp_path / 'absent.txt'), 1]}"
    with pytest.raises(UnspeakableError):
        spell({path})


def test_a_test_is_not_simplified_once_the_time_is_over(monkeypatch: pytest.MonkeyPatch) -> None:
    tried = []
    monkeypatch.setattr(trial, "run", lambda scenario, **_: tried.append(scenario) or trial.Outcome(usable=False))
    target = Target("m", 1, None, frozenset(), Vocabulary(Seeds(bool, bool, lambda *_: None)), testcode.PYTEST)
    target.tests.append((call_of("len", repr(list(range(30)))), testcode.Test([], ["found"])))
    assert "found" in next(target.records(end=0))["code"]
    assert not tried
    next(target.records(end=float("inf")))
    assert tried
