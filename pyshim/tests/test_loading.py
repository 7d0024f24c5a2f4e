"""The catalog, the import hook and the survey."""

import subprocess
import sys

import pytest
from shim_project import Project

from mutbox_shim.survey import survey


def test_catalog_tells_apart_ids_that_start_alike(hooked):
    project = hooked("A = (1,\n 2)\n")
    ids = [project.mutate("1,\n 2", str(number)) for number in range(12)]
    mutants = [project.loader.catalog.mutant(mutant) for mutant in ids]
    assert [(mutant.source, mutant.added_lines) for mutant in mutants] == [(b"A = (%d)\n" % n, -1) for n in range(12)]


def test_catalog_follows_links_but_not_names(hooked, tmp_path):
    project = hooked("", lib2="", other="")
    (tmp_path / "link").symlink_to(project.root)
    paths = [project.root / "lib2.py", tmp_path / "link/lib.py", tmp_path / "lib.py", project.root / "other.py"]
    assert [project.loader.catalog.index_of(str(path)) for path in paths] == [1, 0, None, None]


def test_hook_applies_the_mutant_in_memory_only(hooked, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    project = hooked("A = 1", lib2="A = 1", other="A = 1")
    project.loader.mutant = project.loader.catalog.mutant(project.mutate("1", "2"))
    assert [project.load(name).A for name in ("lib", "lib2", "other")] == [2, 1, 1]
    assert list(project.loader.loaded) == [0, 1]
    project.loader.mutant = None
    assert project.load().A == 1


@pytest.mark.parametrize("arguments", [["-m", "lib"], ["-c", "import lib"]])
def test_child_follows_the_variable_and_keeps_its_own_sitecustomize(tmp_path, arguments):
    project = Project(tmp_path, {"lib.py": "print(1)", "site/sitecustomize.py": "print('own')"})
    environment = project.environment(MUTBOX_MUTANT=project.mutate("1", "2"))
    environment["PYTHONPATH"] += f":{project.root}/site"
    output = subprocess.check_output([sys.executable, *arguments], cwd=project.root, env=environment, text=True)
    assert output.split() == ["own", "2"]


def test_survey_outlines_functions_statements_and_users(hooked):
    project = hooked("""
        LIMIT = (
            3
        )
        class Box:
            @staticmethod
            def full(
                n,
            ):
                def inner():
                    pass
                return n > LIMIT
    """)
    project.load()
    outline = survey(project.loader)["files"][0]
    function = {"first": 5, "header": 6, "body": 9, "last": 11, "classes": ["Box"], "inline": False}
    assert outline["functions"] == [function]
    assert outline["statements"] == [(1, 3), (5, 8)]
    assert outline["definitions"][0] == {"first": 1, "last": 3, "users": [(0, 5, 11)]}


def test_survey_marks_a_body_that_shares_a_line_with_its_header(hooked):
    project = hooked("def a(é=1): return 2\ndef b(\n  c=3): return 4\ndef d():\n  return 5")
    project.load()
    assert [function["inline"] for function in survey(project.loader)["files"][0]["functions"]] == [True, True, False]


def test_survey_names_other_copies_and_standard_modules(hooked, monkeypatch):
    project = hooked("", installed="")
    monkeypatch.setitem(sys.modules, "lib", project.load("installed"))
    found = survey(project.loader)
    assert found["copies"] == [{"file": 0, "folder": ".", "path": str(project.root / "installed.py")}]
    assert "subprocess" in found["stdlib"]
    assert not {"pytest", "lib", "__main__"} & set(found["stdlib"])
