import json
import subprocess
import sys

import pytest

import oracle

SOURCE = 'def label(n):\n    return "😀" if n > 0 else ""\n'
TEST = f"'{sys.executable}' -c 'from m import label; assert label(5)'"


def report(source, *mutants):
    # The emoji counts as two columns.
    location = {"start": {"line": 2, "column": 22}, "end": {"line": 2, "column": 23}}
    listed = [{"mutatorName": "x", "replacement": new, "status": got, "location": location} for new, got in mutants]
    return {"files": {"m.py": {"source": source, "mutants": listed}}}


def run_oracle(project, *mutants, test=TEST):
    (project / "m.py").write_text(SOURCE, encoding="utf-8")
    path = project / "report.json"
    path.write_text(json.dumps(report(SOURCE, *mutants)))
    command = [sys.executable, oracle.__file__, path, "--project", project, "--test", test]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_splices_at_utf16_columns(tmp_path, encoding, line_end):
    source = SOURCE.replace("\n", line_end)
    (tmp_path / "m.py").write_bytes(source.encode(encoding))
    [mutant] = oracle.mutants_in(report(source, (">=", "Survived")), tmp_path)
    assert mutant.text == source.replace(">", ">=")


def test_refuses_a_report_on_other_source(tmp_path):
    (tmp_path / "m.py").write_text("changed = True\n")
    with pytest.raises(ValueError, match="source differs"):
        oracle.mutants_in(report(SOURCE), tmp_path)


def test_agrees_with_true_verdicts_and_leaves_the_project_alone(tmp_path):
    run = run_oracle(tmp_path, (">=", "Survived"), ("<", "Killed"), ("==", "Ignored"))
    assert (run.returncode, run.stdout) == (0, "2 of 2 verdicts agree\n")
    assert (tmp_path / "m.py").read_text(encoding="utf-8") == SOURCE


def test_names_each_wrong_verdict(tmp_path):
    run = run_oracle(tmp_path, (">=", "Killed"), ("<", "NoCoverage"), ("==", "RuntimeError"))
    assert run.returncode == 1
    assert run.stdout.splitlines() == [
        "m.py:2 x -> '>=': reported Killed, really undetected",
        "m.py:2 x -> '<': reported NoCoverage, really detected",
        "m.py:2 x -> '==': reported RuntimeError, really detected",
        "0 of 3 verdicts agree",
    ]


def test_an_empty_report_proves_nothing(tmp_path):
    assert run_oracle(tmp_path).returncode == 1


def test_refuses_a_suite_that_fails_unmutated(tmp_path):
    run = run_oracle(tmp_path, ("<", "Killed"), test="false")
    assert run.returncode == 2
    assert "the unmutated project fails" in run.stderr


def test_a_workspace_member_keeps_its_packages_and_its_links_lead_into_the_copy(tmp_path):
    project, copy = tmp_path / "project", tmp_path / "copy"
    for folder in ("core", "app/node_modules/left-pad", "app/node_modules/@shop"):
        (project / folder).mkdir(parents=True)
    (project / "app/node_modules/@shop/core").symlink_to("../../../core")
    oracle.copy_project(project, copy)
    assert (copy / "app/node_modules/left-pad").resolve() == project / "app/node_modules/left-pad"
    assert (copy / "app/node_modules/@shop/core").resolve() == copy / "core"
