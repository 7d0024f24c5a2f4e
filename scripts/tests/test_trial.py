import configparser
import json
import subprocess
import sys

import pytest

import trial

SOURCE = "def positive(n):\n    return n > 0\n"
TEST = f"'{sys.executable}' -c 'from m import positive; assert positive(5)'"

needs_namespaces = pytest.mark.skipif(
    subprocess.run(["bash", "-c", trial.offline("true")], capture_output=True).returncode != 0,
    reason="needs network namespaces",
)


def row(folder, statuses, test=TEST, exit_code=0):
    """Try a stand-in for mutbox, which reports the given status for each replacement of the comparison."""
    project = folder / "shop"
    project.mkdir()
    (project / "m.py").write_text(SOURCE)
    location = {"start": {"line": 2, "column": 14}, "end": {"line": 2, "column": 15}}
    common = {"mutatorName": "x", "location": location, "mutbox": {"path": "plain"}}
    mutants = [{"replacement": new, "status": status, **common} for new, status in statuses.items()]
    (folder / "given.json").write_text(json.dumps({"files": {"m.py": {"source": SOURCE, "mutants": mutants}}}))
    mutbox = folder / "mutbox"
    mutbox.write_text(f'#!/bin/sh\nfor last; do :; done\ncp ../given.json "${{last#json=}}"\nexit {exit_code}\n')
    mutbox.chmod(0o755)
    command = [sys.executable, trial.__file__, project, "--mutbox", mutbox, "--dir", folder / "trial", "--test", test]
    run = subprocess.run(command, capture_output=True, text=True)
    return run.returncode, run.stdout.splitlines()[2]


@needs_namespaces
@pytest.mark.parametrize(
    ("statuses", "options", "expected"),
    [
        ({">=": "Survived", "<": "Killed"}, {}, (0, "| shop | passes | yes | plain | 2 of 2 agree |")),
        ({">=": "Killed", "<": "Killed"}, {}, (1, "| shop | passes | yes | plain | 1 of 2 agree |")),
        ({">=": "CompileError", "?": "CompileError"}, {}, (1, "| shop | passes | yes | plain | 1 of 2 agree |")),
        ({}, {}, (1, "| shop | passes | yes | - | 0 of 0 agree |")),
        ({"<": "Killed"}, {"exit_code": 2}, (1, "| shop | passes | no | - | - |")),
        ({"<": "Killed"}, {"test": "false"}, (1, "| shop | fails | - | - | - |")),
    ],
)
def test_a_project_works_only_with_a_report_that_the_oracle_confirms(tmp_path, statuses, options, expected):
    assert row(tmp_path, statuses, **options) == expected


@needs_namespaces
def test_commands_get_only_a_loopback():
    listed = subprocess.check_output(["bash", "-c", trial.offline("ip -brief link show up")], text=True)
    assert [line.split()[0] for line in listed.splitlines()] == ["lo"]


def test_the_oracle_follows_the_owners_command_and_keeps_the_usual_build(tmp_path):
    (tmp_path / "go.mod").touch()
    commands = trial.commands_for(tmp_path, {"test": "make test"})
    assert commands == trial.Commands("make test", oracle="make test", build="go build ./...")


def test_each_listed_project_is_pinned():
    listed = configparser.ConfigParser(interpolation=configparser.ExtendedInterpolation())
    listed.read(trial.SCRIPTS / "trial.ini")
    assert listed.sections()
    for name in listed.sections():
        assert listed[name]["install"], name
        assert listed[name]["package"].replace("==", "@").rpartition("@")[2].lstrip("v")[:1].isdigit(), name
