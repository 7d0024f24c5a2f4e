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
