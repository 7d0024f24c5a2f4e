"""What a fresh server may load before it forks, although a cold run loads it later."""

import pytest
from shim_project import Project

FILES = {
    "lib.py": "LIMIT = 1",
    "pytest.ini": "[pytest]\npythonpath = . site-packages",
    "site-packages/helper.py": "import os\nLOADED_BY = os.getpid()",
    "test_lib.py": """
        import os, helper, lib
        def test_limit(): assert lib.LIMIT == 1
        def test_loaded_here(): assert helper.LOADED_BY == os.getpid()
    """,
}


@pytest.mark.parametrize(
    ("conftest", "libraries", "late"),
    [
        ("import lib", True, True),
        ("def pytest_generate_tests(): pass", True, True),
        ("def pytest_configure(): pass", True, False),
        ("pytest_plugins = []", True, False),
        ("import sys\nsys.mode = 'test'", False, False),
        ("import os\nMODE = os.environ.setdefault('MODE', 'test')", False, True),
    ],
)
def test_the_survey_allows_it_unless_a_conftest_may_depend_on_the_order(tmp_path, conftest, libraries, late):
    with Project(tmp_path, {**FILES, "conftest.py": conftest}).serve("fresh") as ask:
        (survey,) = ask(describe=True, trace=True).events("survey")
    assert ("helper" in survey.get("libraries", []), survey.get("late", False)) == (libraries, late)


@pytest.mark.parametrize(
    ("harm", "loaded_here"),
    [
        ("", "failed"),
        ("import lib", "passed"),
        ("os.environ['SET'] = '1'", "passed"),
        ("import threading; threading.Thread(target=threading.Event().wait, daemon=True).start()", "passed"),
    ],
)
def test_a_library_is_loaded_early_only_if_that_is_harmless(tmp_path, harm, loaded_here):
    project = Project(tmp_path, {**FILES, "site-packages/helper.py": f"import os\nLOADED_BY = os.getpid()\n{harm}"})
    with project.serve("fresh", MUTBOX_LIBRARIES="helper") as ask:
        report = ask(mutant=project.mutate("1", "2"), keep_going=True)
    assert list(report.outcomes.values()) == ["failed", loaded_here]


def test_a_late_conftest_meets_the_mutant_and_its_failure_is_reported(tmp_path):
    project = Project(tmp_path, {**FILES, "conftest.py": "import lib\nSHARE = 1 / lib.LIMIT"})
    with project.serve("fresh", MUTBOX_LATE_CONFTESTS="1") as ask:
        assert list(ask().outcomes.values()) == ["passed", "passed"]
        (failure, *_) = ask(mutant=project.mutate("1", "0")).events("fail")
    assert failure == {"test": "", "message": "ZeroDivisionError: division by zero"}


def test_only_the_cases_that_are_asked_for_are_collected_and_they_keep_their_ids(tmp_path):
    tests = """
        import pytest
        @pytest.mark.parametrize("letter", "ab")
        @pytest.mark.parametrize("digit", range(3))
        def test_case(letter, digit, request):
            pytest.fail(f"{letter}{digit} of {len(request.session.items)}")
    """
    with Project(tmp_path, {"lib.py": "", "test_lib.py": tests}).serve("fresh") as ask:
        ids = ask(describe=True, tests=[]).ids
        wanted = [ids["test_case[2-a]"], ids["test_case[0-b]"]]
        report = ask(tests=wanted, files=["test_lib.py"], names=["test_case"], keep_going=True)
    assert [failure["message"] for failure in report.events("fail")] == ["Failed: a2 of 2", "Failed: b0 of 2"]


def test_a_whole_file_gives_all_its_tests_beside_the_named_ones_of_other_files(tmp_path):
    files = {
        "lib.py": "",
        "test_a.py": "def test_named(): pass\ndef test_unnamed(): pass",
        "test_b.py": "def test_first(): pass\ndef test_second(): pass",
    }
    with Project(tmp_path, files).serve("fresh") as ask:
        ids = ask(describe=True, tests=[]).ids
        report = ask(files=["test_a.py", "test_b.py"], names=["test_named"], whole_files=["test_b.py"])
    assert list(report.outcomes) == [ids["test_named"], ids["test_first"], ids["test_second"]]


def test_nothing_is_left_out_of_a_command_that_names_its_tests(tmp_path):
    files = {
        **FILES,
        "pytest.ini": FILES["pytest.ini"] + "\naddopts = test_lib.py::test_limit test_lib.py::test_loaded_here",
    }
    with Project(tmp_path, files).serve("fresh") as ask:
        wanted = ask(describe=True, tests=[]).ids["test_limit"]
        assert ask(tests=[wanted], files=["test_lib.py"], names=["test_limit"]).outcomes == {wanted: "passed"}
