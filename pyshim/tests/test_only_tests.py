"""Coverage floors, linters and the compiler's warnings fail no run."""

import subprocess
import sys

import pytest
from shim_project import Project

STRICT = "[pytest]\nfilterwarnings = error"
TEST = "import lib\ndef test_lib(): assert not lib.same(2)"
WARNS = "def same(x): return x is 1"
LINTER = """
    import pytest
    class Lint(pytest.Item):
        def runtest(self): raise AssertionError("badly written")
    class Source(pytest.File):
        def collect(self): yield Lint.from_parent(self, name="lint")
    def pytest_collect_file(file_path, parent):
        return Source.from_parent(parent, path=file_path) if file_path.name == "lib.py" else None
"""


def run_command(project, *arguments):
    environment = project.environment()
    del environment["MUTBOX_ROOT"]
    return subprocess.run([sys.executable, *arguments], cwd=project.root, env=environment, check=False).returncode


@pytest.mark.parametrize("conftest", ["", "import pytest; pytest.register_assert_rewrite('lib')"])
def test_plain_run_compiles_a_file_that_warns(tmp_path, conftest):
    project = Project(tmp_path, {"lib.py": WARNS, "test_lib.py": TEST, "pytest.ini": STRICT, "conftest.py": conftest})
    assert list(project.run_plain().outcomes.values()) == ["passed"]


def test_fresh_child_compiles_a_mutant_that_warns(tmp_path):
    project = Project(tmp_path, {"lib.py": WARNS.replace("is", "=="), "test_lib.py": TEST, "pytest.ini": STRICT})
    mutant = project.mutate("==", "is")
    with project.serve("fresh") as ask:
        assert list(ask(mutant=mutant).outcomes.values()) == ["passed"]


def test_command_forgives_only_warnings_in_the_project(tmp_path):
    project = Project(tmp_path, {"lib.py": WARNS, "broken.py": "def", "../outside.py": WARNS})
    imports = ["import lib", "import broken", "import sys; sys.path.append('..'); import outside"]
    assert [run_command(project, "-W", "error", "-c", code) for code in imports] == [0, 1, 1]


def test_items_of_a_linter_do_not_run(tmp_path):
    files = {"lib.py": WARNS, "test_lib.py": TEST, "pytest_ruff.py": LINTER}
    project = Project(tmp_path, {**files, "pytest.ini": "[pytest]\naddopts = -p pytest_ruff"})
    assert list(project.run_plain().outcomes.values()) == ["passed"]
    assert run_command(project, "-m", "pytest") == 0


def test_a_limit_on_warnings_is_lifted(tmp_path):
    project = Project(tmp_path, {"lib.py": WARNS, "test_lib.py": TEST, "pytest.ini": "[pytest]\nmax_warnings = 0"})
    assert run_command(project, "-m", "pytest") == 0
