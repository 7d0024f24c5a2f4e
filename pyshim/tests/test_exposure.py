import pytest

from mutbox_shim.exposure import loses_switch


@pytest.mark.parametrize(
    ("command", "dropped", "lost"),
    [
        ("python tool.py", None, False),
        ("python -u -Wignore::ImportWarning -m tool -I", None, False),
        ("python tool.py", "PYTHONPATH", True),
        ("./tool", "MUTBOX_ROOT", True),
        ("git status", "PYTHONPATH", False),
        ("python -I tool.py", None, True),
        ("python -uS tool.py", None, True),
        ("python -W error -I tool.py", None, True),
        ("python -X utf8 -E tool.py", None, True),
        ("sh tool.sh", None, True),
        ("make check", None, True),
        ("env -i python tool.py", None, True),
        ("PYTHONPATH=src python tool.py", None, True),
    ],
)
def test_program_that_starts_without_the_shim_is_spotted(hooked, command, dropped, lost):
    project = hooked("")
    environment = project.environment(MUTBOX_TRACE="trace")
    environment.pop(dropped, None)
    for arguments in (command.split(), ["sh", "-c", command]):
        assert loses_switch("subprocess.Popen", (None, arguments, None, environment), project.loader.catalog) == lost


@pytest.mark.parametrize(("interpreter", "lost"), [("/bin/sh", True), ("/usr/bin/env python3", False)])
def test_script_with_no_suffix_is_known_by_its_first_line(hooked, interpreter, lost):
    project = hooked("")
    (project.root / "tool").write_text(f"#!{interpreter}\n")
    arguments = (None, ["./tool"], project.root, project.environment(MUTBOX_TRACE="trace"))
    assert loses_switch("subprocess.Popen", arguments, project.loader.catalog) == lost
