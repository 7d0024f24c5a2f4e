"""What the traced baseline says that each test leaves behind."""

import pytest
from shim_project import Project

TESTS = """
    import os, pathlib, shutil, sqlite3, subprocess, tempfile
    import pytest
    import lib

    @pytest.fixture(scope="session", autouse=True)
    def for_all(): os.environ["FOR_ALL"] = "1"
    def test_nothing(): pathlib.Path("pytest.ini").read_text()
    def test_folder(): os.makedirs("out/deep")
    def test_file(): pathlib.Path("out/deep/a").write_text("1")
    def test_rewritten(): pathlib.Path("out/deep/a").write_text("22")
    def test_child(): subprocess.run(["touch", "out/deep/b"], check=True)
    def test_database(): sqlite3.connect("out/db").execute("create table t (a)")
    def test_removed(): shutil.rmtree("out/deep")
    def test_variable(): os.environ["MODE"] = "fast"
    def test_tidy(tmp_path, monkeypatch):
        monkeypatch.setenv("TIDY", "1")
        monkeypatch.chdir(tmp_path)
        pathlib.Path("own").write_text("")
    def test_undone():
        pathlib.Path("brief").write_text("")
        os.remove("brief")
    def test_random_name(): tempfile.mkdtemp()
"""
LEFT = {
    "test_nothing": [],
    "test_folder": ["out", "out/deep"],
    "test_file": ["out/deep/a"],
    "test_rewritten": ["out/deep/a"],
    "test_child": ["out/deep/b"],
    "test_database": ["out/db"],
    "test_removed": ["out/deep", "out/deep/a", "out/deep/b"],
    "test_variable": ["$MODE"],
    "test_tidy": [],
    "test_undone": [],
    "test_random_name": [],
}


@pytest.fixture(scope="module")
def left(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("leaving"), {"lib.py": "", "test_lib.py": TESTS})
    with project.serve("fresh") as ask:
        report = ask(describe=True, trace=True)
    names = {test: name for name, test in report.ids.items()}
    return {
        names[trace["test"]]: [name.removeprefix(f"{project.root}/") for name in trace["left"]]
        for trace in report.events("trace")
    }


@pytest.mark.parametrize("name", LEFT)
def test_trace_names_what_is_left(left, name):
    assert left[name] == LEFT[name]
