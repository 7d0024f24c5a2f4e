"""The build cache: code that one box hands to the next."""

import shutil

import pytest
from shim_project import Project

from mutbox_shim.buildcache import GROWN, BuildCache

FILES = {"lib.py": "A = 1", "test_a.py": "import lib\ndef test_a():\n    assert lib.A == 1"}
# A conftest that counts the files of the project which are compiled or parsed.
COUNTING = """
import os, sys
sys.dont_write_bytecode = True
def note(event, arguments):
    if event == "compile" and str(arguments[1]).endswith(("<unknown>", "/lib.py", "/test_a.py")):
        with open(os.environ["LOG"], "a") as log:
            log.write(".")
sys.addaudithook(note)
"""


def baseline(folder, builds, files):
    """Runs one in a new box. Returns its outcomes, how often it has compiled, and its outlines."""
    project, log = Project(folder, {"conftest.py": COUNTING, **files}), folder / "log"
    log.touch()
    variables = {"MUTBOX_BUILD_CACHE": str(builds), "MUTBOX_FILL_BUILD_CACHE": "1", "LOG": str(log)}
    with project.serve("fresh", **variables) as ask:
        report = ask(describe=True, trace=True, keep_going=True)
    return list(report.outcomes.values()), len(log.read_text()), report.events("survey")[0]["files"]


def test_a_box_elsewhere_compiles_only_what_has_changed(tmp_path):
    builds = tmp_path / "builds"
    outcomes, compiled, outlines = baseline(tmp_path / "first", builds, FILES)
    assert outcomes == ["passed"]
    assert compiled > 0
    assert baseline(tmp_path / "second", builds, FILES) == (["passed"], 0, outlines)
    for number, (name, text) in enumerate(FILES.items()):
        edited = FILES | {name: text.replace("1", "2")}
        assert baseline(tmp_path / str(number), builds, edited)[0] == ["failed"]


def test_code_that_a_plugin_has_rewritten_is_not_kept(tmp_path):
    lenient = "from _pytest.assertion import rewrite\nrewrite.AssertionRewriter.visit_Assert = lambda _, node: []\n"
    files = FILES | {"test_a.py": "def test_a():\n    pass\n    assert False"}
    builds = tmp_path / "builds"
    assert baseline(tmp_path / "first", builds, files | {"conftest.py": lenient})[0] == ["passed"]
    assert baseline(tmp_path / "second", builds, files)[0] == ["failed"]


def recall(cache, source, path="/project/a.py"):
    return cache.recall("code", path, source, lambda: compile(source, path, "exec"))


def test_only_a_baseline_stores_and_only_lasting_files(tmp_path):
    recall(BuildCache(str(tmp_path), ("/project",), fills=False), b"A = 1")
    recall(BuildCache(str(tmp_path), ("/project",), fills=True), b"A = 1", "/elsewhere/a.py")
    assert not list(tmp_path.iterdir())


def test_a_source_that_warns_does_so_each_time(tmp_path):
    cache = BuildCache(str(tmp_path), ("/project",), fills=True)
    for _ in range(2):
        with pytest.warns(SyntaxWarning):
            recall(cache, b"A = 1 is 1")
    with pytest.raises(SyntaxError):
        recall(cache, b"A = (")


def test_a_damaged_entry_or_a_lost_folder_is_a_miss(tmp_path):
    cache = BuildCache(str(tmp_path / "builds"), ("/project",), fills=True)
    code = recall(cache, b"A = 1")
    (entry,) = (file for file in (tmp_path / "builds").iterdir() if file.name != GROWN)
    entry.write_bytes(entry.read_bytes()[:-9])
    assert cache.load("code", "/project/a.py", b"A = 1") is None
    shutil.rmtree(tmp_path / "builds")
    assert recall(cache, b"A = 1") == code


def test_code_is_named_for_where_its_file_is_now(tmp_path):
    recall(BuildCache(str(tmp_path), ("/project",), fills=True), b"def f(): pass")
    code = BuildCache(str(tmp_path), ("/moved",), fills=False).load("code", "/moved/a.py", b"def f(): pass")
    assert {code.co_filename, code.co_consts[0].co_filename} == {"/moved/a.py"}
