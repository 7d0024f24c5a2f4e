"""What a varied call may do to files and processes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from shim_project import SHIM

from mutbox_shim.explain import testcode, trial
from mutbox_shim.explain.scenario import ITSELF, Code, Scenario


def outcome_of(statements: str) -> trial.Outcome:
    return trial.run(Scenario(Code("1", "import os, shutil, sqlite3, subprocess", statements), (ITSELF,)))


def state_of(folder: Path) -> dict[Path, tuple[int, int, int]]:
    return {path: (path.stat().st_mode, path.stat().st_size, path.stat().st_mtime_ns) for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "statements",
    [
        "open('kept', 'w').close()",
        "os.close(os.open('new', os.O_CREAT))",
        "os.remove('kept')",
        "os.rmdir('empty')",
        "shutil.rmtree('empty', ignore_errors=True)",
        "os.rename('kept', tmp_path / 'moved')",
        "(tmp_path / 'a').touch(); os.rename(tmp_path / 'a', 'kept')",
        "os.mkdir('new')",
        "os.symlink(tmp_path, 'new')",
        "os.chmod('kept', 0o700)",
        "os.truncate('kept', 0)",
        "os.symlink(os.path.abspath('kept'), tmp_path / 'link'); (tmp_path / 'link').write_text('')",
        "sqlite3.connect('new').close()",
        "subprocess.run(['touch', 'new'])",
        "os.system('touch new')",
        "try: os.remove('kept')\nexcept BaseException: pass",
    ],
)
def test_a_call_that_reaches_outside_its_folder_is_stopped_and_not_used(
    statements: str, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").write_text("pen")
    (tmp_path / "empty").mkdir()
    before, outcome = state_of(tmp_path), outcome_of(statements)
    assert state_of(tmp_path) == before
    assert not outcome.usable
    assert not testcode.differ(outcome_of(""), outcome)


@pytest.mark.parametrize(
    "statements",
    [
        "os.makedirs(tmp_path / 'a/b'); (tmp_path / 'a/b/c').write_text('pen'); os.chmod(tmp_path / 'a', 0o700)",
        "(tmp_path / 'a').touch(); os.rename(tmp_path / 'a', tmp_path / 'b'); os.remove(tmp_path / 'b')",
        pytest.param(
            "os.makedirs(tmp_path / 'a/b'); shutil.rmtree(tmp_path / 'a')",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc"),
        ),
        "open(os.__file__).close(); open(os.devnull, 'w').close(); sqlite3.connect(':memory:').close()",
    ],
)
def test_a_call_may_read_anywhere_and_change_its_own_folder(statements: str) -> None:
    assert outcome_of(statements).usable


def test_a_call_may_import_a_module_that_has_no_bytecode_yet(tmp_path: Path) -> None:
    (tmp_path / "late.py").touch()
    script = (
        "from mutbox_shim.explain import scenario as s, trial\n"
        "assert trial.run(s.Scenario(s.Code('1', 'import late'), (s.ITSELF,))).usable"
    )
    variables = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run([sys.executable, "-c", script], check=True, cwd=SHIM, env=variables)
