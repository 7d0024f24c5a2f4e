"""What spares a fresh child work must leave it the same code and the same warnings."""

import json
import re
import warnings

import pytest

from mutbox_shim.functions import graft
from mutbox_shim.loader import walk
from mutbox_shim.preload import MAX_PATTERN_TEXT, Preload, compiled_patterns
from mutbox_shim.survey import survey

LIBRARY = """
    def first(a=1):
        "Doc."
        return a + 2

    class Outer:
        class Inner:
            __hidden = 3

            @staticmethod
            def method():
                def nested():
                    return 4
                return [nested() + 5 for _ in "ab"], Outer.Inner.__hidden

            def generator(self):
                yield 6

            def tall(self):
                return (7 +
                        8)

            def childless(self):
                return None

    def last():
        return 9
"""


def grafted(project, old, new):
    project.load()
    mutant = project.loader.catalog.mutant(project.mutate(old, new))
    line = project.line(old.partition("\n")[0])
    functions = survey(project.loader)["files"][0]["functions"]
    (function,) = (each for each in functions if each["body"] <= line <= each["last"])
    return mutant, graft(project.loader.loaded[0][0], mutant, function)


def essence(module):
    plain = (int, str, type(None))
    return [
        (
            code.co_name,
            code.co_firstlineno,
            code.co_code,
            code.co_names,
            [c for c in code.co_consts if type(c) in plain],
        )
        for code in walk(module)
    ]


@pytest.mark.parametrize(
    ("old", "new"), [("a + 2", "a - 2"), ("return 4", "pass"), ("+ 5", "* 5"), ("yield 6", "pass"), ("9", "10")]
)
def test_graft_gives_the_code_that_compiling_the_file_gives(hooked, old, new):
    project = hooked(LIBRARY)
    mutant, module = grafted(project, old, new)
    assert essence(module) == essence(compile(mutant.source, "lib.py", "exec"))
    assert essence(module) != essence(project.loader.loaded[0][0])


@pytest.mark.parametrize(
    ("old", "new"),
    [("(7 +\n" + " " * 20 + "8)", "None"), ("return None", "return super()"), ("return 9", "return 9 is 9")],
    ids=["moves later lines", "needs another cell", "warns"],
)
def test_graft_declines(hooked, old, new):
    assert grafted(hooked(LIBRARY), old, new)[1] is None


def test_a_server_that_started_early_takes_the_patterns_from_a_request():
    re.purge()
    Preload().catch_up(json.dumps({"patterns": json.dumps([["caught up", 0]])}).encode())
    assert "caught up" in compiled_patterns()


def test_preloaded_patterns_still_warn(monkeypatch):
    re.purge()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for pattern in ("quiet\0[a-z]", "[[nested]", "x" * MAX_PATTERN_TEXT):
            re.compile(pattern, re.IGNORECASE)
    monkeypatch.setenv("MUTBOX_PATTERNS", compiled_patterns())
    re.purge()
    Preload().load("/nowhere")
    assert [pattern for _, pattern, _ in re._cache] == ["quiet\0[a-z]"]
    with pytest.warns(FutureWarning):
        re.compile("[[nested]", re.IGNORECASE)
