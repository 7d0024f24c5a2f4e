"""The one line that says why a test or a file failed."""

import pytest
from shim_project import Project

from mutbox_shim.recorder import brief


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (r'raise RuntimeError("no database\nSee the wiki")', "RuntimeError: no database"),
        ("try: {}[0]\nexcept KeyError: raise OSError('no rates')", "OSError: no rates"),
        ("1 +", "SyntaxError: invalid syntax"),
        ("def test(): assert [1, 2] == [1, 3]", "assert [1, 2] == [1, 3]"),
    ],
)
def test_the_reason_is_the_error_and_not_the_end_of_its_explanation(tmp_path, source, reason):
    report = Project(tmp_path, {"test_a.py": source}).run_plain(tracebacks=True)
    assert report.events("fail")[0]["message"].removeprefix("test_a.py: ") == reason


def test_a_bare_assert_gives_its_source():
    with pytest.raises(AssertionError) as caught:
        raise AssertionError
    assert brief(caught.value) == "AssertionError: raise AssertionError"
    assert brief(AssertionError()) == "AssertionError"


@pytest.mark.parametrize(
    "source", ["import pytest; pytest.importorskip('absent')", "import unittest; raise unittest.SkipTest('no')"]
)
def test_a_file_that_skips_itself_fails_nothing(tmp_path, source):
    report = Project(tmp_path, {"test_a.py": source, "test_b.py": "def test(): pass"}).run_plain()
    assert (list(report.outcomes.values()), report.lines("done")) == (["passed"], ["0"])
